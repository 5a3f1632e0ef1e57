/**
 * Writes call records. Those of calls that have ended go after the reply, and share the next write if one is under way,
 * and in it a note if they can. That of a call that still runs goes in a note with others, or else alone and on a
 * condition, so that it can never replace the completed one.
 */
import { setTimeout as delay } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Platform } from '../../store/platform';
import type { Metrics } from '../metrics';
import { timeOf } from '../record-id';
import { retentionMs } from '../retention';
import type { ActivityItem, CallItem } from './layout';
import { MAX_NOTED, noteGroups } from './notes';
import { type PersonalItem, toPersonalItem } from './personal';
import { type Placed, Placer } from './placer';
import { type Progress, type RecordFacts, toCallItem, toCallRecord } from './record';
import type { RunningCall } from './under-way';

const MAX_BACKLOG = 200;
const LINGER_MS = 15;
/** Fewer would save little, and a toolkit's notes are one more partition for each search across toolkits to ask. */
const LEAST_SHARED = 8;
const NOT_COMPLETED = {
  ConditionExpression: 'attribute_not_exists(pk) OR attribute_exists(#due)',
  ExpressionAttributeNames: { '#due': 'due' },
};

type Outcome = Progress & Required<Pick<Progress, 'result'>>;

interface Ended {
  readonly item: CallItem;
  /** Whether it can go in a note: it is small, and has no earlier record to replace. */
  readonly mayShare: boolean;
  readonly personal?: PersonalItem;
}

export class CallWriter {
  private readonly queue: Ended[] = [];
  private draining = false;
  private writing: Promise<void> | undefined;
  private readonly placer: Placer;
  private readonly knownActivity = new LRUCache<string, true>({ max: 5_000 });

  constructor(
    private readonly platform: Platform,
    private readonly metrics: Metrics,
  ) {
    this.placer = new Placer(platform);
  }

  /** What a new call must wait for if the table is falling behind, so that records can't pile up in memory. */
  get backlog(): Promise<void> | undefined {
    return this.queue.length >= MAX_BACKLOG ? this.writing : undefined;
  }

  newId({ toolkit }: RecordFacts, startedAt: number): string {
    return this.placer.newId(toolkit.incarnation, startedAt);
  }

  /** Records a call that has yet to end. False if the table didn't take it. */
  async begin(call: RunningCall): Promise<boolean> {
    call.begunWith = call.facts;
    const item = { ...(await this.item(call, { durationMs: this.ageOf(call) })), noted: call.note?.due };
    const { store } = this.platform;
    return this.write([this.placer.alone(item)], (activity) =>
      Promise.all([store.putMany('audit', activity), store.put('audit', item, NOT_COMPLETED)]),
    );
  }

  /** As `begin`, in one write for calls to one toolkit. */
  beginTogether(calls: readonly RunningCall[]): Promise<boolean> {
    const made = calls.map((call) => this.item(call, { durationMs: this.ageOf(call) }));
    const items = made.filter((item): item is CallItem => !(item instanceof Promise));
    // A note can't wait for a mask, since its calls might end meanwhile.
    if (items.length < made.length)
      return Promise.all(calls.map((call) => this.begin(call))).then((all) => all.every(Boolean));
    const note = this.placer.together(items);
    const isStored = this.write([note], (activity) => this.platform.store.putMany('audit', [...activity, note.item]));
    for (const [at, call] of calls.entries()) {
      call.begunWith = call.facts;
      call.note = { due: items[at]?.due, isStored };
    }
    return isStored;
  }

  /** The reply doesn't wait for the record to be masked. */
  complete(call: RunningCall, outcome: Outcome): void {
    this.platform.background.defer(async () => this.enqueue(call, await this.item(call, outcome)));
  }

  ageOf({ id }: RunningCall): number {
    return Math.max(this.platform.clock.now() - timeOf(id), 0);
  }

  /** The record is cut to size at once, so that the queue doesn't hold on to whole results. */
  private enqueue({ facts, begunWith, note }: RunningCall, item: CallItem): void {
    this.queue.push({
      item: note ? { ...item, noted: note.due } : item,
      mayShare: !begunWith && facts.toolkit.policy.audit !== 'full',
      personal: toPersonalItem(this.platform.settings, facts, item),
    });
    if (this.draining) return;
    this.draining = true;
    this.platform.background.defer(() => this.drain());
  }

  /** It takes a while only if the policy's masks are slow on it. */
  private item({ id, facts }: Pick<RunningCall, 'id' | 'facts'>, progress: Progress): CallItem | Promise<CallItem> {
    const item = toCallItem(id, facts, progress, retentionMs(this.platform.settings));
    const caughtUp = facts.catchUp?.();
    if (!caughtUp) return item;
    return caughtUp === true
      ? this.item({ id, facts }, progress)
      : caughtUp.then(() => this.item({ id, facts }, progress));
  }

  private async drain(): Promise<void> {
    try {
      while (this.queue.length > 0) {
        this.writing = this.writeCompleted(this.queue.splice(0));
        await this.writing;
        // Only a process whose calls overlap gets here with more to write, and there the next few are worth a wait.
        if (this.queue.length > 0 && this.queue.length < MAX_NOTED) await delay(LINGER_MS);
      }
    } finally {
      this.draining = false;
      this.writing = undefined;
    }
  }

  private async writeCompleted(ended: readonly Ended[]): Promise<void> {
    const { placer } = this;
    const placed = [
      ...ended.filter(({ mayShare }) => !mayShare).map(({ item }) => placer.alone(item)),
      ...noteGroups(ended.filter(({ mayShare }) => mayShare).map(({ item }) => item)).flatMap((items) =>
        items.length >= LEAST_SHARED ? placer.together(items) : items.map((item) => placer.alone(item)),
      ),
    ];
    const items = [...placed.map(({ item }) => item), ...ended.flatMap(({ personal }) => personal ?? [])];
    await this.write(placed, (activity) => this.platform.store.putMany('audit', [...activity, ...items]));
  }

  /** @param send Writes the records, and the marks of activity that this process has yet to make for them. */
  private async write(
    placed: readonly Placed[],
    send: (activity: ActivityItem[]) => Promise<unknown>,
  ): Promise<boolean> {
    const { log, clock } = this.platform;
    const marks = placed.map(({ activity }) => [activity.pk + activity.sk, activity] as const);
    const unknown = new Map(marks.filter(([id]) => !this.knownActivity.has(id)));
    try {
      await send([...unknown.values()]);
      for (const id of unknown.keys()) this.knownActivity.set(id, true);
      return true;
    } catch (err) {
      log.error({ err }, "The audit table didn't take these call records");
      const lost = placed.flatMap(({ records }) => records);
      for (const item of lost) {
        log.error({ request_id: item.request, call: toCallRecord(item, clock.now()) }, 'Unwritten call record');
      }
      this.metrics.add('AuditFailures', lost.length);
      return false;
    }
  }
}
