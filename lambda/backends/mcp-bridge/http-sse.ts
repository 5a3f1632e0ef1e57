/** An upstream on HTTP+SSE. Its session lasts as long as its stream, and so only as long as one piece of work. */
import type { JsonObject } from '../../core/json';
import { BackendError } from '../../outbound/backend-error';
import type { OutboundResponse } from '../../outbound/egress';
import { cancelUnfinished, initialize, setLogLevel } from './handshake';
import { messagesOf, NotMcp, readEvents } from './messages';
import { sessionParams } from './params';
import type { CallForm, Connection, Visit } from './visit';
import { endedEarly, Wire } from './wire';

/** A Streamable HTTP server opens a stream on GET too, and then says nothing. */
const ENDPOINT_WAIT_MS = 5_000;

export class HttpSseConnection implements Connection {
  private readonly wire: Wire;
  private hasEndpoint = false;

  constructor(private readonly visit: Visit) {
    this.wire = new Wire(visit);
  }

  async open(): Promise<JsonObject> {
    const { visit, wire } = this;
    const stream = await wire.peer.unlessAborted(() => wire.openStream());
    const named = new Promise<void>((resolve) => this.follow(stream, resolve).catch((error) => wire.peer.fail(error)));
    await wire.within(
      ENDPOINT_WAIT_MS,
      wire.peer.unlessAborted(() => named),
    );
    wire.peer.signal.throwIfAborted();
    if (!this.hasEndpoint) throw new NotMcp('The stream named no message endpoint');

    const send = this.request.bind(this);
    const [greeting, handshake] = await initialize(visit, wire, send);
    await setLogLevel(visit, handshake, send);
    return greeting;
  }

  request(method: string, params: JsonObject, form?: CallForm): Promise<JsonObject> {
    const { visit, wire } = this;
    return wire.request(method, sessionParams(visit, params, form), async (request) =>
      wire.discard(await wire.post(request)),
    );
  }

  async subscribe(uris: readonly string[]): Promise<void> {
    for (const uri of uris) await this.request('resources/subscribe', { uri });
    await this.wire.peer.unlessAborted(() => new Promise(() => {}));
  }

  close(openTask?: string): void {
    this.wire.close(() => cancelUnfinished(this.wire, openTask));
  }

  private async follow(stream: OutboundResponse, onEndpoint: () => void): Promise<void> {
    for await (const event of readEvents(stream.chunks(), {})) {
      this.wire.receive(messagesOf(event));
      if (event.event !== 'endpoint') continue;
      this.wire.postUrl = endpointUrl(event.data, this.visit.url);
      this.hasEndpoint = true;
      onEndpoint();
    }
    throw endedEarly();
  }
}

/** The server chooses this URL, so it may neither take the credentials elsewhere nor name a secret. */
export function endpointUrl(endpoint: string, base: string): string {
  const url = URL.canParse(endpoint, base) ? new URL(endpoint, base) : undefined;
  const { origin, protocol } = new URL(base);
  if (url?.origin !== origin || url.protocol !== protocol) {
    throw new BackendError('The MCP server named a message endpoint outside its own origin');
  }
  return origin + `${url.pathname}${url.search}`.replaceAll('$', '%24');
}
