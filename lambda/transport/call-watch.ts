/**
 * Watches all of a process's slow calls in one loop. A call that is alone looks for its cancellation itself. Several
 * share one read of the bell, and each looks only when that has rung for it.
 */
import { OVERTAKING_MS } from '../sessions/inbox';
import { IDLE_POLL_MS } from '../sessions/polling';
import type { Platform } from '../store/platform';
import { readBell, ringBell } from './bell';

const SLOWEST_LOOK_MS = 1_000;
const BELL_POLL_MS = 500;
/** A look also counts as the client's presence, and makes up for a ring that was lost. */
const UNRUNG_LOOK_MS = 30_000;

export interface WatchedCall {
  readonly startedAt: number;
  /** Without a session, nothing in the store can cancel a call. */
  readonly channel?: string;
  readonly stopped: AbortSignal;
  /** Stops the call if its time has run out. */
  checkTime(): void;
  /** Stops the call if its client no longer wants it. False if the store couldn't say. */
  look(): Promise<boolean>;
}

interface LastLook {
  readonly at: number;
  readonly ring?: number;
}

export class CallWatch {
  private readonly calls = new Map<WatchedCall, LastLook>();
  private loop: AbortController | undefined;
  private round: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly platform: Platform,
    closing: AbortSignal,
  ) {
    closing.addEventListener('abort', () => this.checkTimes());
  }

  add(call: WatchedCall): void {
    call.checkTime();
    this.calls.set(call, { at: call.startedAt });
    if (this.loop) return;
    this.loop = new AbortController();
    void this.run(this.loop.signal);
  }

  remove(call: WatchedCall): void {
    if (!this.calls.delete(call) || this.calls.size > 0) return;
    this.loop?.abort(null);
    this.loop = undefined;
    // Or the process might be frozen in the middle of a read.
    const { round } = this;
    this.platform.background.defer(() => round);
  }

  /** Has the session's calls look, in whichever process they run. Call it once what they should find is stored. */
  async alert(channel: string): Promise<void> {
    await ringBell(this.platform, channel).catch((err) =>
      this.platform.log.warn({ err }, "A session's calls could not be alerted"),
    );
  }

  private async run(ended: AbortSignal): Promise<void> {
    const { clock } = this.platform;
    while (!ended.aborted) {
      this.checkTimes();
      const inSessions = [...this.calls.keys()].filter(({ channel, stopped }) => channel && !stopped.aborted);
      const [first] = inSessions;
      this.round = inSessions.length > 1 ? this.lookIfRung(inSessions) : Promise.resolve(first?.look());
      // The store may be slow to answer, and calls must still stop in time.
      const timeChecks = setInterval(() => this.checkTimes(), SLOWEST_LOOK_MS);
      await this.round.finally(() => clearInterval(timeChecks));
      const aloneMs = first ? (clock.now() - first.startedAt) / 10 : 0;
      const pauseMs = inSessions.length > 1 ? BELL_POLL_MS : Math.max(aloneMs, IDLE_POLL_MS);
      await clock.sleep(Math.min(pauseMs, SLOWEST_LOOK_MS), ended);
    }
  }

  private checkTimes(): void {
    for (const call of this.calls.keys()) call.checkTime();
  }

  private async lookIfRung(calls: readonly WatchedCall[]): Promise<void> {
    const { clock, log } = this.platform;
    const rings = await readBell(this.platform).catch((err) => log.warn({ err }, 'Running calls could not be watched'));
    const at = clock.now();
    await Promise.all(
      calls.map(async (call) => {
        const last = this.calls.get(call);
        const ring = rings ? rings(call.channel as string, call.startedAt - OVERTAKING_MS) : last?.ring;
        if (!last || (ring === last.ring && at - last.at < UNRUNG_LOOK_MS)) return;
        if ((await call.look()) && this.calls.has(call)) this.calls.set(call, { at, ring });
      }),
    );
  }
}
