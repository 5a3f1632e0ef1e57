/**
 * Hands the event loop to heavy work a few pieces for each round of the loop, caller by caller. Each piece is timed, and
 * while other callers are about, its caller then rests in proportion.
 */

/** Of the loop's time, for one caller's heavy work. */
const PART = 0.2;
/** A caller who has been idle this long may use its part of that time at once. */
const SAVED_MS = 50;
/** Reading a payload and collecting its garbage happen outside any turn, so they are charged by its size. */
const UNTIMED_MS_A_BYTE = 12 / 2 ** 20;
/** How long after its last request a caller counts as being about. */
const PRESENT_MS = 1_000;
const PIECES_A_ROUND = 16;
/** A step that takes this many bytes in one piece may be a stall: longer than a small call takes. */
export const LONG_STEP_BYTES = 1024 * 1024;
const STALL_MS = 2;
/** Of the loop's time, for one caller's stalls. Well under a hundredth, so that another's 99th percentile has none. */
const STALL_PART = 0.003;
const MAX_STALL_REST_MS = 3_000;

export interface Pace {
  /** When it has rested enough, by `performance.now()`. */
  restedAt: number;
  /** When it may take its next long step. */
  longStepAt: number;
}

interface Turn {
  readonly pace: Pace;
  readonly isLong: boolean;
  readonly waitsOutStalls: boolean;
  resume(): void;
}

function dueAt({ pace, waitsOutStalls }: Turn): number {
  return waitsOutStalls ? Math.max(pace.restedAt, pace.longStepAt) : pace.restedAt;
}

function addWork(pace: Pace, startedAt: number, ms: number): void {
  pace.restedAt = Math.max(pace.restedAt, startedAt - SAVED_MS) + ms / PART;
}

export class Turns {
  /** In the order in which they are next served. */
  private readonly queues = new Map<Pace, Turn[]>();
  private latest?: Pace;
  private latestAt = -Infinity;
  /** When a caller other than `latest` last came. */
  private otherAt = -Infinity;
  private isScheduled = false;
  private isTiming = false;
  private rest?: NodeJS.Timeout;

  noteRequest(pace: Pace): void {
    if (pace !== this.latest) this.otherAt = this.latestAt;
    this.latest = pace;
    this.latestAt = performance.now();
  }

  /**
   * @param bytes What it then takes in one piece.
   * @param step A payload waits out its caller's earlier stalls only before its first step.
   */
  take(pace: Pace, bytes = 0, step: 'first' | 'later' = 'first'): Promise<void> {
    return new Promise((resume) => {
      const queue = this.queues.get(pace);
      const isLong = bytes > LONG_STEP_BYTES;
      const turn = { pace, isLong, waitsOutStalls: isLong && step === 'first', resume };
      if (queue) queue.push(turn);
      else this.queues.set(pace, [turn]);
      this.schedule();
    });
  }

  /** For work since `startedAt`. Inside a turn, that turn pays for it. */
  charge(pace: Pace, startedAt: number, isLong = false): void {
    const now = performance.now();
    if (this.isTiming || !this.hasCompany(pace, startedAt)) return;
    addWork(pace, startedAt, now - startedAt);
    if (!isLong) return;
    const restMs = Math.min((now - startedAt - STALL_MS) / STALL_PART, MAX_STALL_REST_MS);
    pace.longStepAt = Math.max(pace.longStepAt, now + restMs);
  }

  chargePayload(pace: Pace, bytes: number): void {
    const now = performance.now();
    if (this.hasCompany(pace, now)) addWork(pace, now, bytes * UNTIMED_MS_A_BYTE);
  }

  private hasCompany(pace: Pace, at: number): boolean {
    return at - (pace === this.latest ? this.otherAt : this.latestAt) <= PRESENT_MS;
  }

  private schedule(): void {
    if (this.isScheduled) return;
    this.isScheduled = true;
    clearTimeout(this.rest);
    const scheduledAt = performance.now();
    let endsAt: number | undefined;
    for (let piece = 0; piece < PIECES_A_ROUND; piece++) {
      let served: Turn | undefined;
      let startedAt = 0;
      setImmediate(() => {
        startedAt = performance.now();
        // Half as long as the rest of the round took, so that small calls can't starve large ones either.
        endsAt ??= startedAt + (startedAt - scheduledAt) / 2;
        if (startedAt <= endsAt) served = this.serve(startedAt);
        this.isTiming = true;
      });
      // Between two immediates Node runs all that the first one's promise has set going, and nothing else.
      setImmediate(() => {
        this.isTiming = false;
        if (served) this.charge(served.pace, startedAt, served.isLong);
      });
    }
    setImmediate(() => {
      this.isScheduled = false;
      if (this.queues.size === 0) return;
      const nextAt = [...this.queues.values()].flat().reduce((at, turn) => Math.min(at, dueAt(turn)), Infinity);
      const waitMs = nextAt - performance.now();
      if (waitMs > 0) this.rest = setTimeout(() => this.schedule(), waitMs);
      else this.schedule();
    });
  }

  private serve(now: number): Turn | undefined {
    for (const [pace, queue] of this.queues) {
      const at = pace.restedAt > now ? -1 : queue.findIndex((turn) => dueAt(turn) <= now);
      if (at < 0) continue;
      const [turn] = queue.splice(at, 1);
      this.queues.delete(pace);
      turn?.resume();
      if (queue.length > 0) this.queues.set(pace, queue);
      return turn;
    }
    return undefined;
  }
}
