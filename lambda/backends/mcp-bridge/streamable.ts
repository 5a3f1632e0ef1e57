/** An upstream on Streamable HTTP before 2026-07-28: a handshake, perhaps a session, and streams that can be resumed. */

import type { JsonObject } from '../../core/json';
import { TRAITS } from '../../mcp/revisions';
import type { RpcRequest } from '../../mcp/rpc';
import { BackendError } from '../../outbound/backend-error';
import type { OutboundResponse } from '../../outbound/egress';
import { Cookies } from './cookies';
import { cancelUnfinished, initialize, setLogLevel } from './handshake';
import type { Cursor } from './messages';
import { capabilitiesFor, sessionParams } from './params';
import { callErrorIn } from './refusal';
import { StandingStream } from './standing-stream';
import type { CallForm, Connection, Handshake, Visit } from './visit';
import { endedEarly, Wire } from './wire';

const SESSION_HEADER = 'mcp-session-id';
const SESSION_ID = /^[\x21-\x7e]{1,8192}$/;

/** A cookie may stand for state as an id does, so it is never shared either. */
function isSession({ sessionId, cookies }: Handshake): boolean {
  return sessionId !== undefined || cookies !== undefined;
}

export class StreamableConnection implements Connection {
  private readonly wire: Wire;
  private readonly standing: StandingStream;
  private handshake!: Handshake;
  /** A session that this connection began and that nothing keeps. */
  private ownSession?: string;
  private listening?: Promise<void>;
  private levelSet?: Promise<void>;

  constructor(private readonly visit: Visit) {
    this.wire = new Wire(visit);
    this.standing = new StandingStream(visit, this.wire);
  }

  async open(): Promise<JsonObject | undefined> {
    const { visit, wire } = this;
    const known = visit.findings.sessionless ?? (await visit.kept?.read());
    if (known) return void this.adopt(known);

    const [greeting, settled] = await initialize(visit, wire, this.send);
    const handshake = { ...settled, sessionId: this.ownSession, cookies: await wire.cookies.save() };
    this.handshake = handshake;
    if (!isSession(handshake)) visit.findings.sessionless = handshake;
    const kept = isSession(handshake) ? await visit.kept?.fill(handshake) : undefined;
    if (!kept) return greeting;
    if (this.ownSession !== undefined && kept.sessionId !== this.ownSession) this.endUnusedSession();
    this.ownSession = undefined;
    if (kept !== handshake) this.adopt(kept);
    return greeting;
  }

  async request(method: string, params: JsonObject, form?: CallForm): Promise<JsonObject> {
    if (form?.asTask || this.expectsAsides()) this.listening ??= this.listen();
    if (isSession(this.handshake)) this.levelSet ??= setLogLevel(this.visit, this.handshake, this.send);
    await Promise.all([this.listening, this.levelSet]);
    try {
      return await this.send(method, params, form);
    } catch (error) {
      const own = callErrorIn(error);
      throw own && !(await this.refusesPingWith(own.code)) ? own : error;
    } finally {
      if (this.wire.cookies.changed) await this.keepCookies();
    }
  }

  subscribe(uris: readonly string[]): Promise<void> {
    return this.standing.hold(async () => {
      for (const uri of uris) await this.send('resources/subscribe', { uri });
    });
  }

  async forget(): Promise<void> {
    if (isSession(this.handshake)) await this.visit.kept?.clear(this.handshake);
  }

  close(openTask?: string): void {
    const { wire, ownSession } = this;
    wire.close(async () => {
      await cancelUnfinished(wire, openTask);
      if (ownSession !== undefined) await wire.endSession();
    });
  }

  /** Another call's session was kept first. This one's id and cookies go on a wire of their own. */
  private endUnusedSession(): void {
    const { headers, cookies } = this.wire;
    const parting = Object.assign(new Wire(this.visit), { headers, cookies });
    parting.close(() => parting.endSession());
  }

  /** Before the reply, so that the caller's next request finds them. A failure here must not lose the result. */
  private async keepCookies(): Promise<void> {
    const { visit, wire, handshake } = this;
    if (!visit.kept || !isSession(handshake)) return;
    const cookies = await wire.cookies.save();
    await visit.kept.saveCookies(handshake, cookies).then(
      () => {
        this.handshake = { ...handshake, cookies: cookies ?? '' };
      },
      (err) => visit.platform.log.warn({ err }, "An upstream session's new cookies could not be kept"),
    );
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
    this.wire.cookies = new Cookies(handshake.cookies);
    this.wire.headers = { 'mcp-protocol-version': handshake.revision };
    if (handshake.sessionId !== undefined) this.wire.headers[SESSION_HEADER] = handshake.sessionId;
  }

  private async listen(): Promise<void> {
    // Without a session, nothing on that stream is known to be meant for this caller.
    if (this.handshake.sessionId !== undefined && this.visit.listener) await this.standing.listenDuringWork();
  }

  /** Whether the server might say something about a call on the GET stream that this caller would want to hear. */
  private expectsAsides(): boolean {
    const { visit, handshake } = this;
    const { sampling, elicitation, roots } = capabilitiesFor(visit, false);
    const takesLogs = visit.client.logLevel !== undefined || !TRAITS[visit.client.revision].stateless;
    return Boolean(sampling || elicitation || roots || (handshake.logging && takesLogs));
  }

  private readonly send = (method: string, params: JsonObject, form?: CallForm): Promise<JsonObject> =>
    this.wire.request(method, sessionParams(this.visit, params, form), async (request) => {
      // A refused proposal may have begun a session, which the next one must not name.
      if (method === 'initialize') this.wire.headers = {};
      const response = await this.wire.post(request);
      if (method === 'initialize') this.noteSession(response);
      await this.readAnswer(request, response);
    });

  private noteSession(response: OutboundResponse): void {
    const id = response.headers[SESSION_HEADER];
    this.ownSession = undefined;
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
