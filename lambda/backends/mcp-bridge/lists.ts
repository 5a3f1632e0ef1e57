/** Reads one of an upstream's lists to its end. A list that can't be read whole is an error, never a shorter list. */
import { digest } from '../../core/digest';
import { type Json, stringifyJson } from '../../core/json';
import { formatBytes, LIMITS } from '../../core/limits';
import { RPC_CODE, RpcError } from '../../mcp/rpc';
import { BackendError } from '../../outbound/backend-error';
import type { UpstreamClient } from './upstream';

const METHODS = {
  tools: 'tools/list',
  prompts: 'prompts/list',
  resources: 'resources/list',
  resourceTemplates: 'resources/templates/list',
} as const;
export type ListName = keyof typeof METHODS;

const MAX_PAGES = LIMITS.toolsPerToolkit;

export async function readList(upstream: Pick<UpstreamClient, 'request'>, list: ListName): Promise<Json[]> {
  const method = METHODS[list];
  const pages: Json[][] = [];
  const seen = new Set<string>();
  let bytes = 0;
  for (let cursor: string | undefined; ; ) {
    const fault = (cause: string): BackendError =>
      new BackendError(`Page ${pages.length + 1} of the MCP server's ${method} ${cause}`);
    const page = await upstream.request(method, { cursor }).catch((error) => {
      if (!(error instanceof RpcError || error instanceof BackendError)) throw error;
      // Many servers that have resources have no templates, or only templates, and lack the other method.
      if (error.code === RPC_CODE.methodNotFound && pages.length === 0 && list.startsWith('resource')) return undefined;
      throw fault(`failed: ${error.message}`);
    });
    if (!page) return [];

    const { [list]: items, nextCursor } = page;
    if (!Array.isArray(items)) throw fault(`has no '${list}'`);
    bytes += Buffer.byteLength(stringifyJson(items));
    if (bytes > LIMITS.toolkitBytes) throw fault(`passes the limit of ${formatBytes(LIMITS.toolkitBytes)}`);
    if (nextCursor == null) return [...pages, items].flat();
    if (typeof nextCursor !== 'string') throw fault('has a cursor that is not a string');
    if (seen.has(digest(nextCursor))) throw fault('repeats a cursor, so the list would never end');
    if (pages.length + 1 >= MAX_PAGES) throw fault(`is not the last, and the limit is ${MAX_PAGES} pages`);
    seen.add(digest(nextCursor));
    pages.push(items);
    cursor = nextCursor;
  }
}
