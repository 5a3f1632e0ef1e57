/**
 * Many serializers write an unset field as `null`, and PHP an empty map as `[]`, for which the official clients refuse
 * the whole message. Only MCP's own optional fields are mended: data, schemas' values and unknown fields stay as they are.
 */
import { isJsonObject, type Json, type JsonObject } from '../../core/json';

const names = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

const OPTIONAL = names(`
  _meta annotations audience priority lastModified title description mimeType size icons sizes theme text blob
  isError total hasMore message logger inputRequests requestState params
  readOnlyHint destructiveHint idempotentHint openWorldHint execution taskSupport outputSchema arguments required
  systemPrompt includeContext temperature stopSequences metadata tools toolChoice task mode
  modelPreferences hints costPriority speedPriority intelligencePriority
`);
const MAPS = names('_meta annotations metadata inputRequests');
/** These hold an object of MCP's own, or a list of them. */
const NESTED = names(`
  content contents messages resource annotations icons completion params execution arguments tools modelPreferences
`);

export function withoutNulls(object: JsonObject): JsonObject {
  const fields = Object.entries(object).filter(([name, value]) => !isUnset(name, value));
  return Object.fromEntries(fields.map(([name, value]) => [name, NESTED.has(name) ? mendNested(value) : value]));
}

function isUnset(name: string, value: Json | undefined): boolean {
  return value === null ? OPTIONAL.has(name) : MAPS.has(name) && Array.isArray(value) && value.length === 0;
}

function mendNested(value: Json | undefined): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => (isJsonObject(item) ? withoutNulls(item) : item));
  return isJsonObject(value) ? withoutNulls(value) : value;
}
