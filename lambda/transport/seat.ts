/** A POST's place in a process that serves many callers. Where a process has one request at a time, none is needed. */

import type { Scope } from '../calls/scope';
import { GatewayError } from '../core/errors';
import type { RpcRequest } from '../mcp/rpc';
import type { Incoming } from './incoming';

export interface Seat {
  /**
   * Runs one of its requests with a share of the process.
   * @param read Resolves once the client has read the reply, which is counted until then.
   */
  run(work: () => Promise<void>, read?: () => Promise<void>): Promise<void>;
  leave(): void;
}

/** The process is too busy for a request, which has not run. */
export class Shed extends GatewayError {
  constructor(cause: string) {
    super('unavailable', `${cause} This request did not run. Try again in 1 s.`, { headers: { 'retry-after': '1' } });
  }
}

export interface Seating {
  /** Throws `Shed` if there is none for them. */
  seat(incoming: Incoming, clearance: Scope, requests: readonly RpcRequest[]): Seat;
}

export const ALONE: Seating = { seat: () => ({ run: (work) => work(), leave() {} }) };
