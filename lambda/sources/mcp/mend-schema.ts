/** Makes valid JSON Schema of what servers write. A valid schema is given back as it is. */
import { hasCode } from '../../core/errors';
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { quote } from '../../core/names';
import { checkSchema } from '../../json-schema/check';

export type Warn = (reason: string) => void;

const MAPS = /^(properties|patternProperties|\$defs|definitions|dependentSchemas)$/;
const LISTS = /^(allOf|anyOf|oneOf|prefixItems)$/;
const SINGLES =
  /^(items|additional(Items|Properties)|unevaluated(Items|Properties)|propertyNames|contains|not|if|then|else)$/;
/** Null is a value here. Anywhere else it stands for a keyword that is unset. */
const TAKES_NULL = /^(const|default|example|x-.*)$/;
/** Each costs a check of its own. */
const MAX_JUDGED_PROPERTIES = 100;

export function mendOutputSchema(given: Json | undefined, warn: Warn): JsonObject | undefined {
  const [schema, fault] = isJsonObject(given)
    ? respelled(given, 'outputSchema')
    : [undefined, 'outputSchema is no object'];
  if (fault) warn(`it is imported without an outputSchema: ${fault}`);
  return fault ? undefined : schema;
}

/** Arguments that the schema doesn't describe validly are left for the upstream to judge. */
export function mendInputSchema(given: Json | undefined, warn: Warn): JsonObject {
  const [schema, fault] = respelled(describingObject(given), 'inputSchema');
  if (!fault) return schema;

  const properties = isJsonObject(schema.properties) ? Object.entries(schema.properties) : [];
  const { $schema, $defs, definitions } = schema;
  const isJudged = properties.length <= MAX_JUDGED_PROPERTIES;
  const required = Array.isArray(schema.required) ? schema.required.filter((name) => typeof name === 'string') : [];
  const bare = { type: 'object', required: required.length > 0 ? [...new Set(required)] : undefined };
  // The less is kept around the properties, the fewer places the fault can be in.
  for (const around of [schema, { ...bare, $schema, $defs, definitions }, bare]) {
    if (faultIn({ ...around, properties: {} })) continue;
    const faulty = properties.filter(
      ([name, each]) => !isJudged || faultIn({ ...around, properties: { [name]: each } }),
    );
    const unchecked = faulty.map(([name, each]) => [name, described(each)]);
    const mended = { ...around, properties: Object.fromEntries([...properties, ...unchecked]) };
    if (faultIn(mended)) continue;
    const what = around === schema ? faulty.map(([name]) => quote(name)).join(', ') : '';
    warn(`only the server checks ${what || 'some of its arguments'}: ${fault}`);
    return mended;
  }
  return schema;
}

function describingObject(given: Json | undefined): JsonObject {
  if (!isJsonObject(given)) return { type: 'object' };
  if (given.type === undefined) return { type: 'object', ...given };
  return given.type === 'object' ? given : { ...given, type: 'object' };
}

function described(schema: Json | undefined): JsonObject {
  return isJsonObject(schema) && typeof schema.description === 'string' ? { description: schema.description } : {};
}

function respelled(given: JsonObject, field: string): [schema: JsonObject, fault?: string] {
  if (!faultIn(given)) return [given];
  const schema = respell(given) as JsonObject;
  return [schema, faultIn(schema, field)];
}

/** PHP writes an empty map as `[]`, Go and others an unset keyword as null, and draft 3 `required` on the property. */
function respell(schema: Json | undefined): Json | undefined {
  if (Array.isArray(schema)) return schema.length === 0 ? {} : (schema.map(respell) as Json[]);
  if (!isJsonObject(schema)) return schema;
  const entries = Object.entries(schema).flatMap(([keyword, value]): [string, Json | undefined][] => {
    if ((value === null && !TAKES_NULL.test(keyword)) || (keyword === 'required' && !Array.isArray(value))) return [];
    if (MAPS.test(keyword) && isJsonObject(value)) {
      return [[keyword, Object.fromEntries(Object.entries(value).map(([name, each]) => [name, respell(each ?? {})]))]];
    }
    if (LISTS.test(keyword) && Array.isArray(value)) return value.length > 0 ? [[keyword, respell(value)]] : [];
    return [[keyword, MAPS.test(keyword) || SINGLES.test(keyword) ? respell(value) : value]];
  });
  const mended: JsonObject = Object.fromEntries(entries);
  const marked = Object.entries(isJsonObject(schema.properties) ? schema.properties : {})
    .filter(([, each]) => isJsonObject(each) && each.required === true)
    .map(([name]) => name);
  if (marked.length === 0) return mended;
  return { ...mended, required: [...new Set([...(Array.isArray(mended.required) ? mended.required : []), ...marked])] };
}

function faultIn(schema: JsonObject, field = 'inputSchema'): string | undefined {
  try {
    checkSchema(schema, field, { anyPattern: true });
    return undefined;
  } catch (error) {
    if (!hasCode(error, 'invalid_request')) throw error;
    return (error as Error).message;
  }
}
