/** What the two transports with sessions have in common. */
import { isJsonObject, type JsonObject } from '../../core/json';
import { quote } from '../../core/names';
import { PRODUCT } from '../../core/product';
import { isRevision } from '../../mcp/revisions';
import { RpcError } from '../../mcp/rpc';
import { NotMcp } from './messages';
import { negotiate, revisionsFor } from './negotiation';
import { capabilitiesFor } from './params';
import { newRequest } from './peer';
import type { Handshake, Visit } from './visit';
import type { Wire } from './wire';

type Send = (method: string, params: JsonObject) => Promise<JsonObject>;

/** A draft of 2024-11-05, which the official clients accept too. */
const EARLY_DRAFT = '2024-10-07';

/** Resolves to the result of `initialize`, and what it settles. */
export async function initialize(visit: Visit, wire: Wire, send: Send): Promise<[JsonObject, Handshake]> {
  const greeting = await negotiate(revisionsFor(visit.client.revision, false), (protocolVersion) =>
    send('initialize', { protocolVersion, capabilities: capabilitiesFor(visit, false), clientInfo: PRODUCT }),
  );
  const { protocolVersion, capabilities } = greeting;
  if (!isRevision(protocolVersion) && protocolVersion !== EARLY_DRAFT) {
    const named = typeof protocolVersion === 'string' ? quote(protocolVersion) : 'no revision';
    throw new NotMcp(`The MCP server answered initialize with ${named}, which the gateway doesn't speak`);
  }
  wire.headers = { ...wire.headers, 'mcp-protocol-version': protocolVersion };
  await wire.peer.unlessAborted(() => wire.tell({ jsonrpc: '2.0', method: 'notifications/initialized' }));
  return [greeting, { revision: protocolVersion, logging: isJsonObject(capabilities) && !!capabilities.logging }];
}

/** Done for every call, since another process may have set another level in the same session. */
export async function setLogLevel({ client }: Visit, handshake: Handshake, send: Send): Promise<void> {
  if (!handshake.logging || client.logLevel === undefined) return;
  try {
    await send('logging/setLevel', { level: client.logLevel });
  } catch (error) {
    // Many servers declare logging and lack this method. The listener applies the level in any case.
    if (!(error instanceof RpcError)) throw error;
  }
}

export async function cancelUnfinished(wire: Wire, taskId: string | undefined): Promise<void> {
  const cancellable = wire.peer.unanswered().filter((request) => request.method !== 'initialize');
  await Promise.allSettled([
    taskId !== undefined && wire.tell(newRequest('tasks/cancel', { taskId })),
    ...cancellable.map(({ id }) =>
      wire.tell({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } }),
    ),
  ]);
}
