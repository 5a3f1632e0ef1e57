/** JSON-RPC's messages and errors, as MCP uses them. */
import { GatewayError } from '../core/errors';
import { type ExactNumber, isJsonObject, type Json, type JsonObject, stringifyJson } from '../core/json';

export type RequestId = string | number | ExactNumber;

export type RpcRequest = { jsonrpc: '2.0'; id: RequestId; method: string; params?: JsonObject };
type RpcNotification = { jsonrpc: '2.0'; method: string; params?: JsonObject };
type RpcErrorBody = { code: number; message: string; data?: Json };
export type RpcResponse = { jsonrpc: '2.0'; id?: RequestId | null; result?: JsonObject; error?: RpcErrorBody };
export type RpcMessage = RpcRequest | RpcNotification | RpcResponse;

export const RPC_CODE = {
  parseError: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internalError: -32603,
  /** A refusal that MCP has no code for, such as a rate limit. `data.code` says which. */
  refused: -31000,
  /** Before 2026-07-28, which uses `invalidParams`. */
  resourceNotFound: -32002,
  /** In 2025-11-25 alone. */
  urlElicitationRequired: -32042,
  headerMismatch: -32020,
  missingClientCapability: -32021,
  unsupportedProtocolVersion: -32022,
} as const;

/** An error that travels as a JSON-RPC error, with this code and data. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data?: Json,
  ) {
    super(message);
  }

  toBody(): RpcErrorBody {
    return { code: this.code, message: this.message, data: this.data };
  }
}

/** What a client may be told of any error. The details of an unexpected one belong in the log. */
export function toRpcError(error: unknown): RpcError {
  if (error instanceof RpcError) return error;
  if (!(error instanceof GatewayError)) return new RpcError(RPC_CODE.internalError, 'The gateway failed unexpectedly');
  if (error.code === 'invalid_json') return new RpcError(RPC_CODE.parseError, error.message);
  if (error.code === 'invalid_request') return new RpcError(RPC_CODE.invalidRequest, error.message);
  const retryAfter = error.headers['retry-after'];
  const data = { code: error.code, retry_after_seconds: retryAfter ? Number(retryAfter) : undefined };
  return new RpcError(RPC_CODE.refused, error.message, data);
}

export function errorText(id: RpcResponse['id'], error: RpcError): string {
  return stringifyJson({ jsonrpc: '2.0', id, error: error.toBody() });
}

export function notificationText(method: string, params?: JsonObject): string {
  return stringifyJson({ jsonrpc: '2.0', method, params });
}

export function isRequest(message: RpcMessage): message is RpcRequest {
  return 'method' in message && 'id' in message;
}

export function isResponse(message: RpcMessage): message is RpcResponse {
  return !('method' in message);
}

export function textResult(text: string): JsonObject {
  return { content: [{ type: 'text', text }] };
}

/** A failed call, in words that a model can act on. */
export function toolError(text: string): JsonObject {
  return { ...textResult(text), isError: true };
}

/** The `_meta` of params or of a result; empty if there is none. */
export function metaOf(holder: JsonObject | undefined): JsonObject {
  return isJsonObject(holder?._meta) ? holder._meta : {};
}
