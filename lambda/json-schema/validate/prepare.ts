/** Turns a published schema into one that Ajv reads as its author meant it. What clients are shown is untouched. */
import { ExactNumber, isJsonObject, type Json, type JsonObject } from '../../core/json';
import { without } from '../subschemas';
import { enforceable } from '../unenforced';

export interface PreparedSchema {
  readonly schema: JsonObject;
  /** Draft-07 or a neighbour, where `items` may be a tuple; otherwise 2020-12. */
  readonly legacy: boolean;
  /** Whether validation can take far longer than the input is long. */
  readonly mayRunAway: boolean;
  /** Whether compiling it all can take a noticeable time. */
  readonly isLarge: boolean;
  /** The root among them. */
  readonly subschemas: readonly JsonObject[];
}

const words = (text: string): Set<string> => new Set(text.split(' '));

const BY_NAME = words('properties patternProperties $defs definitions dependentSchemas dependentRequired dependencies');
const EXACT = words('const enum minimum maximum exclusiveMinimum exclusiveMaximum multipleOf');
/** Annotations, which real schemas often misspell, and Ajv's switch to a validator that returns a promise. */
const IGNORED = words('$schema $async default example examples');
const RUNAWAY = words(
  'pattern patternProperties $ref $dynamicRef $recursiveRef allOf anyOf oneOf not if dependencies dependentSchemas multipleOf',
);
const DRAFT_04_BOUNDS = { exclusiveMinimum: 'minimum', exclusiveMaximum: 'maximum' };
/** Each takes about 0.2 ms to compile. */
const FEW_NODES = 200;

export function prepareSchema(published: JsonObject): PreparedSchema {
  const dialect = String(published.$schema);
  let legacy = /draft-0\d|2019-09/.test(dialect);
  let mayRunAway = false;
  let nodes = 0;
  const subschemas: JsonObject[] = [];

  function prepare(node: Json | undefined): Json | undefined {
    if (typeof node === 'object' || node === false) nodes++;
    if (node instanceof ExactNumber) return Math.min(Number(node.digits), Number.MAX_VALUE);
    if (Array.isArray(node)) return node.map(prepare) as Json[];
    if (!isJsonObject(node)) return node;

    legacy ||= Array.isArray(node.items) && !dialect.includes('2020-12');
    const keywords = Object.entries(node).filter(([name]) => !IGNORED.has(name));
    mayRunAway ||= keywords.some(([name]) => RUNAWAY.has(name));
    const prepared = Object.fromEntries(keywords.map(([name, value]) => [name, prepareKeyword(name, value)]));
    const subschema = coverProto(modernize(prepared));
    subschemas.push(subschema);
    return subschema;
  }

  function prepareKeyword(name: string, value: Json | undefined): Json | undefined {
    if (EXACT.has(name)) return value;
    if (!BY_NAME.has(name) || !isJsonObject(value)) return prepare(value);
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, prepare(each)]));
  }

  const schema = prepare(enforceable(published)) as JsonObject;
  return { schema, legacy, mayRunAway, isLarge: nodes > FEW_NODES, subschemas };
}

/** Spellings from draft-04 and OpenAPI 3.0. Ajv itself takes `nullable: true` beside a `type`. */
function modernize(schema: JsonObject): JsonObject {
  if (!isJsonObject(schema.nullable) && !(schema.nullable === true && schema.type)) delete schema.nullable;
  if (Array.isArray(schema.required)) schema.required = [...new Set(schema.required)];
  return withNumericBounds(schema);
}

/** `schema` itself, unless it has draft-04's `exclusiveMinimum: true` or the like. */
export function withNumericBounds(schema: JsonObject): JsonObject {
  let modern = schema;
  for (const [exclusive, inclusive] of Object.entries(DRAFT_04_BOUNDS)) {
    if (typeof schema[exclusive] !== 'boolean') continue;
    modern = without(modern, exclusive);
    if (schema[exclusive] && schema[inclusive] !== undefined) modern[exclusive] = schema[inclusive];
  }
  return modern;
}

/** Ajv passes over a property named `__proto__`, but not over a pattern that matches it. */
function coverProto(schema: JsonObject): JsonObject {
  const rule = schema.properties && Object.getOwnPropertyDescriptor(schema.properties, '__proto__')?.value;
  if (rule === undefined || !isJsonObject(schema.properties)) return schema;
  return { ...schema, patternProperties: { ...(schema.patternProperties as JsonObject), '^__proto__$': rule } };
}
