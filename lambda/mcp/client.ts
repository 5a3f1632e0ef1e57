import type { JsonObject } from '../core/json';
import type { Revision } from './revisions';

/** Least severe first. */
export const LOG_LEVELS: readonly unknown[] = [
  'debug',
  'info',
  'notice',
  'warning',
  'error',
  'critical',
  'alert',
  'emergency',
];

/** What a client said of itself, in `initialize` or in each request's `_meta`. */
export interface ClientProfile {
  readonly revision: Revision;
  readonly capabilities: JsonObject;
  readonly info?: JsonObject;
  readonly logLevel?: string;
}

/** The client, as seen from inside one of its requests. */
export interface ClientPort extends ClientProfile {
  /** The digest of its session's id, if it has a session. */
  readonly session?: string;
  /** Sends a notification ahead of the reply. It is dropped if the client can't be reached. */
  notify(method: string, params: JsonObject): void;
  /** Asks the client and waits for its result; rejects with an `RpcError`. Stateless clients can't be asked. */
  request(method: string, params: JsonObject | undefined, signal: AbortSignal): Promise<JsonObject>;
}
