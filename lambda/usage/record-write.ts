/** What one write of a call record adds to usage. A call counts from its first write, so one that never ends does too. */
import { hash } from 'node:crypto';
import { type CallItem, hourOf, incarnationOf, type NoteItem } from '../audit/calls/layout';
import { callsIn, isNote } from '../audit/calls/notes';
import { timeOf } from '../audit/record-id';
import type { Key } from '../store/tables';
import { costOfRunning, costOfWriting } from './call-cost';
import { merged, type Row, type Subject } from './rows';
import { latencyOf, type Tally } from './tally';

export const WRITE_ID_BYTES = 8;
/** Calls that an outage leaves unfinished then share rows. */
const DUE_STEP_MS = 5_000;

export interface RecordWrite {
  /** In hex. The same however often, and in whatever batch, the write is delivered. */
  readonly id: string;
  /** When the table took it. */
  readonly at: number;
  readonly rows: readonly Row[];
}

export function toRecordWrite(before: Key | undefined, after: Key, at: number): RecordWrite | undefined {
  const write = (rows: Row[], ...states: unknown[]): RecordWrite => {
    const digest = hash('sha256', JSON.stringify([after.pk, after.sk, ...states]));
    return { id: digest.slice(0, 2 * WRITE_ID_BYTES), at, rows };
  };
  if (isNote(after)) return before ? undefined : write(noteRows(after));
  // The table also holds changes, and the lists by which records are found.
  if (!('caller' in after && 'toolkit' in after)) return undefined;
  const [old, item] = [before as CallItem | undefined, after as CallItem];
  if (old && old.due === undefined) return undefined;

  const rows = rowsOf(item, costOfWriting(sizeOf(item)));
  // The note lies in another partition, and may be counted before this or after.
  const begun = old ?? (item.noted === undefined ? undefined : { ...item, due: item.noted });
  if (begun) rows.push(begunRow(begun, -1));
  return write(rows, old?.due, item.due);
}

function noteRows(note: NoteItem): Row[] {
  const calls = callsIn(note);
  const nanodollars = Math.round(costOfWriting(sizeOf(note)) / calls.length);
  return merged(calls.flatMap((call) => rowsOf(call, nanodollars)));
}

/** @param writing Its part of what the write cost. */
function rowsOf(item: CallItem, writing: number): Row[] {
  const of = subjectOf(item);
  if (item.due === undefined) return [{ of, tally: endedTally(item, writing) }];
  return [{ of, tally: { nanodollars: writing } }, begunRow(item, 1)];
}

function subjectOf(item: CallItem): Subject {
  const { sk, toolkit, method, tool, unknown, caller } = item;
  // A name that nothing has is the caller's own text, which must not outlive its record. So may a resource's URI be.
  const name = unknown || method === 'resources/read' ? undefined : tool;
  return { incarnation: incarnationOf(item), toolkit, method, tool: name, caller, hour: hourOf(timeOf(sk)) };
}

function begunRow(item: CallItem, calls: 1 | -1): Row {
  const due = Math.ceil((item.due as number) / DUE_STEP_MS) * DUE_STEP_MS;
  return { of: { ...subjectOf(item), due }, tally: { calls } };
}

function endedTally(item: CallItem, writing: number): Tally {
  const nanodollars = writing + costOfRunning(item.ms, item.mb);
  // Only some refusals are recorded, so among the calls they would make that count inexact.
  if (item.rule !== undefined || item.tool === undefined) return { refused: 1, nanodollars };
  return {
    calls: 1,
    errors: Number(item.error && !item.held),
    held: Number(Boolean(item.held)),
    cached: Number(Boolean(item.cached)),
    sent: item.sent,
    got: item.got,
    ...latencyOf(item.ms),
    nanodollars,
  };
}

/** As DynamoDB counts it, near enough: it keeps a number in half a byte for each digit. */
function sizeOf(item: Key): number {
  const bytesOf = (value: string | number | boolean | Uint8Array): number =>
    typeof value === 'boolean' ? 1 : typeof value === 'number' ? 1 + `${value}`.length / 2 : Buffer.byteLength(value);
  return Object.entries(item).reduce((sum, [name, value]) => sum + name.length + bytesOf(value), 0);
}
