/**
 * Chooses the shard for a toolkit's next record. A search across toolkits asks every partition that was written to, so
 * a toolkit uses the first shard alone until this process finds it busy, and one more for each step of its pace.
 */
import { randomInt } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { SHARDS } from './layout';

const MEMORY_MS = 60_000;
/** Under one a second from each process, so that a thousand of them fit a partition. */
const UNITS_PER_SHARD = 50;

interface Pace {
  /** Write units, each of which fades over about a minute. */
  readonly units: number;
  readonly at: number;
  turn: number;
}

export class Spread {
  private readonly paces = new LRUCache<string, Pace>({ max: 5_000 });

  shardFor(incarnation: string, now: number): number {
    const pace = this.paceOf(incarnation, now);
    return pace.turn++ % Math.min(1 + Math.floor(pace.units / UNITS_PER_SHARD), SHARDS);
  }

  charge(incarnation: string, now: number, units: number): void {
    const pace = this.paceOf(incarnation, now);
    this.paces.set(incarnation, { ...pace, units: pace.units + units });
  }

  private paceOf(incarnation: string, now: number): Pace {
    const { units, at, turn } = this.paces.get(incarnation) ?? { units: 0, at: now, turn: randomInt(SHARDS) };
    const pace = { units: units * Math.exp(Math.min(at - now, 0) / MEMORY_MS), at: now, turn };
    this.paces.set(incarnation, pace);
    return pace;
  }
}
