/** A request leaves out `readOnly` properties, so the rules about them go too, without refusing what was valid. */
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { listAt, type OpenApiDocument, objectAt, textAt } from './document';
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
  const wanted = schema.allOf ? [...wantedByHeirs(document, node)].filter(([name]) => !inherited.has(name)) : [];
  if (wanted.length > 0) schema.properties = { ...objectAt(schema.properties), ...Object.fromEntries(wanted) };
  if (isJsonObject(schema.dependentRequired)) {
    const rules = Object.entries(schema.dependentRequired).map(([name, needs]) => [name, writable(needs)]);
    schema.dependentRequired = Object.fromEntries(rules);
  }
  return names;
}

/**
 * The read-only properties of a base that a request may need after all, to be listed as optional: those that an heir
 * declares again as writable, and the required ones of an object that has no others, which is a reference.
 */
export function wantedByHeirs(document: OpenApiDocument, node: Json | undefined): Map<string, Json> {
  const shape = new Shape(document, node);
  const [readOnly, required] = [shape.readOnly(), shape.required()];
  const properties = shape.properties();
  const isReference = readOnly.size === properties.size;
  const wanted = new Map<string, Json>();
  for (const name of readOnly) {
    // A mark with no type is an heir's, wherever it stands: it closes what a base declares.
    const shapes = (properties.get(name) ?? []).map((each) => new Shape(document, each));
    if (shapes.some((each) => each.isReadOnly() && each.get('type') === undefined)) continue;
    const declared = objectAt(lastDeclared(document, node, name));
    const property = new Shape(document, declared);
    const isWritable = !property.isReadOnly() && (property.get('type') ?? property.get('enum')) !== undefined;
    const isRequiredByHeir = shape.parts.some(
      (part) => listAt(part.required).includes(name) && !Object.hasOwn(objectAt(part.properties), name),
    );
    if (!isWritable && !(isReference && isRequiredByHeir)) continue;
    const description = `${textAt(property.get('description')) ?? ''} The API may require it.`.trim();
    wanted.set(name, required.has(name) ? { ...declared, description } : declared);
  }
  return wanted;
}

/** A schema's own properties come after those of its bases, and its bases in their order. */
function lastDeclared(document: OpenApiDocument, node: Json | undefined, name: string): Json | undefined {
  const [open, seen] = [[objectAt(node)], new Set<JsonObject>()];
  for (let part = open.pop(); part; part = open.pop()) {
    document.spend();
    if (seen.has(part)) continue;
    seen.add(part);
    if (Object.hasOwn(objectAt(part.properties), name)) return objectAt(part.properties)[name];
    if (typeof part.$ref === 'string') open.push(objectAt(document.resolve(part.$ref)));
    for (const base of listAt(part.allOf)) open.push(objectAt(base));
  }
  return undefined;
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
