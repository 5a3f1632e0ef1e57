/** What the callers of one process have in common, and how much of it each may take. */
import { LRUCache } from 'lru-cache';
import type { HostAbilities } from '../core/host';
import { Ledger } from './ledger';
import { Threads } from './threads';
import { type Pace, Turns } from './turns';

/** What a caller may hold however much others do, so that their slow backends and readers can't stop its usual calls. */
const ASSURED_BYTES = 512 * 1024;

/** One caller, as this process knows it. */
export interface Tenant extends Pace {
  readonly name: string;
  requests: number;
  /** Its requests that wait for room or for a thread. */
  waiting: number;
  /** Until then its jobs get no try on the event loop, since one has just outrun that. */
  slowUntil: number;
  /** When its being refused was last recorded. */
  recordedAt: number;
}

export class Commons {
  readonly turns = new Turns();
  readonly threads: Threads;
  /** By caller, toolkit and process. Each level, overdrawn by one result, still leaves room in the next. */
  readonly results: Ledger;
  /** Likewise, for answers that may come whole and at the limit. Few do, so these are promises more than bytes. */
  readonly expected: Ledger;
  /** By caller and process. Apart from results, or a request could wait for room that only its own end would make. */
  readonly bodies: Ledger;
  requests = 0;
  waiting = 0;
  private readonly tenants = new LRUCache<string, Tenant>({
    max: 10_000,
    memoMethod: (name) => ({
      name,
      requests: 0,
      waiting: 0,
      restedAt: 0,
      longStepAt: 0,
      slowUntil: 0,
      recordedAt: -Infinity,
    }),
  });

  constructor(private readonly host: HostAbilities) {
    this.threads = new Threads(host.memoryBytes * 0.8);
    const parts = (...divisors: number[]): Ledger =>
      new Ledger(
        divisors.map((each) => host.memoryBytes / each),
        ASSURED_BYTES,
      );
    // A payload is in memory some four times over on its way through.
    this.results = parts(256, 64, 32);
    this.bodies = parts(128, 32);
    this.expected = parts(4, 8 / 3, 2);
  }

  tenant(name: string): Tenant {
    return this.tenants.memo(name);
  }

  /** Why this caller's next request must not run, if it must not. */
  objection({ requests, waiting }: Tenant): string | undefined {
    const { maxRequests } = this.host;
    const cap = Math.ceil(maxRequests * 0.75);
    if (requests >= cap) return `This caller is at the limit of ${cap} requests in flight in one process.`;
    if (waiting >= maxRequests / 4 || (waiting > 0 && this.waiting >= maxRequests / 2)) {
      return `This caller has ${waiting} requests that wait for memory or for a slow check.`;
    }
    return this.requests >= maxRequests ? `The process is at the limit of ${maxRequests} requests.` : undefined;
  }

  async wait<T>(tenant: Tenant, until: Promise<T>): Promise<T> {
    tenant.waiting++;
    this.waiting++;
    try {
      return await until;
    } finally {
      tenant.waiting--;
      this.waiting--;
    }
  }
}
