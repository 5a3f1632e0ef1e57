/**
 * Where call records lie in the audit table. A toolkit's records are spread over as many shards as it needs, and sorted
 * by time in each. A secondary index would double the cost of a call's record, so each shard instead keeps an hourly
 * list of the toolkits that wrote to it, which is how a search finds calls across toolkits, deleted ones included.
 */
import type { Key } from '../../store/tables';
import type { Hold, RecordedMethod } from '../audit';
import { timeKey } from '../record-id';

/** A partition takes 1,000 writes a second. */
export const SHARDS = 16;
/** Fewer, since every search of a toolkit asks them all, and a note holds several calls. */
export const NOTE_SHARDS = 8;
export const HOUR_MS = 3_600_000;

/** The sort key is the record's id. Names are short because they count towards the item's size. */
export interface CallItem extends Key {
  readonly toolkit: string;
  readonly revision: number;
  /** Left out for `tools/call`. */
  readonly method?: RecordedMethod;
  readonly tool?: string;
  readonly caller: string;
  readonly approver?: string;
  readonly rule?: string;
  readonly held?: Hold;
  readonly session?: string;
  readonly request: string;
  readonly ms: number;
  readonly error: boolean;
  readonly cached?: true;
  /** Only until the record is completed: when the call will have ended, one way or another. */
  readonly due?: number;
  /** For usage: a note was sent that holds this record as it was begun, with this `due`. */
  readonly noted?: number;
  /** For usage: the bytes of the arguments and of what the caller got. */
  readonly sent?: number;
  readonly got?: number;
  /** For usage: the function's memory, where waiting is billed. */
  readonly mb?: number;
  /** For usage: `tool` is only the caller's own text. */
  readonly unknown?: true;
  readonly args?: string;
  readonly result?: string;
  readonly cut: boolean;
  readonly ttl: number;
}

/** See `notes.ts`. */
export interface NoteItem extends Key {
  /** `CallItem`s, as deflated JSON. */
  readonly calls: Uint8Array;
  readonly ttl: number;
}

export interface ActivityItem extends Key {
  readonly ttl: number;
}

export function callPartition(incarnation: string, shard: number): string {
  return `${incarnation}#${shard}`;
}

export function incarnationOf({ pk }: CallItem): string {
  return pk.slice(0, pk.lastIndexOf('#'));
}

/** A toolkit's notes lie under this name as its records do under its incarnation. */
export function noteOwner(incarnation: string): string {
  return `${incarnation}+`;
}

export function holdsNotes(partition: string): boolean {
  return partition.includes('+#');
}

export function activityPartition(shard: number): string {
  return `active#${shard}`;
}

export function hourOf(epochMs: number): number {
  return epochMs - (epochMs % HOUR_MS);
}

export function activityKey(incarnation: string, shard: number, epochMs: number): Key {
  return { pk: activityPartition(shard), sk: `${timeKey(hourOf(epochMs))}-${incarnation}` };
}

/** The partition of call records that a mark of activity is about. */
export function partitionOf({ pk, sk }: Key): string {
  return callPartition(sk.slice(14), Number(pk.split('#')[1]));
}
