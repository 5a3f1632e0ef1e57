/** A request to a backend, and its response. */
import type { IncomingHttpHeaders } from 'node:http';
import type { TraceContext } from '../core/caller';
import type { Redactor } from '../secrets/redactor';

export interface OutboundRequest {
  /** References are resolved, so text from a caller or a backend must be percent-encoded. */
  readonly url: string;
  /** The URL as the definition spells it, if `url` holds a caller's arguments: those are never credentials. */
  readonly template?: string;
  readonly method: string;
  /** Sent as they are, under lower-case names. The configured headers win over them. */
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: Buffer | string;
  readonly trace?: TraceContext;
  /** Ends the request, and the reading of its response, which then throw the signal's reason. */
  readonly signal: AbortSignal;
}

/** Read the body in one of these ways, or close it. */
export interface OutboundResponse {
  readonly status: number;
  /** Of the URL that answered, after any redirects. */
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  /** Decompressed, as it arrives, and without a limit. Leaving the loop early closes the connection. */
  chunks(): AsyncIterable<Buffer>;
  /** Decompressed. Throws a `BackendError` as soon as it passes `limit`, by default the result limit. */
  bytes(limit?: number): Promise<Buffer>;
  /** As `bytes`, but in a shared process a large body goes to `take` in pieces as it arrives, and only its end is left. */
  bytesLeftBy(take: (piece: Buffer) => void): Promise<Buffer>;
  /** `bytes`, decoded in the declared charset. */
  text(limit?: number): Promise<string>;
  close(): void;
}

export interface WireRequest {
  readonly url: URL;
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: Buffer | string;
  readonly signal: AbortSignal;
}

export interface Requester {
  /**
   * Resolves when the headers arrive, whatever the status, after following redirects within the origin. Throws a
   * `forbidden` error if the target isn't allowed, and a `BackendError` if it can't be reached.
   */
  request(request: OutboundRequest): Promise<OutboundResponse>;
  /** Knows every credential that this egress has sent. */
  readonly redactor: Redactor;
}
