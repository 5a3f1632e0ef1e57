/** An upstream on 2026-07-28 or later: each request describes itself, and closing its response cancels it. */
import type { JsonObject } from '../../core/json';
import { encodeHeaderValue, mirroredArguments, mirroredName } from '../../mcp/headers';
import type { Revision } from '../../mcp/revisions';
import { RPC_CODE } from '../../mcp/rpc';
import { NotMcp } from './messages';
import { among, negotiate, revisionsFor } from './negotiation';
import { statelessParams } from './params';
import { newRequest } from './peer';
import { isTurnedAway } from './refusal';
import type { CallForm, Connection, Visit } from './visit';
import { endedEarly, Wire } from './wire';

export class StatelessConnection implements Connection {
  private readonly wire: Wire;
  private revision!: Revision;

  constructor(private readonly visit: Visit) {
    this.wire = new Wire(visit);
  }

  /** A call is never the probe: an older server that keeps no sessions would run it, under its own rules. */
  async open(): Promise<JsonObject | undefined> {
    const { client, findings } = this.visit;
    if (findings.dialect === 'stateless' && findings.statelessRevision)
      return void this.speak(findings.statelessRevision);
    const revisions = revisionsFor(client.revision, true);
    const greeting = await negotiate(revisions, (revision) => {
      this.speak(revision);
      return this.request('server/discover', {});
    });
    const [shared] = among(revisions, greeting.supportedVersions);
    if (!shared) throw new NotMcp(`The MCP server doesn't offer ${revisions.join(' or ')}`);
    findings.statelessRevision = shared;
    this.speak(shared);
    return greeting;
  }

  async request(method: string, params: JsonObject, { schema = {}, asTask }: CallForm = {}): Promise<JsonObject> {
    const { visit, wire, revision } = this;
    const sent = statelessParams(visit, revision, params, asTask || method.startsWith('tasks/'));
    try {
      return await wire.request(method, sent, async (request) => {
        await wire.read(await wire.post(request, mirroredHeaders(method, params, schema)));
        if (wire.peer.awaits(request)) throw endedEarly();
      });
    } catch (error) {
      // This revision sends some errors with status 400 or 404.
      const answer = isTurnedAway(error) ? error.answer : undefined;
      throw answer && answer.code !== RPC_CODE.unsupportedProtocolVersion ? answer : error;
    }
  }

  async subscribe(uris: readonly string[]): Promise<void> {
    const { platform, signal } = this.visit;
    // A result is the server's graceful end, after which a client listens again.
    for (;;) {
      const earliest = platform.clock.now() + 1_000;
      await this.request('subscriptions/listen', { notifications: { resourceSubscriptions: [...uris] } });
      await platform.clock.sleep(Math.max(0, earliest - platform.clock.now()), signal);
    }
  }

  close(taskId?: string): void {
    const { visit, wire, revision } = this;
    wire.close(async () => {
      if (taskId === undefined) return;
      const params = statelessParams(visit, revision, { taskId }, true);
      await wire.tell(newRequest('tasks/cancel', params), mirroredHeaders('tasks/cancel', params, {}));
    });
  }

  private speak(revision: Revision): void {
    this.revision = revision;
    this.wire.headers = { 'mcp-protocol-version': revision };
  }
}

function mirroredHeaders(method: string, params: JsonObject, schema: JsonObject): Record<string, string> {
  const mirrored = [
    ['mcp-name', mirroredName(method, params)] as const,
    ...mirroredArguments(schema, params.arguments),
  ];
  const headers: Record<string, string> = { 'mcp-method': method };
  for (const [name, value] of mirrored) {
    if (value !== undefined) headers[name.toLowerCase()] = encodeHeaderValue(String(value));
  }
  return headers;
}
