/** JSON Schema's keywords, by what they hold. Any other keyword is left out of a tool's schema. */
import { isJsonObject, type Json, type JsonObject } from '../../core/json';

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

const ONE = words(`items contains additionalProperties propertyNames unevaluatedItems unevaluatedProperties
  not if then else contentSchema`);
const LIST = words('allOf anyOf oneOf prefixItems');
const BY_NAME = words('properties patternProperties dependentSchemas');
const PLAIN = words(`$ref type enum const format pattern minLength maxLength multipleOf minimum maximum
  exclusiveMinimum exclusiveMaximum minItems maxItems uniqueItems minContains maxContains minProperties maxProperties
  required dependentRequired contentEncoding contentMediaType title description default deprecated examples`);

/** The keywords whose schemas judge the same value as their parent does. */
export const IN_PLACE = words('allOf anyOf oneOf not if then else dependentSchemas');

/** A copy with the known keywords only, in their order, and each direct subschema passed through `change`. */
export function mapSubschemas(schema: JsonObject, change: (subschema: Json, keyword: string) => Json): JsonObject {
  const copy: JsonObject = {};
  for (const [keyword, value] of Object.entries(schema)) {
    if (value === undefined || (value === null && keyword !== 'const' && keyword !== 'default')) continue;
    if (PLAIN.has(keyword)) {
      copy[keyword] = value;
    } else if (ONE.has(keyword)) {
      copy[keyword] = change(value, keyword);
    } else if (LIST.has(keyword) && Array.isArray(value) && value.length > 0) {
      copy[keyword] = value.map((each) => change(each, keyword));
    } else if (BY_NAME.has(keyword) && isJsonObject(value)) {
      const entries = Object.entries(value).map(([name, each]) => [name, change(each as Json, keyword)]);
      copy[keyword] = Object.fromEntries(entries);
    }
  }
  return copy;
}
