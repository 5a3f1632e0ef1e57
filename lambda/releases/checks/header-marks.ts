/** 2026-07-28 has a client leave out any tool whose `x-mcp-header` marks break its rules. */
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { quote } from '../../core/names';
import { headerNameFault } from '../../outbound/header-rules';

const MARK = 'x-mcp-header';
const MIRRORED_TYPES: readonly unknown[] = ['string', 'integer', 'boolean', 'null'];
/** These hold values, in which a key of that name marks nothing. */
const DATA_KEYWORDS = ['const', 'default', 'enum', 'examples'];

export function headerMarkFault(schema: JsonObject): string | undefined {
  const seen = new Set<string>();
  for (const { marked, reachable } of marksIn(schema, 'root')) {
    const name = marked[MARK];
    if (typeof name !== 'string' || name === '' || headerNameFault(`mcp-param-${name}`)) {
      return `An '${MARK}' in its schema is not a valid header name`;
    }
    const mark = `The '${MARK}' ${quote(name)}`;
    if (!reachable) return `${mark} must be on a property that is reached through 'properties' alone`;
    if (![marked.type ?? []].flat().every((type) => MIRRORED_TYPES.includes(type))) {
      return `${mark} must be on a string, an integer or a boolean`;
    }
    if (seen.has(name.toLowerCase())) return `${mark} is used more than once`;
    seen.add(name.toLowerCase());
  }
  return undefined;
}

type Place = 'root' | 'property' | 'elsewhere';

function* marksIn(schema: Json | undefined, place: Place): Generator<{ marked: JsonObject; reachable: boolean }> {
  if (Array.isArray(schema)) for (const each of schema) yield* marksIn(each, 'elsewhere');
  if (!isJsonObject(schema)) return;
  if (schema[MARK] !== undefined) yield { marked: schema, reachable: place === 'property' };
  for (const [keyword, value] of Object.entries(schema)) {
    if (keyword === 'properties' && isJsonObject(value)) {
      for (const each of Object.values(value)) yield* marksIn(each, place === 'elsewhere' ? place : 'property');
    } else if (!DATA_KEYWORDS.includes(keyword)) {
      yield* marksIn(value, 'elsewhere');
    }
  }
}
