/** Gives records their places in the audit table: an item of its own for one, and a note for several. */
import type { Platform } from '../../store/platform';
import { toTtl } from '../../store/tables';
import { recordId, shardOf, timeOf } from '../record-id';
import { retentionMs } from '../retention';
import {
  type ActivityItem,
  activityKey,
  type CallItem,
  HOUR_MS,
  hourOf,
  incarnationOf,
  NOTE_SHARDS,
  type NoteItem,
  noteOwner,
} from './layout';
import { toNoteItem } from './notes';
import { WRITE_UNIT_BYTES } from './record';
import { Spread } from './spread';

export interface Placed {
  readonly item: CallItem | NoteItem;
  readonly records: readonly CallItem[];
  /** Leads a search across toolkits to the item's partition. */
  readonly activity: ActivityItem;
}

export class Placer {
  private readonly spread = new Spread();

  constructor(private readonly platform: Platform) {}

  newId(incarnation: string, startedAt: number): string {
    return recordId(startedAt, this.spread.shardFor(incarnation, startedAt));
  }

  alone(item: CallItem): Placed {
    const incarnation = incarnationOf(item);
    const textBytes = Buffer.byteLength(item.args ?? '') + Buffer.byteLength(item.result ?? '');
    this.spread.charge(incarnation, this.platform.clock.now(), 1 + Math.floor(textBytes / WRITE_UNIT_BYTES));
    return { item, records: [item], activity: this.activity(incarnation, shardOf(item.sk), item) };
  }

  /** @param records Of one toolkit and hour, and begun within a note's span. */
  together(records: readonly CallItem[]): Placed {
    const now = this.platform.clock.now();
    const first = records[0] as CallItem;
    const incarnation = incarnationOf(first);
    const owner = noteOwner(incarnation);
    const shard = this.spread.shardFor(owner, now) % NOTE_SHARDS;
    const item = toNoteItem(incarnation, shard, records);
    this.spread.charge(owner, now, Math.ceil(item.calls.length / WRITE_UNIT_BYTES));
    return { item, records, activity: this.activity(owner, shard, first) };
  }

  private activity(owner: string, shard: number, { sk }: CallItem): ActivityItem {
    const ttl = toTtl(hourOf(timeOf(sk)) + HOUR_MS + retentionMs(this.platform.settings));
    return { ...activityKey(owner, shard, timeOf(sk)), ttl };
  }
}
