/** A JSON Schema as a list of alternatives of one type each, with local `$ref`s and combinators worked out. */
import { ExactNumber, isJsonObject, type Json, type JsonObject, stringifyJson } from '../../core/json';
import { resolveLocalRef } from '../local-ref';

export interface Shape {
  readonly type: string;
  /** The only values allowed, as JSON text. */
  readonly values?: readonly string[];
  /** The schemas whose other keywords all apply. */
  readonly parts: readonly JsonObject[];
}

const TYPES = ['string', 'number', 'boolean', 'null', 'array', 'object'];
const MAX_EXPANSIONS = 1_000;

/** The alternatives that satisfy all of `schemas`; undefined if there are too many, or a reference isn't a pointer. */
export function alternatives(schemas: readonly Json[], root: JsonObject): Shape[] | undefined {
  const shapes: Shape[] = [];
  const pending: { rest: readonly Json[]; parts: JsonObject[] }[] = [{ rest: schemas, parts: [] }];
  for (let expansions = 0, next = pending.pop(); next; next = pending.pop()) {
    if (++expansions > MAX_EXPANSIONS) return undefined;
    const { parts } = next;
    const [schema, ...rest] = next.rest;
    if (schema === undefined) shapes.push(...byType(parts));
    else if (isJsonObject(schema) && !parts.includes(schema)) {
      const { allOf, anyOf, oneOf, $ref } = schema;
      const referred = resolveLocalRef($ref, root);
      if (($ref && referred === undefined) || schema.$dynamicRef) return undefined;
      const also = [...rest, ...listed(allOf), ...(referred === undefined ? [] : [referred])];
      if (anyOf && oneOf) also.push({ oneOf });
      const branches = anyOf || oneOf ? listed(anyOf ?? oneOf) : [true];
      for (const branch of branches.toReversed()) pending.push({ rest: [branch, ...also], parts: [...parts, schema] });
    } else if (schema !== false) pending.push({ rest, parts });
  }
  return shapes;
}

export function keyword({ parts }: Shape, name: string): Json[] {
  return parts.map((part) => part[name]).filter((value) => value !== undefined);
}

/** The schemas that judge an object's member. */
export function property(shape: Shape, name: string): Json[] {
  const schemas = shape.parts
    .map(({ properties, additionalProperties }) =>
      isJsonObject(properties) && Object.hasOwn(properties, name) ? properties[name] : additionalProperties,
    )
    .filter((schema) => schema !== undefined);
  return schemas.length > 0 ? schemas : keyword(shape, 'unevaluatedProperties');
}

function byType(parts: readonly JsonObject[]): Shape[] {
  let types = TYPES;
  let values: Json[] | undefined;
  for (const part of parts) {
    if (part.type !== undefined) {
      const named = [part.type, ...(part.nullable ? ['null'] : [])].flat();
      const takes = (type: string): boolean => named.includes(type) || (type === 'integer' && named.includes('number'));
      types = types.map((type) => (type === 'number' && !takes(type) ? 'integer' : type)).filter(takes);
    }
    const own = part.const === undefined ? part.enum : [part.const];
    if (!Array.isArray(own)) continue;
    const texts = new Set(own.map((value) => stringifyJson(value)));
    values = (values ?? own).filter((value) => texts.has(stringifyJson(value)));
  }

  if (!values) return types.map((type) => ({ type, parts, values: ALL_VALUES[type] }));
  return [...TYPES, 'integer'].flatMap((type) => {
    const own = values.filter((value) => typeOf(value) === type).map((value) => stringifyJson(value));
    const allowed = types.includes(type) || (type === 'integer' && types.includes('number'));
    return allowed && own.length > 0 ? [{ type, parts, values: own }] : [];
  });
}

const ALL_VALUES: Readonly<Record<string, readonly string[]>> = { boolean: ['true', 'false'], null: ['null'] };

function typeOf(value: Json): string {
  if (typeof value === 'number' || value instanceof ExactNumber) {
    return Number.isInteger(Number(value)) ? 'integer' : 'number';
  }
  return value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
}

function listed(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}
