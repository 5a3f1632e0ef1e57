/** Which revision a POST speaks, and the rules that a stateless one's headers must keep. */

import type { Clearance } from '../access/access';
import { Catalogue } from '../calls/catalogue';
import { type Json, stringifyJson } from '../core/json';
import type { ClientProfile } from '../mcp/client';
import { decodeHeaderValue, mirroredArguments, mirroredName } from '../mcp/headers';
import { isRevision, META, type Revision, TRAITS } from '../mcp/revisions';
import { metaOf, RPC_CODE, RpcError, type RpcRequest } from '../mcp/rpc';
import { invalidParams } from '../protocol/exchange';
import { profileFromMeta, requireRevision } from '../protocol/handshake';
import { type Incoming, SESSION_HEADER, VERSION_HEADER } from './incoming';

const STATELESS_METHODS = ['server/discover', 'subscriptions/listen'];

/** The revision that the header names. */
export function namedRevision(incoming: Incoming): Revision | undefined {
  const named = incoming.header(VERSION_HEADER);
  return named === undefined ? undefined : requireRevision(named);
}

/** The client, if the request is a stateless one. */
export function statelessClient(incoming: Incoming, { method, params }: RpcRequest): ClientProfile | undefined {
  const meta = metaOf(params);
  const version = meta[META.protocolVersion];
  const named = incoming.header(VERSION_HEADER);
  if (typeof version !== 'string') {
    const inSession = incoming.header(SESSION_HEADER) !== undefined;
    const claimed = STATELESS_METHODS.includes(method) || (!inSession && isRevision(named) && TRAITS[named].stateless);
    if (!claimed || method === 'initialize') return undefined;
    throw invalidParams(`'params._meta' needs '${META.protocolVersion}' and '${META.clientCapabilities}'`);
  }
  checkMirror(incoming, 'MCP-Protocol-Version', version);
  const revision = requireRevision(version);
  if (!TRAITS[revision].stateless) return undefined;

  const client = profileFromMeta(meta, revision);
  checkMirror(incoming, 'Mcp-Method', method);
  const name = mirroredName(method, params);
  if (name !== undefined) checkMirror(incoming, 'Mcp-Name', name);
  return client;
}

/** Checks the `Mcp-Param-*` headers that the called tool's schema asks for. */
export async function checkArgumentHeaders(
  incoming: Incoming,
  clearance: Clearance,
  { method, params }: RpcRequest,
): Promise<void> {
  if (method !== 'tools/call' || typeof params?.name !== 'string') return;
  const catalogue = new Catalogue(clearance);
  const located = await catalogue.locateTool(params.name);
  const tool = located && (await catalogue.tool(located.toolkit, located.name));
  for (const [header, value] of tool ? mirroredArguments(tool.listed.inputSchema, params.arguments) : []) {
    checkMirror(incoming, header, value);
  }
}

/** In a stateless revision, some JSON-RPC errors have an HTTP status of their own. */
export function statelessStatus(errorCode: number | undefined): number {
  if (errorCode === RPC_CODE.methodNotFound) return 404;
  return errorCode === RPC_CODE.missingClientCapability ? 400 : 200;
}

function checkMirror(incoming: Incoming, header: string, value: Json | undefined): void {
  const sent = incoming.header(header.toLowerCase());
  if (sent === undefined && value === undefined) return;
  if (sent === undefined) throw mismatch(`The ${header} header is missing: send it with the value that the body has`);
  const text = decodeHeaderValue(sent);
  if (text === undefined) throw mismatch(`The ${header} header is malformed: encode its value as =?base64?…?=`);
  const same =
    typeof value === 'number'
      ? text !== '' && Number(text) === value
      : value !== undefined && text === mirrorText(value);
  if (!same) throw mismatch(`The ${header} header does not match the body: send the same value in both`);
}

function mirrorText(value: Json): string {
  return typeof value === 'string' ? value : stringifyJson(value);
}

function mismatch(message: string): RpcError {
  return new RpcError(RPC_CODE.headerMismatch, message);
}
