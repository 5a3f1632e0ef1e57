/** Short ways to write to a registry directly, without the admin app. */
import type { ToolRecord } from '../../../lambda/definitions/content';
import type { Change, StoredToolkit, ToolkitRegistry } from '../../../lambda/registry/registry';

export const STAMP = { by: 'ada', at: '2026-01-02T03:04:05.000Z' };
export const SETTINGS = { name: 'Kit', discovery: 'list', upstreams: [] } as const;
const SUMMARY = { action: 'test', tool_count: 0, bytes: 0, added: 0, changed: 0, removed: 0 };

export function record(name: string, mcp: object = {}, definition: object = {}, position = 0): ToolRecord {
  return {
    definition: { mcp: { name, inputSchema: { type: 'object' }, ...mcp }, endpoint_type: 'internal', ...definition },
    position,
    created_at: STAMP.at,
    updated_at: STAMP.at,
  };
}

/** A name on its own removes that tool. */
export function revising(tools: (ToolRecord | string)[], sections: object = {}): Change {
  const entries = tools.map((tool) =>
    typeof tool === 'string' ? [tool, undefined] : [tool.definition.mcp.name, tool],
  );
  return { stamp: STAMP, revision: { summary: SUMMARY, sections, tools: new Map(entries as [string, ToolRecord][]) } };
}

export function switching(status: 'enabled' | 'disabled', ...names: string[]): Change {
  return { stamp: STAMP, toolStatus: new Map(names.map((name) => [name, status])) };
}

/** Commits on top of whatever is there, however often it has to try. */
export async function write(registry: ToolkitRegistry, id: string, change: Change): Promise<StoredToolkit> {
  return (await registry.commit(await registry.slot(id), change)) ?? write(registry, id, change);
}

export async function create(registry: ToolkitRegistry, id: string, tools: ToolRecord[] = [], sections: object = {}) {
  await registry.reserve(id);
  const empty = { settings: SETTINGS, sources: [], prompts: [], resources: [], resource_templates: [] };
  return write(registry, id, revising(tools, { ...empty, ...sections }));
}

export async function namesIn(toolkit: StoredToolkit | undefined) {
  return (await toolkit?.tools())?.map(({ name }) => name);
}
