/**
 * Remembers for a moment which pools of leases were full. Past the budget every active client polls, and each poll
 * would otherwise read the one partition that holds all the leases.
 */
import { LRUCache } from 'lru-cache';
import type { Clock } from '../core/clock';

const FULL_MS = 5_000;

export type Pool = readonly [name: string, size: number];

export class FullPools {
  private readonly seen = new LRUCache<string, { readonly until: number; readonly channels: string[] }>({ max: 500 });

  constructor(private readonly clock: Clock) {}

  note(pool: Pool, seats: readonly { readonly channel: string; readonly expiresAt: number }[]): void {
    const until = Math.min(this.clock.now() + FULL_MS, ...seats.map(({ expiresAt }) => expiresAt));
    this.seen.set(pool.join(), { until, channels: seats.map(({ channel }) => channel) });
  }

  /** A session that has a seat there may take it again, as it does after a rotation. */
  excludes(pool: Pool, channel: string): boolean {
    const full = this.seen.get(pool.join());
    return full !== undefined && this.clock.now() < full.until && !full.channels.includes(channel);
  }

  forget(): void {
    this.seen.clear();
  }
}
