/**
 * Before 2026-07-28, a server that needs its user to visit a page first answers with the error -32042. That revision
 * forbids the code, and asks for the same with `input_required`.
 */
import { isJsonObject, type JsonObject } from '../../core/json';
import { RPC_CODE, RpcError } from '../../mcp/rpc';
import { BackendError } from '../../outbound/backend-error';
import { withoutNulls } from './nulls';
import { without } from './params';
import { takesLinks } from './questions';

const KEY_PREFIX = 'mcpgw/link/';

/** The result that puts such an error's links to a stateless caller. Any other error is thrown again. */
export function askToVisit(error: unknown, declared: JsonObject): JsonObject {
  if (!(error instanceof RpcError) || error.code !== RPC_CODE.urlElicitationRequired) throw error;
  const listed = isJsonObject(error.data) ? error.data.elicitations : undefined;
  const links = (Array.isArray(listed) ? listed : []).filter(isJsonObject).filter(({ url }) => typeof url === 'string');
  if (links.length === 0 || !takesLinks(declared)) {
    const pages = links.map(({ message, url }) => `\n${message ?? 'Open this page'}: ${url}`).join('');
    throw new BackendError(
      `The user must act before this is tried again. The MCP server said: ${error.message}${pages}`,
    );
  }
  const requests = links.map((link, index) => {
    const params = { message: error.message, ...without(withoutNulls(link), 'elicitationId'), mode: 'url' };
    return [`${KEY_PREFIX}${index}`, { method: 'elicitation/create', params }];
  });
  return { resultType: 'input_required', inputRequests: Object.fromEntries(requests) };
}

/** The upstream can't be told of a refusal, and would only ask again. */
export function requireVisited({ inputResponses }: JsonObject): void {
  for (const [key, answer] of isJsonObject(inputResponses) ? Object.entries(inputResponses) : []) {
    if (key.startsWith(KEY_PREFIX) && !(isJsonObject(answer) && answer.action === 'accept')) {
      throw new BackendError('The user declined to open the page that the MCP server needs, so nothing was done');
    }
  }
}
