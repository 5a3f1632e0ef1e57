/**
 * An `inputSchema` in the few keywords that OpenAI, Anthropic, Gemini and Bedrock all take. Gemini's are the fewest: it
 * refuses any that it doesn't know. What they can't say is told in descriptions, and calls are held to the original.
 */
import { isJsonObject, type Json, type JsonObject, stringifyJson } from '../../core/json';
import { loosen } from '../loosen';
import { isStandardPattern } from '../pattern';
import { listOf, membersOf, without } from '../subschemas';
import { withoutRulesBesideRef } from '../unenforced';
import { withNumericBounds } from '../validate/prepare';
import { portableNames } from './argument-names';
import { Flattener, type Shape } from './flatten';

const HEADER_MARK = 'x-mcp-header';
const NUMERIC = { kept: ['minimum', 'maximum'], told: ['exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'] };
const KEYWORDS: Record<string, { kept: string[]; told: string[] }> = {
  string: { kept: ['minLength', 'maxLength'], told: ['contentEncoding', 'contentMediaType'] },
  integer: NUMERIC,
  number: NUMERIC,
  array: { kept: ['minItems', 'maxItems'], told: ['uniqueItems', 'prefixItems', 'contains'] },
  object: {
    kept: [],
    told: ['minProperties', 'maxProperties', 'propertyNames', 'patternProperties', 'dependentRequired', 'dependencies'],
  },
};
const ALWAYS_TOLD = ['default', 'deprecated', 'not', 'if', 'then', 'else'];
const MAX_TOLD_LENGTH = 400;
/** What Python's `re` or RE2 lacks: properties, named groups, look-around and back-references. */
const UNSHARED_SYNTAX = /\\[pPkuc\d]|\(\?[^:]|\[\^?\]/;
/** Gemini wants a type everywhere. */
const ANY_VALUE = [
  { type: 'string' },
  { type: 'number' },
  { type: 'boolean' },
  { type: 'object', properties: {} },
  { type: 'array', items: { type: 'string' } },
];
/** Tried in turn, since references that are written out can multiply a schema's size at each level. */
const DEPTHS = [10, 6, 4, 3, 2, 1];
const LEAST_STEPS = 1_000;

class TooLarge extends Error {}

export interface PortableSchema {
  readonly schema: JsonObject;
  /** The name in the original of each argument that is listed under another. */
  readonly originalNames: ReadonlyMap<string, string>;
}

/** @param keepsHeaderMarks For a client that must mirror the marked arguments in headers. */
export function portableSchema(published: JsonObject, keepsHeaderMarks = false): PortableSchema {
  const written = writeWithinBounds(loosen(published, withoutRulesBesideRef(published)), keepsHeaderMarks);
  const properties = membersOf(written.properties);
  const renamed = portableNames(Object.keys(properties));
  const entries = Object.entries(properties).map(([name, rule]) =>
    renamed.has(name) ? [renamed.get(name), without(membersOf(rule), HEADER_MARK)] : [name, rule],
  );
  const required = written.required && listOf(written.required).map((name) => renamed.get(String(name)) ?? name);
  return {
    schema: { ...written, properties: Object.fromEntries(entries), ...(required && { required }) },
    originalNames: new Map([...renamed].map(([name, portable]) => [portable, name])),
  };
}

const namesBySchema = new WeakMap<JsonObject, PortableSchema['originalNames']>();

export function originalNamesOf(published: JsonObject): PortableSchema['originalNames'] {
  const names = namesBySchema.get(published) ?? portableSchema(published).originalNames;
  namesBySchema.set(published, names);
  return names;
}

function writeWithinBounds(root: JsonObject, keepsHeaderMarks: boolean): JsonObject {
  // A schema without references takes far fewer steps than this.
  const steps = LEAST_STEPS + stringifyJson(root).length / 4;
  for (const depth of DEPTHS) {
    let left = steps;
    const flattener = new Flattener(root, (spent) => {
      left -= spent;
      if (left < 0) throw new TooLarge();
    });
    try {
      return new Writer(flattener, depth, keepsHeaderMarks).write({ ...root, type: 'object' }, []);
    } catch (error) {
      if (!(error instanceof TooLarge || error instanceof RangeError)) throw error;
    }
  }
  return { type: 'object', description: 'Its arguments are too intricate to list.' };
}

class Writer {
  constructor(
    private readonly flattener: Flattener,
    private readonly maxDepth: number,
    private readonly keepsHeaderMarks: boolean,
  ) {}

  /** @param path The schemas of the values that hold this one. */
  write(schema: Json | undefined, path: readonly (Json | undefined)[]): JsonObject {
    const all = this.flattener.shapesOf(schema);
    const shapes = all.filter((shape) => shape.schema.type !== 'null');
    const notes = shapes.length < all.length && path.length > 0 ? ['May be null.'] : [];
    const isCut = path.length >= this.maxDepth || (isJsonObject(schema) && path.includes(schema));
    const forms = shapes.flatMap((shape): JsonObject[] => {
      const noted = { ...shape, notes: [...shape.notes, ...notes] };
      if (shape.schema.type !== undefined) return [this.writeShape(noted, isCut ? undefined : [...path, schema])];
      return ANY_VALUE.map((form, at) => (at === 0 ? { ...form, ...described(noted) } : form));
    });
    if (forms.length === 0) {
      return {
        type: path.length > 0 ? 'string' : 'object',
        description: all.length > 0 ? 'Only null.' : 'Not allowed.',
      };
    }
    // Vertex AI allows nothing beside `anyOf`, so the first form has the description.
    const isRepeated = (form: JsonObject, at: number): boolean => at > 0 && form.description === forms[0]?.description;
    const anyOf = forms.map((form, at) => (isRepeated(form, at) ? without(form, 'description') : form));
    const mark = this.keepsHeaderMarks && membersOf(schema)[HEADER_MARK];
    if (mark && path.length > 0) return { ...forms[0], [HEADER_MARK]: mark };
    return forms.length === 1 ? (forms[0] as JsonObject) : { anyOf };
  }

  /** @param path Undefined if what the value holds is to be left out. */
  private writeShape(shape: Shape, path: readonly (Json | undefined)[] | undefined): JsonObject {
    const schema = withNumericBounds(shape.schema);
    const { type, enum: values, pattern, format } = schema;
    const { kept = [], told = [] } = KEYWORDS[String(type)] ?? {};
    const written: JsonObject = { type };
    const notes = [...shape.notes];
    const tell = (keyword: string, value = schema[keyword]): void => {
      const text = value === undefined ? '' : stringifyJson(value);
      if (text && text.length <= MAX_TOLD_LENGTH) notes.push(`${keyword}: ${text}.`);
    };
    // Past 2^53 a bound is no rule that a model needs, and may not fit the field that an API reads it into.
    for (const keyword of kept) if (Math.abs(Number(schema[keyword])) < 2 ** 53) written[keyword] = schema[keyword];

    if (Array.isArray(values)) {
      const listed = type === 'string' ? [...new Set(values)].filter((value) => value !== '') : [];
      if (listed.length === 0) notes.push(`One of: ${values.map((value) => stringifyJson(value)).join(', ')}.`);
      else written.enum = listed;
      if (listed.length > 0 && values.includes('')) notes.push('May be empty.');
    }
    if (type === 'string' && typeof pattern === 'string') {
      if (isStandardPattern(pattern) && !UNSHARED_SYNTAX.test(pattern)) written.pattern = pattern;
      else tell('pattern');
    }
    if (type === 'string' && format === 'date-time') written.format = format;
    else tell('format');
    if (type === 'array') written.items = path ? this.write(itemsOf(schema), path) : { anyOf: ANY_VALUE };
    if (type === 'object') Object.assign(written, path ? this.writeMembers(schema, path) : { properties: {} });
    if (type === 'object' && !path) notes.push('Its fields are not listed here.');
    if (type === 'object' && schema.additionalProperties) tell('additionalProperties');
    for (const keyword of [...told, ...ALWAYS_TOLD]) tell(keyword);
    return { ...written, ...described({ schema, notes }) };
  }

  private writeMembers(schema: JsonObject, path: readonly (Json | undefined)[]): JsonObject {
    const rules = membersOf(schema.properties);
    const required = [...new Set(listOf(schema.required).map(String))];
    // Gemini refuses a required name that isn't among the properties.
    const names = new Set([...Object.keys(rules).filter((name) => rules[name] !== false), ...required]);
    const ruleOf = (name: string): Json | undefined => (Object.hasOwn(rules, name) ? rules[name] : true);
    const properties = Object.fromEntries([...names].map((name) => [name, this.write(ruleOf(name), path)]));
    return required.length > 0 ? { properties, required } : { properties };
  }
}

function itemsOf({ prefixItems, items }: JsonObject): Json | undefined {
  return prefixItems || Array.isArray(items) ? { anyOf: [prefixItems ?? [], items ?? []].flat() } : items;
}

function described({ schema: { title, description = title }, notes }: Shape): JsonObject {
  const text = [description ?? [], [...new Set(notes)].join(' ') || []].flat().join('\n');
  return text ? { description: text } : {};
}
