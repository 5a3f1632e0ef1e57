/** Reads an MCP server's tools, prompts, resources and templates, each exactly as the server lists it. */

import { type ListName, readList } from '../backends/mcp-bridge/lists';
import { UpstreamClient } from '../backends/mcp-bridge/upstream';
import type { Visit } from '../backends/mcp-bridge/visit';
import { GatewayError } from '../core/errors';
import { isJsonObject, type Json, type JsonObject } from '../core/json';
import type { Note } from '../core/note';
import { LATEST_HANDSHAKE_REVISION } from '../mcp/revisions';
import { createOutbound } from '../outbound/create-outbound';
import type { SourceContent, SourceReader, SourceTool } from './source';

/** Older servers show some tools only to a client that can be asked for input, as some callers can. */
const READER: Visit['client'] = {
  revision: LATEST_HANDSHAKE_REVISION,
  capabilities: { sampling: {}, elicitation: { form: {}, url: {} }, roots: {} },
};

/** The fields that each entry needs. The first tells it from the others. */
const REQUIRED: Record<ListName, readonly [string, ...string[]]> = {
  tools: ['name'],
  prompts: ['name'],
  resources: ['uri', 'name'],
  resourceTemplates: ['uriTemplate', 'name'],
};

export const readMcp: SourceReader = async ({ url }, context) => {
  if (url === undefined) throw new GatewayError('invalid_request', "An MCP source needs a 'url'");
  const { platform, toolkit, config, signal } = context;
  const egress = createOutbound(platform).open(toolkit, config);
  const visit: Visit = { platform, url, egress, signal, client: READER, trace: {}, findings: {} };
  try {
    return await UpstreamClient.use(visit, (upstream) => readContent(upstream, visit));
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    throw new GatewayError(error.code, egress.redactor.text(error.message), { headers: error.headers });
  }
};

async function readContent(upstream: UpstreamClient, { url, egress }: Visit): Promise<SourceContent> {
  const declared = upstream.greeting?.capabilities;
  const capabilities = isJsonObject(declared) ? egress.redactor.json(declared) : {};
  const skipped: Note[] = [];
  const warnings: Note[] = [];
  const read = async (list: ListName, capability: string): Promise<JsonObject[]> =>
    capabilities[capability] ? usable(list, egress.redactor.json(await readList(upstream, list)), skipped) : [];

  const tools: SourceTool[] = [];
  for (const listed of await read('tools', 'tools')) {
    const mcp = listed as SourceTool['mcp'];
    const { name, inputSchema, execution } = mcp;
    if (!isJsonObject(inputSchema)) {
      skipped.push({ name, reason: "It has no 'inputSchema' object" });
      continue;
    }
    tools.push({ mcp, endpoint_type: 'mcp-bridge', endpoint_url: url, config: { tool: name } });
    if (isJsonObject(execution) && execution.taskSupport === 'required') {
      warnings.push({ name, reason: "It runs only as a task, and the gateway doesn't relay tasks" });
    }
  }
  const prompts = await read('prompts', 'prompts');
  const resources = await read('resources', 'resources');
  const resourceTemplates = await read('resourceTemplates', 'resources');
  return { tools, prompts, resources, resourceTemplates, capabilities, skipped, warnings };
}

/** One malformed entry would make clients reject the whole list, so it is left out and reported. */
function usable(list: ListName, entries: readonly Json[], skipped: Note[]): JsonObject[] {
  const [idField] = REQUIRED[list];
  const kept = new Map<string, JsonObject>();
  for (const [index, value] of entries.entries()) {
    const entry = isJsonObject(value) ? value : {};
    const id = entry[idField];
    const name = typeof id === 'string' ? id : `${list}[${index}]`;
    const missing = REQUIRED[list].find((field) => typeof entry[field] !== 'string');
    if (missing) skipped.push({ name, reason: `It has no '${missing}'` });
    else if (kept.has(name)) skipped.push({ name, reason: 'The server lists it more than once; the first is kept' });
    else kept.set(name, entry);
  }
  return [...kept.values()];
}
