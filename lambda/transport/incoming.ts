/** Reads what every MCP route needs from an HTTP request. */
import { randomUUID } from 'node:crypto';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { AccessRequest, Credential } from '../access/access';
import type { Scope } from '../calls/scope';
import type { TraceContext } from '../core/caller';
import { GatewayError } from '../core/errors';
import { HOPS_HEADER, nextHop } from '../core/hops';
import { LIMITS } from '../core/limits';
import { isToolkitId, quote, TOOLKIT_ID_RULE } from '../core/names';
import type { RequestId } from '../mcp/rpc';
import { type Envelope, parseEnvelope } from '../protocol/messages';
import type { Parts } from './parts';

export const SESSION_HEADER = 'mcp-session-id';
export const VERSION_HEADER = 'mcp-protocol-version';

/** What the host knows about a request. */
export interface Invocation {
  readonly requestId: string;
  readonly scheme: string;
  /** When the host will stop the work, in milliseconds since the epoch. */
  readonly deadline: number;
  /** Aborts if the host can no longer send the response. */
  readonly broken?: AbortSignal;
  /** Set if the host has verified the request's AWS signature. No header can replace it. */
  readonly signer?: Credential;
}

export function serverInvocation(request: FastifyRequest): Invocation {
  return { requestId: randomUUID(), scheme: request.protocol, deadline: Infinity };
}

/** With no `toolkitIds`, it is for all that the caller may use. */
export type Target = Pick<AccessRequest, 'credential' | 'toolkitIds' | 'resource' | 'requestId'> &
  Pick<Scope, 'discovery'>;

const utf8 = new TextDecoder('utf-8', { fatal: true });

export class Incoming {
  /** The id of the body's one request, which a refusal then answers. */
  rpcId?: RequestId;

  constructor(
    private readonly parts: Parts,
    private readonly request: FastifyRequest,
    readonly reply: FastifyReply,
    readonly invocation: Invocation,
  ) {}

  header(name: string): string | undefined {
    return this.request.headers[name]?.toString();
  }

  query(name: string): string | undefined {
    const value = (this.request.query as Record<string, string | string[] | undefined>)[name];
    if (Array.isArray(value)) throw new GatewayError('invalid_request', `The URL has more than one '${name}'`);
    return value || undefined;
  }

  schemas(): 'portable' | undefined {
    return this.option('schemas', 'portable');
  }

  discovery(): 'search' | undefined {
    return this.option('discovery', 'search');
  }

  /** The count that this request's backends are sent. It refuses a request that is going round in a loop. */
  nextHop(): TraceContext {
    return nextHop(this.header(HOPS_HEADER));
  }

  /** The gateway's own origin, as clients name it. */
  origin(): string {
    return this.parts.settings.mcpUrl ?? `${this.invocation.scheme}://${this.request.host}`;
  }

  /** The toolkits that the URL names, and who asks for them. Its options are no part of the audience, so one token serves. */
  target(route: '/mcp' | '/sse'): Target {
    this.schemas();
    const inPath = (this.request.params as { toolkits?: string }).toolkits;
    // An empty `id` is more likely a variable that wasn't set than a wish for every toolkit.
    const namesAny = inPath || Object.hasOwn(this.request.query as object, 'id');
    const toolkitIds = namesAny ? toolkitIdsIn(inPath || this.query('id'), route) : [];
    const named = namesAny ? (inPath ? '/' : '?id=') + toolkitIds.join('+') : '';
    return {
      credential: this.credential(),
      toolkitIds,
      resource: this.origin() + route + named,
      requestId: this.invocation.requestId,
      discovery: this.discovery(),
    };
  }

  credential(): Credential | undefined {
    if (this.invocation.signer) return this.invocation.signer;
    // A key pasted into the header without its `Bearer` can mean nothing else.
    const bearer = /^(?:bearer +|(?=sk-))(\S+)$/i.exec(this.header('authorization') ?? '')?.[1];
    if (bearer) return this.parts.access.credential(bearer);
    const key = this.header('x-api-key') || this.query('apiKey');
    const credential = key ? this.parts.access.credential(key) : undefined;
    if (credential?.kind !== 'token') return credential;
    throw new GatewayError('unauthorized', "That is not an API key. Send an OAuth token as 'Authorization: Bearer …'");
  }

  /** Whatever its `Content-Type` says: `curl -d` calls JSON a form. */
  envelope(): Envelope {
    let text: string;
    try {
      text = utf8.decode(this.request.body as Buffer | undefined);
    } catch {
      throw new GatewayError('invalid_json', 'The request body is not UTF-8');
    }
    const envelope = parseEnvelope(text);
    if (!envelope.batch) this.rpcId = envelope.requests[0]?.id;
    return envelope;
  }

  private option<Value extends string>(name: string, only: Value): Value | undefined {
    const value = this.query(name);
    if (value === undefined || value === only) return value as Value | undefined;
    throw new GatewayError('invalid_request', `The URL's '${name}' must be '${only}' or left out, not ${quote(value)}`);
  }
}

function toolkitIdsIn(text: string | undefined, route: string): string[] {
  if (!text)
    throw new GatewayError(
      'invalid_request',
      `Name a toolkit in the URL, as in ${route}?id=TOOLKIT, or leave 'id' out`,
    );
  // In a query, `+` arrives as a space.
  const ids = text.split(/[+ ]/);
  const wrong = ids.find((id) => !isToolkitId(id));
  if (wrong !== undefined) throw new GatewayError('invalid_request', `Toolkit id ${quote(wrong)} ${TOOLKIT_ID_RULE}`);
  if (ids.length > LIMITS.toolkitsPerConnection) {
    throw new GatewayError('invalid_request', `A URL may name at most ${LIMITS.toolkitsPerConnection} toolkits`);
  }
  if (new Set(ids).size < ids.length) throw new GatewayError('invalid_request', 'The URL names a toolkit twice');
  return ids;
}
