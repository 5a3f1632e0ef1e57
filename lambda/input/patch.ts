import { isJsonObject, type Json, type JsonObject } from '../core/json';

/** A schema or a set of fixed arguments is one value, in which null is data, so it is replaced whole. */
const MERGED_FIELDS = new Set(['config', 'annotations']);

/** A given field replaces the old one and null removes it; `config` and `annotations` are merged key by key. */
export function applyPatch(document: object, patch: JsonObject): JsonObject {
  return merge(document as JsonObject, patch, (field) => MERGED_FIELDS.has(field));
}

function merge(target: Json | undefined, patch: JsonObject, isMerged: (field: string) => boolean): JsonObject {
  const merged = new Map(isJsonObject(target) ? Object.entries(target) : []);
  for (const [field, value] of Object.entries(patch)) {
    if (value === null) merged.delete(field);
    else if (isJsonObject(value) && isMerged(field))
      merged.set(
        field,
        merge(merged.get(field), value, () => true),
      );
    else if (value !== undefined) merged.set(field, value);
  }
  return Object.fromEntries(merged);
}
