/** What a schema asks for, one level at a time. It only chooses controls: the gateway checks against the real schema. */
import { isJsonObject, type Json, type JsonObject, stringifyJson } from '../../lambda/core/json';

export type Shape = { readonly hint?: string } & (
  | { readonly kind: 'string' | 'number' | 'json'; readonly options?: readonly string[]; readonly example?: string }
  | { readonly kind: 'list'; readonly item: Json }
  | { readonly kind: 'either'; readonly branches: readonly JsonObject[] }
  | GroupShape
);

export interface GroupShape {
  readonly kind: 'group';
  readonly properties: JsonObject;
  readonly required: readonly Json[];
  /** The schema of entries that the caller names, if it invites any. */
  readonly others?: Json;
}

/** Text that an option shows as it is. */
const PLAIN = /^[^\s\p{C}]+( [^\s\p{C}]+)*$/u;
const ANYTHING = [{ type: 'string' }, { title: 'JSON' }];

export function shapeOf(given: Json | undefined, root: JsonObject): Shape {
  const schema = flatten(given, root, new Set());
  const about = [schema.description ?? schema.title].filter((text) => typeof text === 'string');
  const fallback = schema.default === undefined ? [] : [`Default: ${stringifyJson(schema.default)}`];
  return { ...outline(schema), hint: [...about, ...fallback].join(' · ') };
}

export function branchTitle(branch: JsonObject, root: JsonObject): string {
  const { title, type } = flatten(branch, root, new Set());
  return [title, type].find((text) => typeof text === 'string') ?? 'option';
}

function outline(schema: JsonObject): Shape {
  const branches = branchesOf(schema);
  const allowed =
    choicesOf(schema) ?? (branches.every(choicesOf) ? branches.flatMap((each) => choicesOf(each) ?? []) : []);
  if (allowed.length > 0) {
    const isPlain = allowed.every((each) => typeof each === 'string' && PLAIN.test(each));
    const options = [...new Set(allowed.map((each) => (isPlain ? String(each) : stringifyJson(each))))];
    return { kind: isPlain ? 'string' : 'json', options };
  }
  const { anyOf: _any, oneOf: _one, title: _title, description: _about, default: _default, ...common } = schema;
  if (branches.length > 1) return { kind: 'either', branches: branches.map((each) => ({ allOf: [common, each] })) };

  const { properties, additionalProperties, items, prefixItems } = schema;
  const [type = properties || additionalProperties ? 'object' : items && 'array'] = typesOf(schema);
  if (type === 'string') return { kind: 'string' };
  if (type === 'number' || type === 'integer') return { kind: 'number' };
  if (type === 'boolean') return { kind: 'json', options: ['true', 'false'] };
  if (type === 'array') {
    return hasKeys(items) && !prefixItems ? { kind: 'list', item: items } : { kind: 'json', example: '[ ]' };
  }
  if (type !== 'object') return type ? { kind: 'json' } : { kind: 'either', branches: ANYTHING };
  if (!hasKeys(properties) && !hasKeys(additionalProperties)) return { kind: 'json', example: '{ }' };
  const others = additionalProperties || undefined;
  return { kind: 'group', properties: objectOf(properties), required: listOf(schema.required), others };
}

/** With its references, its `allOf` and a lone branch merged in. Each reference is followed once, so a cycle ends. */
function flatten(given: Json | undefined, root: JsonObject, followed: Set<Json>): JsonObject {
  const { $ref, allOf, ...own } = objectOf(given);
  const parts = [...listOf(allOf)];
  if (typeof $ref === 'string' && !followed.has($ref)) {
    followed.add($ref);
    parts.unshift(resolve($ref, root));
  }
  const branches = branchesOf(own);
  if (branches.length === 1) parts.push(...branches);
  const rest = branches.length === 1 ? { ...own, anyOf: undefined, oneOf: undefined } : own;
  return [...parts.map((part) => flatten(part, root, followed)), rest].reduce(merge);
}

function merge(base: JsonObject, over: JsonObject): JsonObject {
  const merged = { ...base, ...Object.fromEntries(Object.entries(over).filter(([, value]) => value !== undefined)) };
  if (base.required && over.required) merged.required = [...listOf(base.required), ...listOf(over.required)];
  if (base.properties && over.properties) {
    const inherited = objectOf(base.properties);
    const narrowed = Object.entries(objectOf(over.properties)).map(([name, each = {}]) => [
      name,
      Object.hasOwn(inherited, name) ? { allOf: [inherited[name], each] } : each,
    ]);
    merged.properties = { ...inherited, ...Object.fromEntries(narrowed) };
  }
  return merged;
}

/** Only a pointer into the same schema is followed. Any other reference gets the field that takes any value. */
function resolve(reference: string, root: JsonObject): Json {
  const [start, ...steps] = reference.split('/').map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const within = (place: Json, step: string): Json => (place as JsonObject | null)?.[step] ?? null;
  return start === '#' ? steps.reduce(within, root) : null;
}

/** "This or null" is how many generators write "optional", and an empty field says that already. */
function branchesOf(schema: JsonObject): JsonObject[] {
  const given = listOf(schema.oneOf ?? schema.anyOf).map(objectOf);
  if (given.length > 0) return given.filter(({ type }) => type !== 'null');
  const types = typesOf(schema);
  return types.length > 1 ? types.map((type) => ({ type })) : [];
}

function typesOf({ type }: JsonObject): Json[] {
  return (Array.isArray(type) ? type : [type ?? 'null']).filter((each) => each !== 'null');
}

function choicesOf(schema: JsonObject): Json[] | undefined {
  if (schema.const !== undefined) return [schema.const];
  return Array.isArray(schema.enum) ? schema.enum : undefined;
}

function hasKeys(value: Json | undefined): value is JsonObject {
  return Object.keys(objectOf(value)).length > 0;
}

function objectOf(value: Json | undefined): JsonObject {
  return isJsonObject(value) ? value : {};
}

function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}
