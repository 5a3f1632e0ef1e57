/** `search_tools`. An index is built at the first search, and serves all who see the same tools until those change. */

import { LRUCache } from 'lru-cache';
import { type JsonObject, stringifyJson } from '../../core/json';
import type { Toolkit } from '../../definitions/toolkit';
import { textResult, toolError } from '../../mcp/rpc';
import type { Call } from '../call';
import type { Catalogue } from '../catalogue';
import { toolPresenter } from '../present';
import { SEARCH_LIMITS } from './listing';
import { ToolIndex } from './tool-index';

const CACHED_BYTES = 24 * 1024 * 1024;

const indexes = new LRUCache<string, ToolIndex>({
  max: 50,
  maxSize: CACHED_BYTES,
  // The largest index is kept too, though then alone.
  sizeCalculation: (index) => Math.min(index.bytes, CACHED_BYTES),
});

export async function searchTools(call: Call): Promise<JsonObject> {
  const { catalogue, toolkit, arguments: args } = call;
  const { query } = args;
  const limit = args.limit ?? SEARCH_LIMITS.defaultResults;
  if (typeof query !== 'string' || query.trim() === '') {
    return toolError("Invalid arguments: 'query' must be text that says what the tool should do");
  }
  if (query.length > SEARCH_LIMITS.queryLength) {
    return toolError(`Invalid arguments: 'query' is longer than the limit of ${SEARCH_LIMITS.queryLength} characters`);
  }
  if (typeof limit !== 'number' || !Number.isInteger(limit) || limit < 1 || limit > SEARCH_LIMITS.results) {
    return toolError(`Invalid arguments: 'limit' must be a whole number from 1 to ${SEARCH_LIMITS.results}`);
  }

  const names = (await indexOf(catalogue, toolkit)).search(query, limit);
  const found = await Promise.all(names.map((name) => catalogue.tool(toolkit, name)));
  const present = await toolPresenter(call);
  const structuredContent = { tools: found.flatMap((tool) => (tool ? [present(tool.listed)] : [])) };
  return { ...textResult(stringifyJson(structuredContent)), structuredContent };
}

async function indexOf(catalogue: Catalogue, toolkit: Toolkit): Promise<ToolIndex> {
  const forAll = catalogue.version('tools', [toolkit]);
  const forAudience = forAll + catalogue.audience;
  const cached = indexes.get(forAll) ?? indexes.get(forAudience);
  if (cached) return cached;

  const { listed, isForAll } = await catalogue.searchable(toolkit);
  const key = isForAll ? forAll : forAudience;
  // A search that ran alongside may have built it meanwhile.
  const index = indexes.get(key) ?? new ToolIndex(listed);
  indexes.set(key, index);
  return index;
}
