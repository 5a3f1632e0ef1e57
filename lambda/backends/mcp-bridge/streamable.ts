/** An upstream on Streamable HTTP before 2026-07-28: a handshake, perhaps a session, and streams that can be resumed. */

import type { JsonObject } from '../../core/json';
import { TRAITS } from '../../mcp/revisions';
import type { RpcRequest } from '../../mcp/rpc';
import { BackendError } from '../../outbound/backend-error';
import type { OutboundResponse } from '../../outbound/egress';
import { cancelUnanswered, initialize, setLogLevel } from './handshake';
import type { Cursor } from './messages';
import { capabilitiesFor, sessionParams } from './params';
import { callErrorIn } from './refusal';
import { StandingStream } from './standing-stream';
import type { Connection, Handshake, Visit } from './visit';
import { endedEarly, Wire } from './wire';

const SESSION_HEADER = 'mcp-session-id';
const SESSION_ID = /^[\x21-\x7e]{1,8192}$/;

export class StreamableConnection implements Connection {
  private readonly wire: Wire;
  private readonly standing: StandingStream;
  private handshake!: Handshake;
  /** A session that this connection began and that nothing keeps. */
  private ownSession?: string;
  private prepared?: Promise<unknown>;

  constructor(private readonly visit: Visit) {
    this.wire = new Wire(visit);
    this.standing = new StandingStream(visit, this.wire);
  }

  async open(): Promise<JsonObject | undefined> {
    const { visit, wire } = this;
    const known = visit.findings.sessionless ?? (await visit.kept?.read());
    if (known) return void this.adopt(known);

    const [greeting, settled] = await initialize(visit, wire, this.send);
    const handshake = { ...settled, sessionId: this.ownSession };
    if (this.ownSession === undefined) visit.findings.sessionless = handshake;
    const kept = this.ownSession === undefined ? undefined : await visit.kept?.fill(handshake);
    if (kept?.sessionId === this.ownSession) this.ownSession = undefined;
    this.adopt(kept ?? handshake);
    return greeting;
  }

  async request(method: string, params: JsonObject): Promise<JsonObject> {
    this.prepared ??= Promise.all([
      this.expectsAsides() && this.standing.listenDuringWork(),
      this.handshake.sessionId !== undefined && setLogLevel(this.visit, this.handshake, this.send),
    ]);
    await this.prepared;
    return this.send(method, params).catch(async (error) => {
      const own = callErrorIn(error);
      throw own && !(await this.refusesPingWith(own.code)) ? own : error;
    });
  }

  subscribe(uris: readonly string[]): Promise<void> {
    return this.standing.hold(async () => {
      for (const uri of uris) await this.send('resources/subscribe', { uri });
    });
  }

  async forget(): Promise<void> {
    if (this.handshake.sessionId !== undefined) await this.visit.kept?.clear(this.handshake);
  }

  close(): void {
    const { wire, ownSession } = this;
    wire.close(async () => {
      await cancelUnanswered(wire);
      if (ownSession !== undefined) await wire.endSession({ [SESSION_HEADER]: ownSession });
    });
  }

  /** Some servers use a call's error codes for a session that they have forgotten. Then a ping fares the same. */
  private refusesPingWith(code: number): Promise<boolean> {
    return this.send('ping', {}).then(
      () => false,
      (error) => callErrorIn(error)?.code === code,
    );
  }

  private adopt(handshake: Handshake): void {
    this.handshake = handshake;
    this.wire.headers = { 'mcp-protocol-version': handshake.revision };
    if (handshake.sessionId !== undefined) this.wire.headers[SESSION_HEADER] = handshake.sessionId;
  }

  /** Whether the server might say something about a call on the GET stream that this caller would want to hear. */
  private expectsAsides(): boolean {
    const { visit, handshake } = this;
    // Without a session, nothing on that stream is known to be meant for this caller.
    if (handshake.sessionId === undefined || !visit.listener) return false;
    const { sampling, elicitation, roots } = capabilitiesFor(visit, false);
    const takesLogs = visit.client.logLevel !== undefined || !TRAITS[visit.client.revision].stateless;
    return Boolean(sampling || elicitation || roots || (handshake.logging && takesLogs));
  }

  private readonly send = (method: string, params: JsonObject): Promise<JsonObject> =>
    this.wire.request(method, sessionParams(this.visit, params), async (request) => {
      const response = await this.wire.post(request);
      if (method === 'initialize') this.noteSession(response);
      await this.readAnswer(request, response);
    });

  private noteSession(response: OutboundResponse): void {
    const id = response.headers[SESSION_HEADER];
    if (id === undefined) return;
    if (typeof id !== 'string' || !SESSION_ID.test(id))
      throw new BackendError("The MCP server's session id is malformed");
    this.ownSession = id;
    this.wire.headers = { [SESSION_HEADER]: id };
  }

  /** A server may end a response early once it has given an event an id: the rest is then fetched with GET. */
  private async readAnswer(request: RpcRequest, first: OutboundResponse): Promise<void> {
    const { wire } = this;
    const cursor: Cursor = {};
    for (let response = first; ; ) {
      await wire.read(response, cursor).catch((error) => {
        if (!(cursor.lastEventId && error instanceof BackendError && error.transient)) throw error;
      });
      if (!wire.peer.awaits(request)) return;
      if (!cursor.lastEventId) throw endedEarly();
      // Whatever refuses the resumption, the request itself has been accepted.
      response = await this.standing.resume(cursor).catch(() => Promise.reject(endedEarly()));
    }
  }
}
