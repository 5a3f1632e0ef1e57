/** Where a schema holds other schemas, in any draft. */
import { isJsonObject, type Json, type JsonObject } from '../core/json';
import { resolveLocalRef } from './local-ref';

const BY_NAME = /^(properties|patternProperties|\$defs|definitions|dependentSchemas|dependencies)$/;
const IN_PLACE =
  /^((all|any|one)Of|not|if|then|else|items|prefixItems|contains|propertyNames|(additional|unevaluated)(Items|Properties))$/;

/** A copy of `schema`, with each schema that it holds directly replaced. */
export function mapSubschemas(schema: JsonObject, replace: (subschema: JsonObject) => JsonObject): JsonObject {
  const map = (value: Json | undefined): Json | undefined => {
    if (Array.isArray(value)) return value.map(map) as Json[];
    return isJsonObject(value) ? replace(value) : value;
  };
  const entries = Object.entries(schema).map(([keyword, value]) => {
    if (!BY_NAME.test(keyword) || !isJsonObject(value)) return [keyword, IN_PLACE.test(keyword) ? map(value) : value];
    return [keyword, Object.fromEntries(Object.entries(value).map(([name, each]) => [name, map(each)]))];
  });
  return Object.fromEntries(entries);
}

/** Those that it holds directly, and the one that it refers to. */
export function partsOf(schema: JsonObject, root: JsonObject): JsonObject[] {
  const named = Object.entries(schema).flatMap(([keyword, value]) => {
    if (BY_NAME.test(keyword) && isJsonObject(value)) return Object.values(value);
    return IN_PLACE.test(keyword) ? value : [];
  });
  return [...named, resolveLocalRef(schema.$ref, root)].filter(isJsonObject);
}

/** The root among them. */
export function allSubschemas(root: JsonObject): JsonObject[] {
  const found = new Set([root]);
  for (const schema of found) for (const part of partsOf(schema, root)) found.add(part);
  return [...found];
}

export function membersOf(value: Json | undefined): JsonObject {
  return isJsonObject(value) ? value : {};
}

export function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

/** `schema` itself if it has none of them. */
export function without(schema: JsonObject, ...keywords: string[]): JsonObject {
  if (!keywords.some((keyword) => Object.hasOwn(schema, keyword))) return schema;
  return Object.fromEntries(Object.entries(schema).filter(([keyword]) => !keywords.includes(keyword)));
}
