/**
 * A session's GET stream. Resource updates come on it, and so do the logs and requests of the many servers that
 * don't tie them to the call that caused them. Most servers allow one such stream a session, and answer 409 to another.
 */
import { BackendError } from '../../outbound/backend-error';
import type { OutboundResponse } from '../../outbound/egress';
import type { Cursor } from './messages';
import { Refusal } from './refusal';
import type { Visit } from './visit';
import type { Wire } from './wire';

/** Some servers send no headers until they have an event. */
const HEADERS_WAIT_MS = 500;
const DEFAULT_RETRY_MS = 1_000;
const SHORTEST_PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 60_000;

export function isTaken(error: unknown): boolean {
  return error instanceof Refusal && error.httpStatus === 409;
}

export class StandingStream {
  constructor(
    private readonly visit: Visit,
    private readonly wire: Wire,
  ) {}

  /** Listens while the work lasts, if the server allows. Resolves once a call may be sent. */
  async listenDuringWork(): Promise<void> {
    const { findings, platform, egress } = this.visit;
    if (findings.refusesGet) return;
    const first = this.get({});
    this.whenFree(first, Number.POSITIVE_INFINITY)
      .then((response) => this.keepReading(response))
      .catch((error) => {
        if (error instanceof Refusal && error.httpStatus === 405) findings.refusesGet = true;
        // Servers that have no such stream refuse it in many ways.
        if (error instanceof Refusal || this.wire.peer.signal.aborted) return;
        const reason = egress.redactor.text(`${error.message}`);
        platform.log.warn({ reason }, "An upstream session's GET stream was lost during a request");
      });
    await this.wire.within(HEADERS_WAIT_MS, first);
  }

  /** Runs `start` once the stream is open, and rejects when it is lost. */
  async hold(start: () => Promise<void>): Promise<void> {
    // A few tries, as the server may not yet have seen the previous stream close.
    const opening = this.whenFree(this.get({}), 4);
    const reading = opening.then((response) => this.keepReading(response));
    await Promise.all([reading, this.wire.within(HEADERS_WAIT_MS, opening).then(start)]);
  }

  /** Waits as long as the server asked, and opens the stream where it left off. */
  async resume(cursor: Cursor): Promise<OutboundResponse> {
    await this.pause(cursor.retryMs ?? DEFAULT_RETRY_MS);
    return this.get(cursor);
  }

  private async whenFree(first: Promise<OutboundResponse>, retries: number): Promise<OutboundResponse> {
    for (let attempt = first, tried = 0; ; tried++) {
      try {
        return await attempt;
      } catch (error) {
        if (!isTaken(error) || tried >= retries) throw error;
      }
      await this.pause(Math.min(SHORTEST_PAUSE_MS * 2 ** tried, DEFAULT_RETRY_MS));
      attempt = this.get({});
    }
  }

  private async keepReading(first: OutboundResponse): Promise<never> {
    const cursor: Cursor = {};
    for (let response = first; ; response = await this.resume(cursor)) {
      await this.wire.read(response, cursor).catch((error) => {
        if (!(error instanceof BackendError && error.transient)) throw error;
      });
    }
  }

  private pause(ms: number): Promise<void> {
    const bounded = Math.min(Math.max(ms, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
    return this.visit.platform.clock.sleep(bounded, this.wire.peer.signal);
  }

  /** It closes as soon as the work ends, so that the session's next call finds it free. */
  private async get(cursor: Cursor): Promise<OutboundResponse> {
    const { signal } = this.wire.peer;
    signal.throwIfAborted();
    return this.wire.openStream(cursor, signal);
  }
}
