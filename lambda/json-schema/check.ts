/** The check at publish, which is stricter than the one on the call path: it applies the meta-schemas. */
import { Ajv, MissingRefError } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020';
import { GatewayError } from '../core/errors';
import { isJsonObject, type Json, type JsonObject } from '../core/json';
import { quote } from '../core/names';
import { isUnbalanced, readPattern } from './pattern';
import { patternsIn } from './unenforced';
import { compileSchema, compilesLazily } from './validate/compile';
import { UNIQUE_ITEMS } from './validate/exact-keywords';
import { foldConstants } from './validate/fold-constants';
import { type PreparedSchema, prepareSchema } from './validate/prepare';
import { readUnion } from './validate/tagged-union';
import { isTimeOut, TIME_LIMIT_MS, within } from './validate/time-limit';

const KNOWN_DIALECT = /^https?:\/\/(json-schema\.org|spec\.openapis\.org)\//;
/** Keywords that may be well formed and still not compile: ids, anchors and dynamic references. */
const NEEDS_COMPILING = /^\$(?!ref$|defs$|comment$)/;
/** Keywords that Ajv applies and draft-07's meta-schema doesn't know. */
const AFTER_DRAFT_07 = /^(\$defs|dependent(Required|Schemas)|unevaluated(Items|Properties)|m(in|ax)Contains)$/;
const PLAIN_REFERENCE = /^#\/(\$defs|definitions)\/([\w.-]+)$/;
/** Ajv recurses along a chain of references, and a longer one might overflow the stack. */
const MAX_PLAIN_REFERENCES = 50;
/** A value that reaches one of these has every entry compiled. */
const WHOLE_LISTS = /^(allOf|(prefixI|i)tems|patternProperties|dependent(Schemas|Required)|dependencies)$/;
const MAX_ENTRIES = 1_000;
const TOO_LARGE = 'it is too large to compile within a second, or its references go round in a circle';

// These only ever validate against their own meta-schemas, so they hold no toolkit's `$id`.
const draft07 = new Ajv({ strict: false, validateFormats: false });
const draft2020 = new Ajv2020({ strict: false, validateFormats: false });
// Ajv's own compares every pair of an enum's values.
draft07.removeKeyword('uniqueItems').addKeyword(UNIQUE_ITEMS);

/**
 * Throws an `invalid_request` error unless calls can be validated against `schema`.
 * @param anyPattern For an imported schema, whose team can't mend a pattern that is broken in every language.
 */
export function checkSchema(schema: JsonObject, field = 'inputSchema', { anyPattern = false } = {}): void {
  const broken = anyPattern ? undefined : patternsIn(schema).find(isUnbalanced);
  const fault = broken ? `Invalid regular expression ${quote(broken)}: its brackets don't pair` : schemaFault(schema);
  if (fault) throw new GatewayError('invalid_request', `${field} is not a valid JSON Schema: ${fault}`);
}

function schemaFault(schema: JsonObject): string | undefined {
  if (schema.$schema !== undefined && typeof schema.$schema !== 'string') return '$schema must be a string';
  if (schema.$schema !== undefined && !KNOWN_DIALECT.test(schema.$schema)) {
    return `$schema ${quote(schema.$schema)} is not supported; use 2020-12 or draft-07`;
  }
  const prepared = prepareSchema(schema);
  const meta = prepared.legacy ? draft07 : draft2020;
  // The round trip makes plain numbers of exact ones.
  if (!meta.validateSchema(JSON.parse(JSON.stringify(prepared.schema)))) {
    const { instancePath = '', message, params } = meta.errors?.[0] ?? {};
    return `${quote(instancePath)} ${message}${params?.allowedValues ? `: ${params.allowedValues.join(', ')}` : ''}`;
  }
  const long = prepared.isLarge && longList(prepared);
  if (long)
    return `'${long}' has more than the limit of ${MAX_ENTRIES.toLocaleString('en-US')} entries to try one by one`;
  try {
    if (surelyCompiles(prepared)) return undefined;
    if (prepared.isLarge) within(TIME_LIMIT_MS, () => compileEveryPart(prepared));
    else compileSchema(prepared, true);
    return undefined;
  } catch (error) {
    if (error instanceof MissingRefError) {
      return `$ref ${quote(error.missingRef)} is not in the schema, and nothing outside it is fetched`;
    }
    if (prepared.isLarge && (isTimeOut(error) || error instanceof RangeError)) return TOO_LARGE;
    return error instanceof RangeError ? 'its references go round in a circle' : (error as Error).message;
  }
}

/** The keyword of one that is too long. Constants, and objects that a tag tells apart, are looked up and don't count. */
function longList({ schema, subschemas }: PreparedSchema): string | undefined {
  const entries = ([keyword, value]: [string, Json | undefined]): readonly unknown[] => {
    if (WHOLE_LISTS.test(keyword)) return Object.keys(value ?? {});
    const isChoice = (keyword === 'oneOf' || keyword === 'anyOf') && Array.isArray(value);
    return isChoice && value.length > MAX_ENTRIES ? readUnion(foldConstants(value), schema).untagged : [];
  };
  return subschemas.flatMap((each) => Object.entries(each)).find((each) => entries(each).length > MAX_ENTRIES)?.[0];
}

function compileEveryPart(prepared: PreparedSchema): void {
  const parts: (() => void)[] = [];
  // The form that stops at the first fault nests deepest, and V8 finds out that it is too deep only on running it.
  compileSchema(prepared, false, (part) => parts.push(part))(null);
  for (const compile of parts) compile();
}

/** For a schema that has passed its meta-schema. Compiling would take most of the time of a large publish. */
function surelyCompiles(prepared: PreparedSchema): boolean {
  const { schema, legacy, isLarge, subschemas } = prepared;
  if (isLarge && !compilesLazily(prepared)) return false;
  const references = new Set(subschemas.map(({ $ref }) => $ref).filter(($ref) => $ref !== undefined));
  if (!isLarge && references.size > MAX_PLAIN_REFERENCES) return false;
  if (![...references].every(($ref) => isPlain($ref, schema))) return false;
  return subschemas.every((subschema) => {
    const { pattern = '', patternProperties, nullable } = subschema;
    if (Object.keys(subschema).some((name) => NEEDS_COMPILING.test(name) || (legacy && AFTER_DRAFT_07.test(name)))) {
      return false;
    }
    return !isJsonObject(nullable) && [pattern, ...Object.keys(patternProperties ?? {})].every(isPattern);
  });
}

/** Whether it names a definition that is there, and that isn't just one more reference. */
function isPlain(reference: Json, root: JsonObject): boolean {
  const [, keyword = '', name = ''] = (typeof reference === 'string' && PLAIN_REFERENCE.exec(reference)) || [];
  const definitions = keyword && root[keyword];
  const target = isJsonObject(definitions) && Object.hasOwn(definitions, name) ? definitions[name] : undefined;
  return isJsonObject(target) && target.$ref === undefined;
}

function isPattern(pattern: Json): boolean {
  return typeof pattern === 'string' && readPattern(pattern) !== undefined;
}
