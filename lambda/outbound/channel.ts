/**
 * The one way from a toolkit to the network. Each request is checked against the policy and the address rules, and
 * gets the configured headers, query and credentials. Nothing of the caller's is added but the trace context
 * and the attributes that the definition names.
 */
import type { IncomingHttpHeaders } from 'node:http';
import type { Caller, TraceContext } from '../core/caller';
import type { JsonObject } from '../core/json';
import type { Redactor } from '../secrets/redactor';
import type { SecretOwner } from '../secrets/secret-store';
import type { ConnectionConfig } from './config';
import type { Reach, TargetPolicy } from './permit';

/** The toolkit on whose behalf a request is made. A `Toolkit` is one. */
export interface Scope extends SecretOwner {
  readonly policy: TargetPolicy;
}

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

/** Read the body in one of the three ways, or close it. */
export interface OutboundResponse {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  /** Decompressed, as it arrives, and without a limit. Leaving the loop early closes the connection. */
  chunks(): AsyncIterable<Buffer>;
  /** Decompressed. Throws a `BackendError` as soon as it passes `limit`, by default the result limit. */
  bytes(limit?: number): Promise<Buffer>;
  /** `bytes`, decoded in the declared charset. */
  text(limit?: number): Promise<string>;
  close(): void;
}

export interface Channel {
  /**
   * Resolves when the headers arrive, whatever the status, after following redirects within the origin. Throws a
   * `forbidden` error if the target isn't allowed, and a `BackendError` if it can't be reached.
   */
  request(request: OutboundRequest): Promise<OutboundResponse>;
  /** For a protocol with a client of its own: the policy's verdict on `url`, as `request` would get it. */
  permit(url: URL): Reach;
  /** For such a protocol: the trace context and the configured headers and credentials. */
  headers(trace?: TraceContext): Promise<Record<string, string>>;
  /** For such a protocol: the backend refused the OAuth token, so the next request must get a new one. */
  forgetToken(): void;
  /** The values, by name, of the secrets that these fixed arguments refer to. */
  secretsIn(fixed: JsonObject): Promise<ReadonlyMap<string, string>>;
  /** Knows every credential that this channel has sent. */
  readonly redactor: Redactor;
}

export interface Outbound {
  /**
   * Cheap: open one for each call or import. Connections and tokens are shared behind it.
   * @param caller An import has none, and leaves out the headers, query fields and `auth` that would read one.
   */
  open(scope: Scope, config: ConnectionConfig, caller?: Caller): Channel;
}
