/** A request leaves out `readOnly` properties, so the rules about them go too, without refusing what was valid. */
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { listAt, type OpenApiDocument, objectAt } from './document';
import { Shape } from './shape';

const ALTERNATIVES = ['allOf', 'oneOf', 'anyOf'];

/**
 * Changes `schema`, a copy of `node`. Returns the read-only properties of the value that it judges.
 * @param inherited Those that the schemas around it declare.
 */
export function dropReadOnly(
  document: OpenApiDocument,
  node: JsonObject,
  schema: JsonObject,
  inherited: ReadonlySet<string>,
): ReadonlySet<string> {
  if (typeof schema.$ref === 'string' && inherited.size > 0) {
    // The shared definition doesn't know what is read-only here.
    const target = new Shape(document, { $ref: schema.$ref }, ALTERNATIVES);
    const own = target.readOnly();
    if ([...target.required()].some((name) => inherited.has(name) && !own.has(name))) writeInPlace(document, schema);
  }
  if (!schema.properties && !schema.required && !schema.allOf && !schema.dependentRequired) return inherited;

  document.spend(inherited.size);
  const names = new Set([...inherited, ...new Shape(document, node).readOnly(), ...inEveryVariant(document, schema)]);
  const writable = (list: Json | undefined): Json[] => listAt(list).filter((name) => !names.has(name as string));
  const required = writable(schema.required);
  schema.required = required.length > 0 ? required : undefined;
  if (isJsonObject(schema.properties)) {
    schema.properties = Object.fromEntries(Object.entries(schema.properties).filter(([name]) => !names.has(name)));
  }
  if (isJsonObject(schema.dependentRequired)) {
    const rules = Object.entries(schema.dependentRequired).map(([name, needs]) => [name, writable(needs)]);
    schema.dependentRequired = Object.fromEntries(rules);
  }
  return names;
}

/** Variants that differed in a read-only property may overlap without it, so any one of them will do. */
export function allowOverlap(document: OpenApiDocument, schema: JsonObject, readOnly: ReadonlySet<string>): void {
  if (!schema.oneOf) return;
  const variants = new Shape(document, { oneOf: schema.oneOf }, ALTERNATIVES);
  const named = [...variants.required(), ...variants.properties().keys()];
  if (variants.readOnly().size === 0 && !named.some((name) => readOnly.has(name))) return;
  if (schema.anyOf) schema.allOf = [...listAt(schema.allOf), { anyOf: schema.oneOf }];
  else schema.anyOf = schema.oneOf;
  schema.oneOf = undefined;
}

/** A condition keeps its read-only properties, which its shared definition has lost. */
export function keepReadOnly(document: OpenApiDocument, schema: JsonObject): void {
  if (typeof schema.$ref !== 'string') return;
  if (new Shape(document, { $ref: schema.$ref }, ALTERNATIVES).readOnly().size > 0) writeInPlace(document, schema);
}

function writeInPlace(document: OpenApiDocument, schema: JsonObject): void {
  schema.allOf = [objectAt(document.resolve(schema.$ref as string)), ...listAt(schema.allOf)];
  schema.$ref = undefined;
}

function inEveryVariant(document: OpenApiDocument, schema: JsonObject): string[] {
  if (!schema.required) return [];
  const [first = [], ...rest] = listAt(schema.oneOf ?? schema.anyOf).map((each) =>
    new Shape(document, each).readOnly(),
  );
  return [...first].filter((name) => rest.every((names) => names.has(name)));
}
