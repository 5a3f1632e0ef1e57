/** Which revision a POST speaks. */

import type { ClientProfile } from '../mcp/client';
import { isRevision, META, type Revision, TRAITS } from '../mcp/revisions';
import { metaOf, RPC_CODE, type RpcRequest } from '../mcp/rpc';
import { invalidParams } from '../protocol/exchange';
import { profileFromMeta, requireRevision } from '../protocol/handshake';
import { type Incoming, SESSION_HEADER, VERSION_HEADER } from './incoming';
import { checkPlainHeader } from './mirrored-headers';

const STATELESS_METHODS = ['server/discover', 'subscriptions/listen'];

/** The revision that the header names. */
export function namedRevision(incoming: Incoming): Revision | undefined {
  const named = incoming.header(VERSION_HEADER);
  return named === undefined ? undefined : requireRevision(named);
}

/** A client may name in the header the revision that it proposes, even one that is newer than the gateway. */
export function checkProposedRevision(incoming: Incoming, { params }: RpcRequest): void {
  if (incoming.header(VERSION_HEADER) !== params?.protocolVersion) namedRevision(incoming);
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
  checkPlainHeader(incoming, 'MCP-Protocol-Version', version);
  const revision = requireRevision(version);
  return TRAITS[revision].stateless ? profileFromMeta(meta, revision) : undefined;
}

/** In a stateless revision, some JSON-RPC errors have an HTTP status of their own. */
export function statelessStatus(errorCode: number | undefined): number {
  if (errorCode === RPC_CODE.methodNotFound) return 404;
  return errorCode === RPC_CODE.missingClientCapability ? 400 : 200;
}
