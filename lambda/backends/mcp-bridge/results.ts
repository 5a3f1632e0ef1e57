/** Makes an upstream's result or error the gateway's own: all of it is kept but what describes that one hop. */
import { isJsonObject, type Json, type JsonObject, stringifyJson } from '../../core/json';
import type { ClientProfile } from '../../mcp/client';
import { type Revision, TRAITS } from '../../mcp/revisions';
import { RPC_CODE, RpcError } from '../../mcp/rpc';
import { BackendError } from '../../outbound/backend-error';
import { needsInput } from './input-rounds';
import { withoutNulls } from './nulls';
import { endToEndMeta, withMeta, without } from './params';
import { missingFor } from './questions';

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

/** The list that each result needs. Go writes an empty one as `null`. */
const LISTS = ['content', 'messages', 'contents'];

export function relayedResult(method: string, upstream: JsonObject, caller: ClientProfile): JsonObject {
  const result = withMeta(without(withoutNulls(upstream), 'ttlMs', 'cacheScope'), endToEndMeta(upstream));
  if (needsInput(result) && method !== 'completion/complete') return withQuestionsFor(caller, result);
  for (const list of LISTS) if (result[list] === null) result[list] = [];
  if (isJsonObject(result.completion) && result.completion.values === null) result.completion.values = [];
  if (method === 'tools/call') mendToolResult(result);
  if ((result.resultType ?? 'complete') !== 'complete' || SHAPES.get(method)?.(result) === false) {
    throw new BackendError(`The MCP server's answer is not a result of ${method}`);
  }
  return without(result, 'resultType');
}

function mendToolResult(result: JsonObject): void {
  // Null is a value only in the revisions whose results have a type.
  if (result.structuredContent === null && result.resultType == null) delete result.structuredContent;
  const isEmpty = Object.keys(without(result, 'isError', '_meta', 'resultType')).length === 0;
  if (isEmpty || result.structuredContent !== undefined) result.content ??= [];
  // Go's `omitempty` drops an empty text.
  for (const block of Array.isArray(result.content) ? result.content : []) {
    if (isJsonObject(block) && block.type === 'text') block.text ??= '';
  }
}

function withQuestionsFor({ capabilities }: ClientProfile, result: JsonObject): JsonObject {
  if (!isJsonObject(result.inputRequests)) return result;
  const questions = Object.entries(result.inputRequests).map(([key, question]) => {
    if (!isJsonObject(question)) return [key, question];
    const requiredCapabilities = missingFor(question.method, question.params, capabilities);
    if (Object.keys(requiredCapabilities).length === 0) return [key, withoutNulls(question)];
    const message = `The MCP server needs what the client did not declare: ${stringifyJson(requiredCapabilities)}`;
    throw new RpcError(RPC_CODE.missingClientCapability, message, { requiredCapabilities });
  });
  return { ...result, inputRequests: Object.fromEntries(questions) };
}

export function relayedError(method: string, error: unknown, caller: Revision): unknown {
  if (!(error instanceof RpcError)) return error;
  // A caller would take these to be about its own request to the gateway.
  if (error.code === RPC_CODE.headerMismatch || error.code === RPC_CODE.unsupportedProtocolVersion) {
    return new BackendError(`The MCP server refused the gateway's request: ${error.message}`);
  }
  return saysNotFound(method, error)
    ? new RpcError(TRAITS[caller].resourceNotFoundCode, error.message, error.data)
    : error;
}

/** The code for this differs between the eras. */
function saysNotFound(method: string, { code, data }: RpcError): boolean {
  if (code === RPC_CODE.resourceNotFound) return true;
  return method === 'resources/read' && code === RPC_CODE.invalidParams && isJsonObject(data) && 'uri' in data;
}
