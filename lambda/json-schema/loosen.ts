/**
 * Takes rules out of a schema so that it refuses nothing more. Deleting one isn't enough: under `not`, `oneOf` or `if`,
 * a part that accepts more makes the whole accept less.
 */
import { isJsonObject, type Json, type JsonObject } from '../core/json';
import { resolveLocalRef } from './local-ref';
import { listOf, mapSubschemas, membersOf, partsOf, without } from './subschemas';

/** Gives back the very same object to leave it alone. */
export type Edit = (subschema: JsonObject) => JsonObject;

/** `root` itself if no edit changes anything. */
export function loosen(root: JsonObject, ...edits: Edit[]): JsonObject {
  const { edited, loosened } = applyEdits(root, edits);
  if (loosened.size === 0) return root;

  const isLoosened = (part: Json | undefined): boolean => isJsonObject(part) && loosened.has(part);
  const built = new Map<JsonObject, JsonObject>();
  function build(schema: JsonObject): JsonObject {
    const copy = built.get(schema) ?? mapSubschemas(keptOpen(edited.get(schema) ?? schema, isLoosened), build);
    built.set(schema, copy);
    return copy;
  }
  const result = build(root);

  // What a reference points to may have been moved or taken out.
  const moved = new Map<JsonObject, string>();
  for (const copy of built.values()) {
    const target = resolveLocalRef(copy.$ref, root);
    if (!isJsonObject(target) || resolveLocalRef(copy.$ref, result) === build(target)) continue;
    if (!moved.has(target)) moved.set(target, `mcpgw.${moved.size}`);
    copy.$ref = `#/$defs/${moved.get(target)}`;
  }
  const definitions = [...moved].map(([target, name]) => [name, build(target)]);
  if (moved.size > 0) result.$defs = { ...membersOf(result.$defs), ...Object.fromEntries(definitions) };
  return result;
}

/** `loosened` has each subschema that an edit changed, and all that hold one or refer to one. */
function applyEdits(
  root: JsonObject,
  edits: readonly Edit[],
): { edited: Map<JsonObject, JsonObject>; loosened: Set<JsonObject> } {
  const edited = new Map<JsonObject, JsonObject>();
  const holders = new Map<JsonObject, JsonObject[]>([[root, []]]);
  const unfollowed: JsonObject[] = [];
  for (const schema of holders.keys()) {
    const changed = edits.reduce((each, edit) => edit(each), schema);
    if (changed !== schema) edited.set(schema, changed);
    if ((schema.$ref ?? schema.$dynamicRef) && resolveLocalRef(schema.$ref, root) === undefined)
      unfollowed.push(schema);
    for (const part of partsOf(changed, root)) if (!holders.get(part)?.push(schema)) holders.set(part, [schema]);
  }
  const loosened = new Set(edited.size > 0 ? [...edited.keys(), ...unfollowed] : []);
  for (const schema of loosened) for (const holder of holders.get(schema) ?? []) loosened.add(holder);
  return { edited, loosened };
}

function keptOpen(schema: JsonObject, isLoosened: (part: Json | undefined) => boolean): JsonObject {
  let open = schema;
  if (isLoosened(schema.not)) open = without(open, 'not');
  if (isLoosened(schema.contains)) open = without(open, 'maxContains');
  if (isLoosened(schema.if)) open = without(open, 'if', 'then', 'else', 'unevaluatedProperties', 'unevaluatedItems');
  if (!listOf(schema.oneOf).some(isLoosened)) return open;
  const choice = { anyOf: schema.oneOf };
  return { ...without(open, 'oneOf'), ...(open.anyOf ? { allOf: [...listOf(open.allOf), choice] } : choice) };
}
