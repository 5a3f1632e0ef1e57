/** One malformed entry would make clients reject a whole list. This keeps all of an entry that they can take. */
import type { z } from 'zod';
import type { ListName } from '../../backends/mcp-bridge/lists';
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { MCP_OFFERING_FIELDS } from '../../definitions/schemas/source';
import { MCP_TOOL_FIELDS } from '../../definitions/schemas/tool';
import { mendInputSchema, mendOutputSchema, type Warn } from './mend-schema';

const { name: _name, inputSchema: _input, outputSchema: _output, ...TOOL_DETAILS } = MCP_TOOL_FIELDS;

const FIELDS: Readonly<Record<ListName, Readonly<Record<string, z.ZodType>>>> = {
  tools: TOOL_DETAILS,
  prompts: MCP_OFFERING_FIELDS.prompts,
  resources: MCP_OFFERING_FIELDS.resources,
  resourceTemplates: MCP_OFFERING_FIELDS.resource_templates,
};

export function mendEntry(list: ListName, entry: JsonObject, warn: Warn): JsonObject {
  const mended: JsonObject = {
    ...entry,
    name: typeof entry.name === 'string' ? entry.name : (entry.uri ?? entry.uriTemplate),
  };
  for (const [field, schema] of Object.entries(FIELDS[list])) {
    const given = mended[field];
    if (given === undefined || !schema.safeParse(undefined).success) continue;
    const value = field === '_meta' ? given : withoutNulls(given);
    if (schema.safeParse(value).success) mended[field] = value;
    else {
      delete mended[field];
      if (!saysNothing(value)) warn(`its '${field}' is left out, since it is not as MCP defines it`);
    }
  }
  if (list !== 'tools') return mended;
  const { outputSchema, ...tool } = mended;
  const output = saysNothing(outputSchema) ? undefined : mendOutputSchema(outputSchema, warn);
  return { ...tool, inputSchema: mendInputSchema(tool.inputSchema, warn), ...(output && { outputSchema: output }) };
}

/** Many serializers write null for a field that is unset, and PHP writes `[]` for an empty map. */
function saysNothing(value: Json | undefined): boolean {
  return value == null || (Array.isArray(value) && value.length === 0);
}

function withoutNulls(value: Json): Json {
  const set = (each: Json): Json =>
    isJsonObject(each) ? Object.fromEntries(Object.entries(each).filter(([, field]) => field !== null)) : each;
  return Array.isArray(value) ? value.map(set) : set(value);
}
