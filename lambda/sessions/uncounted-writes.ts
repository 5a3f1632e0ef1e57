/**
 * Some things that no rate limit counts still cost a write: a cancellation, a new stream, a refusal that must travel
 * by mailbox. Each process limits them for each session, far above what a working client needs.
 */
import { LRUCache } from 'lru-cache';
import type { Clock } from '../core/clock';

const WRITES_A_MINUTE = 300;

export class UncountedWrites {
  private readonly used = new LRUCache<string, { readonly until: number; count: number }>({ max: 10_000 });

  constructor(private readonly clock: Clock) {}

  take(channel: string): boolean {
    const now = this.clock.now();
    let minute = this.used.get(channel);
    if (!minute || minute.until <= now) {
      minute = { until: now + 60_000, count: 0 };
      this.used.set(channel, minute);
    }
    return ++minute.count <= WRITES_A_MINUTE;
  }
}
