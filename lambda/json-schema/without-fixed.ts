import { isJsonObject, type Json, type JsonObject } from '../core/json';
import { resolveLocalRef } from './local-ref';

/** Their subschemas describe the same object as the schema that holds them. */
const BRANCHING = new Set(['allOf', 'anyOf', 'oneOf', 'then', 'else']);
const MAX_REFERENCES = 20;

/** The schema that callers are shown and held to: the fixed arguments are neither listed nor required. */
export function withoutFixed(root: JsonObject, fixed: JsonObject): JsonObject {
  const isOpen = (name: unknown): boolean => !Object.hasOwn(fixed, String(name));
  let references = 0;

  function hide(schema: Json | undefined): Json | undefined {
    if (Array.isArray(schema)) return schema.map(hide) as Json[];
    if (!isJsonObject(schema)) return schema;
    const entries = Object.entries(schema).map(([keyword, value]) => {
      if (keyword === 'properties' && isJsonObject(value)) {
        return [keyword, Object.fromEntries(Object.entries(value).filter(([name]) => isOpen(name)))];
      }
      if (keyword === 'required' && Array.isArray(value)) return [keyword, value.filter(isOpen)];
      return [keyword, BRANCHING.has(keyword) ? hide(value) : value];
    });
    const hidden: JsonObject = Object.fromEntries(entries);

    // A definition may describe nested values too, so it is copied here and not edited where it stands.
    const target = resolveLocalRef(schema.$ref, root);
    if (!isJsonObject(target) || target === root || ++references > MAX_REFERENCES) return hidden;
    const { $ref: _ref, ...own } = hidden;
    const { $id: _id, $anchor: _anchor, ...copy } = hide(target) as JsonObject;
    const clashes = Object.keys(copy).some((keyword) => Object.hasOwn(own, keyword) && own[keyword] !== copy[keyword]);
    return clashes ? { ...own, allOf: [own.allOf ?? [], copy].flat() } : { ...own, ...copy };
  }
  return hide(root) as JsonObject;
}
