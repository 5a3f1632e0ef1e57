/**
 * The keywords that look at a number's value, redone so that every digit counts. Ajv sees a stand-in for each exact
 * number, which has the right type; these keywords look up what it stands for.
 */
import type { AnySchemaObject, FuncKeywordDefinition } from 'ajv';
import { ExactNumber, isJsonObject, type Json, stringifyJson } from '../../core/json';
import { canonicalNumber, compare, isInteger, isMultiple, type Numeric } from './decimal';

const originals = new WeakMap<object, Json>();
const SHOWN_CHOICES = 30;

/** `value` itself if it holds no exact number. `onValue` is called for each value in it. */
export function withStandIns(value: Json | undefined, onValue: () => void): unknown {
  onValue();
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof ExactNumber) return isInteger(value) ? 0 : 0.5;

  const members = value as Record<string | number, Json>;
  let copy: Record<string | number, unknown> | undefined;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const standIn = withStandIns(members[key], onValue);
    if (standIn === members[key]) continue;
    copy ??= (Array.isArray(value) ? [...value] : { ...value }) as Record<string, unknown>;
    copy[key] = standIn;
  }
  if (copy) originals.set(copy, value);
  return copy ?? value;
}

/** What `data` stands for. A number is known by its place. */
export function original(data: Json, place?: { parentData: object; parentDataProperty: string | number }): Json {
  if (typeof data === 'object' && data !== null) return originals.get(data) ?? data;
  if (typeof data !== 'number' || !place) return data;
  return (originals.get(place.parentData) as Record<string, Json> | undefined)?.[place.parentDataProperty] ?? data;
}

/** The same text for values that JSON Schema calls equal. */
export function canonical(value: Json | undefined): string {
  if (typeof value === 'number' || value instanceof ExactNumber) return canonicalNumber(value);
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}

function keyword<Rule, Value extends Json>(
  name: string,
  type: FuncKeywordDefinition['type'],
  message: (rule: Rule) => string,
  testFor: (rule: Rule) => (value: Value) => boolean,
): FuncKeywordDefinition {
  return {
    keyword: name,
    type,
    errors: false,
    error: { message: ({ schema }: AnySchemaObject) => message(schema) },
    compile(rule: Rule) {
      const test = testFor(rule);
      return (data, place) => test(original(data, place) as Value);
    },
  };
}

function bound(name: string, sign: string, holds: (order: number) => boolean): FuncKeywordDefinition {
  const testFor = (limit: Numeric) => (value: Numeric) => holds(compare(value, limit));
  return keyword(name, 'number', (limit) => `must be ${sign} ${limit}`, testFor);
}

function oneOf(choices: readonly Json[]): (value: Json) => boolean {
  const allowed = new Set(choices.map(canonical));
  return (value) => allowed.has(canonical(value));
}

function listChoices(choices: readonly Json[]): string {
  const shown = choices.slice(0, SHOWN_CHOICES).map((choice) => stringifyJson(choice));
  const more = choices.length - shown.length;
  return `must be one of ${shown.join(', ')}${more > 0 ? `, or ${more} more` : ''}`;
}

export const UNIQUE_ITEMS = keyword<boolean, Json[]>(
  'uniqueItems',
  'array',
  () => 'must not have duplicate items',
  (unique) => (items) => !unique || new Set(items.map(canonical)).size === items.length,
);

export const EXACT_KEYWORDS: readonly FuncKeywordDefinition[] = [
  bound('minimum', '>=', (order) => order >= 0),
  bound('maximum', '<=', (order) => order <= 0),
  bound('exclusiveMinimum', '>', (order) => order > 0),
  bound('exclusiveMaximum', '<', (order) => order < 0),
  keyword<Numeric, Numeric>(
    'multipleOf',
    'number',
    (divisor) => `must be a multiple of ${divisor}`,
    (divisor) => (value) => isMultiple(value, divisor),
  ),
  keyword('enum', undefined, listChoices, oneOf),
  keyword<Json, Json>(
    'const',
    undefined,
    (only) => `must be ${stringifyJson(only)}`,
    (only) => oneOf([only]),
  ),
  UNIQUE_ITEMS,
];
