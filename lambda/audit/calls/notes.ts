/**
 * A note holds the records of several calls to one toolkit, so that they share a write: those of slow calls as they
 * were begun, or the whole ones of quick calls that ended together. It is never changed. A call's own record, if it gets
 * one, stands in front of it.
 */
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Platform } from '../../store/platform';
import type { Key } from '../../store/tables';
import { newestFirst, type Range } from '../history';
import { recordId, timeKey, timeOf } from '../record-id';
import { type CallItem, callPartition, hourOf, incarnationOf, type NoteItem, noteOwner } from './layout';

/** How far apart the calls of one note may have begun, and so how far past a call a search looks for its note. */
const NOTE_SPAN_MS = 250;
/** Keeps a note well within an item. */
export const MAX_NOTED = 100;

/** Whether a call can be in the note whose first call began at `from`. A search across toolkits goes an hour at a time. */
export function isInSpan(from: number, id: string): boolean {
  const at = timeOf(id);
  return at >= from && at <= from + NOTE_SPAN_MS && hourOf(at) === hourOf(from);
}

/** Sorts records into as few notes as can hold them. */
export function noteGroups(records: readonly CallItem[]): CallItem[][] {
  const groups: CallItem[][] = [];
  const open = new Map<string, CallItem[]>();
  for (const record of records.toSorted((a, b) => (a.sk < b.sk ? -1 : 1))) {
    const group = open.get(incarnationOf(record));
    if (group?.[0] && group.length < MAX_NOTED && isInSpan(timeOf(group[0].sk), record.sk)) {
      group.push(record);
    } else {
      const opened = [record];
      groups.push(opened);
      open.set(incarnationOf(record), opened);
    }
  }
  return groups;
}

/** It sorts after all its calls, so a reader who goes back in time meets it before they are due. */
export function toNoteItem(incarnation: string, shard: number, calls: readonly CallItem[]): NoteItem {
  return {
    pk: callPartition(noteOwner(incarnation), shard),
    sk: recordId(Math.max(...calls.map(({ sk }) => timeOf(sk))) + 1, shard),
    calls: deflateRawSync(JSON.stringify(calls)),
    ttl: Math.max(...calls.map(({ ttl }) => ttl)),
  };
}

export function isNote(item: Key): item is NoteItem {
  return 'calls' in item;
}

export function callsIn(note: Pick<NoteItem, 'calls'>): CallItem[] {
  return JSON.parse(inflateRawSync(note.calls).toString());
}

/** The calls within `range` that one partition's notes hold, newest first. */
export async function* notedCalls(platform: Platform, pk: string, { from, before }: Range): AsyncGenerator<CallItem> {
  const waiting: CallItem[] = [];
  const notes = newestFirst<NoteItem>(platform, pk, { from, before: timeKey(timeOf(before) + NOTE_SPAN_MS + 2) });
  for await (const note of notes) {
    waiting.push(...callsIn(note).filter(({ sk }) => sk >= from && sk < before));
    waiting.sort((a, b) => (a.sk < b.sk ? 1 : -1));
    while (waiting[0] && waiting[0].sk > note.sk) yield waiting.shift() as CallItem;
  }
  yield* waiting;
}

/** Of a call that comes twice in `history`, keeps the later word. */
export async function* oncePerCall(history: AsyncIterable<CallItem>): AsyncGenerator<CallItem> {
  let held: CallItem | undefined;
  for await (const item of history) {
    if (held && held.sk !== item.sk) yield held;
    // Only what comes from the table itself has a `format`.
    if (held?.sk !== item.sk || 'format' in item) held = item;
  }
  if (held) yield held;
}
