import { Admission } from '../sessions/admission';
import { Inbox } from '../sessions/inbox';
import { Mailbox } from '../sessions/mailbox';
import { Sessions } from '../sessions/sessions';
import { UncountedWrites } from '../sessions/uncounted-writes';
import { CallWatch } from './call-watch';
import type { Parts } from './parts';
import { ALONE, type Seating } from './seat';

/** The injected parts, with the stores that only the MCP routes use. */
export interface Gateway extends Parts {
  readonly sessions: Sessions;
  readonly admission: Admission;
  readonly mailbox: Mailbox;
  readonly inbox: Inbox;
  readonly uncountedWrites: UncountedWrites;
  readonly callWatch: CallWatch;
  /** Aborts when the app closes. */
  readonly closing: AbortSignal;
  /** A process that serves many callers puts its own here before it listens. */
  seating: Seating;
}

export function createGateway(parts: Parts, closing: AbortSignal): Gateway {
  const { store, clock, log } = parts;
  const sessions = new Sessions(store, clock);
  const mailbox = new Mailbox(store, clock);
  const uncountedWrites = new UncountedWrites(clock);
  return {
    ...parts,
    sessions,
    admission: new Admission(store, sessions, clock),
    mailbox,
    inbox: new Inbox(mailbox, uncountedWrites, clock, log),
    uncountedWrites,
    callWatch: new CallWatch(parts, closing),
    closing,
    seating: ALONE,
  };
}
