/** The HTTP side of a connection. It outlives the call by a moment, so that the upstream can be told of the end. */
import { setMaxListeners } from 'node:events';
import { type JsonObject, stringifyJson } from '../../core/json';
import type { RpcMessage, RpcRequest } from '../../mcp/rpc';
import { noteCookies } from '../../outbound/compound-credentials';
import type { OutboundResponse } from '../../outbound/egress';
import { Cookies } from './cookies';
import { type Cursor, messagesOf, NotMcp, parseMessages, readEvents } from './messages';
import { Peer } from './peer';
import { isTurnedAway, Refusal, readRefusal } from './refusal';
import type { Visit } from './visit';

type Headers = Record<string, string>;

const FAREWELL_MS = 2_000;
/** A response that is read to its end leaves its socket open for the next call. */
const DRAIN_MS = 50;

export class Wire {
  readonly peer: Peer;
  /** HTTP+SSE names another URL for messages. */
  postUrl: string;
  /** Sent with every request. */
  headers: Headers = {};
  cookies = new Cookies();
  private readonly closed = new AbortController();
  private readonly deliveries: Promise<unknown>[] = [];

  constructor(private readonly visit: Visit) {
    this.postUrl = visit.url;
    // Each open request listens to it, and the peer bounds their number.
    setMaxListeners(0, this.closed.signal);
    this.peer = new Peer(visit, (response) => this.tell(response));
  }

  request(method: string, params: JsonObject, deliver: (request: RpcRequest) => Promise<void>): Promise<JsonObject> {
    return this.peer.request(method, params, (request) => {
      const delivery = deliver(request);
      this.deliveries.push(delivery.catch(() => {}));
      return delivery;
    });
  }

  /** Throws a `Refusal` unless the status is a success, or the `RpcError` that came with a server error. */
  async post(request: RpcRequest, headers: Headers = {}): Promise<OutboundResponse> {
    try {
      return await this.send('POST', headers, request);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.peer.drop(request);
      const { blanket, answer = error } = error;
      throw blanket || isTurnedAway(error) ? error : answer;
    }
  }

  /** Posts a message whose answer, if it has one, doesn't matter. */
  async tell(message: RpcMessage, headers: Headers = {}): Promise<void> {
    this.discard(await this.send('POST', headers, message));
  }

  async openStream(cursor: Cursor = {}, signal?: AbortSignal): Promise<OutboundResponse> {
    const headers: Headers = cursor.lastEventId ? { 'last-event-id': cursor.lastEventId } : {};
    const response = await this.send('GET', headers, undefined, signal);
    if (isEventStream(response)) return response;
    response.close();
    throw new NotMcp('The MCP server answered GET with something other than an event stream');
  }

  async endSession(): Promise<void> {
    this.discard(await this.send('DELETE', {}));
  }

  /** Hands each message of a response to the peer. */
  async read(response: OutboundResponse, cursor: Cursor = {}): Promise<void> {
    if (isEventStream(response)) {
      for await (const event of readEvents(response.chunks(), cursor)) {
        if (event.event === 'endpoint') throw new NotMcp('The MCP server opened an HTTP+SSE stream');
        this.receive(messagesOf(event));
      }
    } else {
      const text = await response.text();
      if (text.trim() !== '') this.receive(parseMessages(text));
    }
  }

  receive(messages: readonly RpcMessage[]): void {
    for (const message of messages) this.peer.receive(message);
  }

  discard(response: OutboundResponse): void {
    this.deliveries.push(response.bytes(64 * 1024).catch(() => {}));
  }

  /** Waits for `work`, whatever its outcome, but no longer than `ms`. */
  async within(ms: number, work: Promise<unknown>): Promise<void> {
    const done = new AbortController();
    const finish = (): void => done.abort();
    work.then(finish, finish);
    await this.visit.platform.clock.sleep(ms, done.signal);
  }

  /** @param farewell The last messages. They are a courtesy: the upstream may be gone, and the caller has its reply. */
  close(farewell?: () => Promise<void>): void {
    const ended = this.peer.end();
    this.visit.platform.background.defer(async () => {
      await this.within(FAREWELL_MS, ended.then(farewell));
      await this.within(DRAIN_MS, Promise.all(this.deliveries));
      this.closed.abort();
    });
  }

  private async send(
    method: string,
    own: Headers,
    message?: RpcMessage,
    signal?: AbortSignal,
  ): Promise<OutboundResponse> {
    const { egress, trace } = this.visit;
    const { cookies } = this;
    const url = message ? this.postUrl : this.visit.url;
    const cookie = !cookies.unused && (await cookies.header(url));
    if (cookie) noteCookies(egress.redactor, cookie);
    const kinds: Headers = message
      ? { accept: 'application/json, text/event-stream', 'content-type': 'application/json' }
      : { accept: 'text/event-stream' };
    const response = await egress.request({
      url,
      method,
      headers: { ...kinds, ...this.headers, ...(cookie && { cookie }), ...own },
      body: message && stringifyJson(message),
      trace,
      signal: signal ?? this.closed.signal,
    });
    const setCookies = response.headers['set-cookie'];
    if (setCookies) await cookies.take(url, setCookies);
    if (response.status >= 200 && response.status < 300) return response;
    throw await readRefusal(response, egress.redactor, message);
  }
}

function isEventStream(response: OutboundResponse): boolean {
  return /^text\/event-stream\b/i.test(response.headers['content-type'] ?? '');
}

export function endedEarly(): NotMcp {
  return new NotMcp('The MCP server ended its response without an answer, so the outcome is unknown', 'sent');
}
