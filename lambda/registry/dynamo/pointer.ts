/** The one small, changing item of each toolkit id. Every write to it is a compare-and-swap. */
import { setTimeout as delay } from 'node:timers/promises';
import { randomId } from '../../core/digest';
import { GatewayError } from '../../core/errors';
import type { Policy, Status } from '../../definitions/toolkit';
import type { Store } from '../../store/store';
import type { Key } from '../../store/tables';
import type { Stamp } from '../registry';
import type { Ref } from './blobs';
import type { Link } from './chain';

/** The pointer's sort key in the toolkits table. */
export const POINTER_KEY = 'toolkit';

export interface Live {
  /** Its place in the order of creation. */
  readonly sequence: number;
  readonly created: Stamp;
  readonly updated: Stamp;
  readonly status: Status;
  readonly head: Link;
  /** The root of the index of disabled tools. */
  readonly disabled?: Ref;
  readonly secretsVersion: number;
}

export interface PointerState {
  readonly incarnation: string;
  readonly policy?: Policy;
  readonly live?: Live;
  /** Stays after the tombstone has gone. */
  readonly deleted?: true;
  /** What `restore` brings back. */
  readonly previous?: {
    readonly incarnation: string;
    readonly policy?: Policy;
    readonly live: Live;
    /** The sort key of the tombstone whose expiry ends it. */
    readonly tombstone: string;
    readonly expiresAt: number;
  };
}

export interface Pointer extends Key {
  readonly generation: number;
  /** The marks of the latest writes, newest first: how a writer whose answer was lost learns that it won. */
  readonly writes: string;
  readonly state: PointerState;
}

const MARK_LENGTH = 8;
const MARKS_KEPT = 24;
const MAX_ATTEMPTS = 30;

export function readPointer(store: Store, id: string, maxAgeMs = 0): Promise<Pointer | undefined> {
  return store.get<Pointer>('toolkits', { pk: id, sk: POINTER_KEY }, maxAgeMs);
}

/**
 * Replaces `before` with `state`, or returns undefined if someone else has written first.
 * @param wonLongAgo Decides when too many writes have followed for this one's mark to be kept.
 */
export async function swapPointer(
  store: Store,
  id: string,
  before: Pointer | undefined,
  state: PointerState,
  wonLongAgo: (now: Pointer) => Promise<boolean> = async () => false,
): Promise<Pointer | undefined> {
  const mark = randomId(MARK_LENGTH / 2);
  const writes = (mark + (before?.writes ?? '')).slice(0, MARK_LENGTH * MARKS_KEPT);
  const next: Pointer = { pk: id, sk: POINTER_KEY, generation: (before?.generation ?? 0) + 1, writes, state };
  const unchanged = before
    ? { ConditionExpression: 'generation = :before', ExpressionAttributeValues: { ':before': before.generation } }
    : { ConditionExpression: 'attribute_not_exists(pk)' };

  let failure: unknown;
  try {
    if (await store.put('toolkits', next, unchanged)) return next;
  } catch (error) {
    failure = error;
  }
  // Neither an error nor a failed condition means that the write was not applied: its answer may have been lost.
  const now = await readPointer(store, id);
  if (!now || now.generation < next.generation) throw failure ?? new Error(`The pointer of '${id}' has been removed`);
  const since = now.generation - next.generation;
  const won = since < MARKS_KEPT ? now.writes.startsWith(mark, since * MARK_LENGTH) : await wonLongAgo(now);
  return won ? next : undefined;
}

/** Repeats `edit` on the latest state until it is written, or until it returns undefined to leave things alone. */
export async function editPointer(
  store: Store,
  id: string,
  edit: (state: PointerState | undefined) => PointerState | undefined,
): Promise<{ pointer: Pointer | undefined; written: boolean }> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const before = await readPointer(store, id);
    const state = edit(before?.state);
    if (!state) return { pointer: before, written: false };
    const pointer = await swapPointer(store, id, before, state);
    if (pointer) return { pointer, written: true };
    await delay(Math.random() * 10 * attempt);
  }
  throw new GatewayError('unavailable', `Toolkit '${id}' is being changed too often. Nothing was changed; try again.`);
}
