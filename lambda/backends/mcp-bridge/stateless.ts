/** An upstream on 2026-07-28: each request describes itself, and closing its response cancels it. */
import type { JsonObject } from '../../core/json';
import { encodeHeaderValue, mirroredArguments, mirroredName } from '../../mcp/headers';
import { LATEST_REVISION } from '../../mcp/revisions';
import { RPC_CODE } from '../../mcp/rpc';
import { NotMcp } from './messages';
import { statelessParams } from './params';
import { isTurnedAway } from './refusal';
import type { Connection, Visit } from './visit';
import { endedEarly, Wire } from './wire';

export class StatelessConnection implements Connection {
  private readonly wire: Wire;

  constructor(private readonly visit: Visit) {
    this.wire = new Wire(visit);
    this.wire.headers = { 'mcp-protocol-version': LATEST_REVISION };
  }

  /** A call is never the probe: an older server that keeps no sessions would run it, under its own rules. */
  async open(): Promise<JsonObject | undefined> {
    if (this.visit.findings.dialect === 'stateless') return undefined;
    const greeting = await this.request('server/discover', {});
    const { supportedVersions } = greeting;
    if (Array.isArray(supportedVersions) && supportedVersions.includes(LATEST_REVISION)) return greeting;
    throw new NotMcp(`The MCP server doesn't offer ${LATEST_REVISION}`);
  }

  async request(method: string, params: JsonObject, schema: JsonObject = {}): Promise<JsonObject> {
    const { wire } = this;
    try {
      return await wire.request(method, statelessParams(this.visit, params), async (request) => {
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

  close(): void {
    this.wire.close();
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
