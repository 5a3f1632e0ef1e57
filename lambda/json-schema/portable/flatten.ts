/** Makes plain shapes of references, `allOf` and unions, one level at a time. What a shape can't say goes in its notes. */
import { isJsonObject, type Json, type JsonObject, stringifyJson } from '../../core/json';
import { resolveLocalRef } from '../local-ref';
import { listOf, membersOf, without } from '../subschemas';
import { canonical } from '../validate/exact-keywords';

/** A schema of one type, or of any, with no `$ref`, `allOf`, `anyOf`, `oneOf` or `const` at its top. */
export interface Shape {
  readonly schema: JsonObject;
  readonly notes: readonly string[];
}

const COMBINING = ['$ref', 'allOf', 'anyOf', 'oneOf', 'const', 'nullable'];
const SHOWN_FORMS = 20;
const IMPLIED_TYPES: readonly [RegExp, string][] = [
  [/^(properties|required|additionalProperties|patternProperties)$/, 'object'],
  [/^(items|prefixItems)$/, 'array'],
  [/^(pattern|m(in|ax)Length)$/, 'string'],
  [/^m(in|ax)imum$/, 'number'],
];

export class Flattener {
  /** @param spend Is called for each schema that is read, and throws to stop a schema that grows without end. */
  constructor(
    private readonly root: JsonObject,
    private readonly spend: (steps: number) => void,
  ) {}

  /** At most one for each type. None if nothing is valid. */
  shapesOf(schema: Json | undefined, within: readonly Json[] = []): Shape[] {
    const { enum: values, description = '' } = membersOf(schema);
    this.spend(1 + listOf(values).length / 20 + String(description).length / 200);
    if (schema === false) return [];
    if (!isJsonObject(schema) || within.includes(schema)) return [{ schema: {}, notes: [] }];
    const inner = (part: Json | undefined): Shape[] => this.shapesOf(part, [...within, schema]);
    const required = [resolveLocalRef(schema.$ref, this.root) ?? [], listOf(schema.allOf)].flat().map(inner);
    const own = required.reduce(both, ownShapes(schema));
    const unions = [schema.anyOf, schema.oneOf].filter((each) => Array.isArray(each));
    const shapes = unions.reduce((all, branches) => {
      const count = branches === schema.oneOf ? 'exactly' : 'at least';
      return both(all, either(branches.flatMap(inner), count));
    }, own);
    const addsNull = schema.nullable === true && !shapes.some((shape) => shape.schema.type === 'null');
    return addsNull ? [...shapes, { schema: { type: 'null' }, notes: [] }] : shapes;
  }
}

function ownShapes(schema: JsonObject): Shape[] {
  const rest = without(schema, ...COMBINING);
  const values = schema.const === undefined ? schema.enum : [schema.const];
  const declared = [schema.type ?? []].flat();
  if (!Array.isArray(values)) {
    const implied = IMPLIED_TYPES.find(([keywords]) => Object.keys(rest).some((each) => keywords.test(each)))?.[1];
    return (declared.length > 0 ? declared : [implied]).map((type) => ({ schema: { ...rest, type }, notes: [] }));
  }
  return (declared.length > 0 ? declared : [...new Set(values.map(typeOf))])
    .map((type) => ({ ...rest, type, enum: values.filter((value) => commonType(typeOf(value), type)) }))
    .filter((each) => each.enum.length > 0)
    .map((each) => ({ schema: each, notes: [] }));
}

function typeOf(value: Json): string {
  if (value === null || Array.isArray(value)) return value ? 'array' : 'null';
  if (isJsonObject(value)) return 'object';
  if (typeof value === 'string' || typeof value === 'boolean') return typeof value;
  return /^-?\d+$/.test(String(value)) ? 'integer' : 'number';
}

/** False if no value has both. */
function commonType(a: Json | undefined, b: Json | undefined): Json | undefined {
  if (a === undefined || b === undefined || a === b) return a ?? b;
  return [a, b].includes('integer') && [a, b].includes('number') ? 'integer' : false;
}

