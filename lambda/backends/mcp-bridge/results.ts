/** Makes an upstream's result or error the gateway's own: all of it is kept but what describes that one hop. */
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { type Revision, TRAITS } from '../../mcp/revisions';
import { RPC_CODE, RpcError } from '../../mcp/rpc';
import { BackendError } from '../../outbound/backend-error';
import { needsInput } from './input-rounds';
import { endToEndMeta, withMeta, without } from './params';

function isListOf(value: Json | undefined, test: (item: JsonObject) => boolean): boolean {
  return Array.isArray(value) && value.every((item) => isJsonObject(item) && test(item));
}

function isBlock(value: Json | undefined): boolean {
  return isJsonObject(value) && typeof value.type === 'string';
}

/** Enough to tell a result from nonsense, while leaving room for what later revisions add. */
const SHAPES = new Map<string, (result: JsonObject) => boolean>([
  ['tools/call', ({ content }) => isListOf(content, isBlock)],
  ['prompts/get', ({ messages }) => isListOf(messages, (message) => isBlock(message.content))],
  ['resources/read', ({ contents }) => isListOf(contents, (part) => typeof part.uri === 'string')],
  ['completion/complete', ({ completion }) => isJsonObject(completion) && Array.isArray(completion.values)],
]);

export function relayedResult(method: string, upstream: JsonObject): JsonObject {
  const result = withMeta(without(upstream, 'ttlMs', 'cacheScope'), endToEndMeta(upstream));
  if (needsInput(result) && method !== 'completion/complete') return result;
  if (method === 'tools/call' && result.structuredContent !== undefined) result.content ??= [];
  if ((result.resultType ?? 'complete') !== 'complete' || SHAPES.get(method)?.(result) === false) {
    throw new BackendError(`The MCP server's answer is not a result of ${method}`);
  }
  return without(result, 'resultType');
}

export function relayedError(method: string, error: unknown, caller: Revision): unknown {
  if (!(error instanceof RpcError)) return error;
  // A caller would take these to be about its own request to the gateway.
  if (error.code === RPC_CODE.headerMismatch || error.code === RPC_CODE.unsupportedProtocolVersion) {
    return new BackendError(`The MCP server refused the gateway's request: ${error.message}`);
  }
  return method === 'resources/read' && saysNotFound(error)
    ? new RpcError(TRAITS[caller].resourceNotFoundCode, error.message, error.data)
    : error;
}

/** The code for this differs between the eras. */
function saysNotFound({ code, data }: RpcError): boolean {
  return code === RPC_CODE.resourceNotFound || (code === RPC_CODE.invalidParams && isJsonObject(data) && 'uri' in data);
}
