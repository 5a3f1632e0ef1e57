/** Turns any error into an HTTP status and a JSON-RPC error, in one place. */
import type { FastifyError } from 'fastify';
import { GatewayError } from '../core/errors';
import { formatBytes, LIMITS } from '../core/limits';
import { isRevision, TRAITS } from '../mcp/revisions';
import { errorText, RpcError, toRpcError } from '../mcp/rpc';
import { type Incoming, VERSION_HEADER } from './incoming';
import type { Parts } from './parts';

export function refuse({ log }: Parts, incoming: Incoming, thrown: unknown): void {
  const error = fromFastify(thrown as FastifyError) ?? thrown;
  const status = error instanceof GatewayError ? error.status : error instanceof RpcError ? 400 : 500;
  if (status === 500 || (status > 500 && (error as Error).cause)) {
    log.error({ err: error, request_id: incoming.invocation.requestId }, 'A request failed');
  }
  const named = incoming.header(VERSION_HEADER);
  const id = incoming.rpcId ?? (isRevision(named) ? TRAITS[named].unknownId : null);
  incoming.reply
    .code(status)
    .headers(error instanceof GatewayError ? error.headers : {})
    .type('application/json')
    .send(errorText(id, toRpcError(error)));
}

/** Fastify's own messages may quote the URL, and with it a key. */
function fromFastify({ code, statusCode = 500 }: FastifyError): GatewayError | undefined {
  if (typeof code !== 'string' || !code.startsWith('FST_') || statusCode >= 500) return undefined;
  if (statusCode === 413) {
    return new GatewayError('too_large', `The request body passes the limit of ${formatBytes(LIMITS.requestBytes)}`);
  }
  if (statusCode === 415) return new GatewayError('unsupported_media_type', "Send 'Content-Type: application/json'");
  // Lambda replaces bytes that aren't UTF-8, and so changes the body's length.
  if (code.startsWith('FST_ERR_CTP'))
    return new GatewayError('invalid_json', 'The request body is cut short, or is not UTF-8');
  return new GatewayError('invalid_request', 'The URL is malformed or too long');
}