/** The first one's words win, since they are nearer to the argument. */
function both(first: Shape[], second: Shape[]): Shape[] {
  return first.flatMap(({ schema: a, notes }) =>
    second.flatMap(({ schema: b, notes: more }) => {
      const type = commonType(a.type, b.type);
      if (type === false) return [];
      const schema: JsonObject = { ...b, ...a, type, properties: joinedProperties([a, b], 'allOf') };
      schema.required = [...new Set([...listOf(a.required), ...listOf(b.required)])];
      if (a.items !== undefined && b.items !== undefined && ![a.items, b.items].some(Array.isArray)) {
        schema.items = { allOf: [a.items, b.items] };
      }
      if (Array.isArray(a.enum) && Array.isArray(b.enum)) {
        const allowed = new Set(b.enum.map(canonical));
        schema.enum = a.enum.filter((value) => allowed.has(canonical(value)));
      }
      return [{ schema, notes: [...notes, ...more] }];
    }),
  );
}

function either(shapes: readonly Shape[], count: string): Shape[] {
  const types = new Set(shapes.map(({ schema }) => schema.type));
  if (types.has(undefined)) return [{ schema: {}, notes: [] }];
  return [...types].map((type) => {
    const alike = shapes.filter(({ schema }) => schema.type === type);
    return alike.length === 1 ? (alike[0] as Shape) : widest(alike, count);
  });
}

/** One shape that takes whatever any of them does. They have one type. */
function widest(shapes: readonly Shape[], count: string): Shape {
  const all = shapes.map(({ schema }) => schema);
  const first = all[0] as JsonObject;
  const isShared = ([keyword, value]: [string, Json | undefined]): boolean =>
    all.every((each) => canonical(each[keyword]) === canonical(value));
  const schema: JsonObject = Object.fromEntries(Object.entries(first).filter(isShared));
  if (all.every((each) => each.enum)) schema.enum = all.flatMap((each) => listOf(each.enum));
  if (all.every(({ items }) => isJsonObject(items))) schema.items = { anyOf: all.map(({ items }) => items as Json) };
  if (first.type !== 'object') return { schema, notes: formsNote(all.flatMap(describeConstant), 'Values: ') };

  schema.properties = joinedProperties(all, 'anyOf');
  schema.required = listOf(first.required).filter((name) => all.every((each) => listOf(each.required).includes(name)));
  const notes = shapes.flatMap((shape) => shape.notes);
  return { schema, notes: [...formsNote(all.map(describeForm), `Give ${count} one of these: `), ...notes] };
}

function joinedProperties(schemas: readonly JsonObject[], keyword: 'allOf' | 'anyOf'): JsonObject {
  const rules = new Map<string, Json[]>();
  for (const [name, rule = true] of schemas.flatMap(({ properties }) => Object.entries(membersOf(properties)))) {
    if (!rules.get(name)?.push(rule)) rules.set(name, [rule]);
  }
  return Object.fromEntries([...rules].map(([name, all]) => [name, all.length === 1 ? all[0] : { [keyword]: all }]));
}

function formsNote(forms: readonly string[], lead: string): string[] {
  const unique = [...new Set(forms)];
  const more = unique.length > SHOWN_FORMS ? '; and more' : '';
  return unique.length === 0 ? [] : [`${lead}${unique.slice(0, SHOWN_FORMS).join('; ')}${more}.`];
}

function describeConstant({ enum: values, title, description = title }: JsonObject): string[] {
  return Array.isArray(values) && description ? [`${values.map((each) => stringifyJson(each))} (${description})`] : [];
}

function describeForm({ properties, required }: JsonObject): string {
  const rules = membersOf(properties);
  const names = new Set([...listOf(required).map(String), ...Object.keys(rules)]);
  const parts = [...names].map((name) => {
    const { const: constant, enum: values } = membersOf(rules[name]);
    const only = constant ?? (listOf(values).length === 1 ? listOf(values)[0] : undefined);
    const optional = listOf(required).includes(name) ? '' : '?';
    return `${name}${optional}${only === undefined ? '' : ` = ${stringifyJson(only)}`}`;
  });
  return `{${parts.join(', ')}}`;
}
