/**
 * The official TypeScript clients compile each `outputSchema` with Ajv's defaults: 1.x as draft-07, whatever it says.
 * One that doesn't compile fails their whole list, and a result that they judge more strictly than the gateway is lost.
 */

import { ExactNumber, type JsonObject } from '../core/json';
import { resolveLocalRef } from './local-ref';
import { type Edit, loosen } from './loosen';
import { isStandardPattern } from './pattern';
import { allSubschemas, without } from './subschemas';
import { withNullAsBranch, withoutPatterns, withoutRulesBesideRef } from './unenforced';
import { isInteger } from './validate/decimal';
import { withNumericBounds } from './validate/prepare';

const STRING_FORMAT =
  /^((iso-)?(date-)?time|date|duration|ur[il]|uri-(reference|template)|email|hostname|ipv[46]|regex|uuid|(relative-)?json-pointer(-uri-fragment)?|byte)$/;
const FORMAT_BOUNDS = ['formatMinimum', 'formatMaximum', 'formatExclusiveMinimum', 'formatExclusiveMaximum'];
const KNOWN_DIALECT = /^https?:\/\/json-schema\.org\/(draft-0[67]|draft\/(2019-09|2020-12))\/schema#?$/;
const DRAFT_07 = 'http://json-schema.org/draft-07/schema#';

/** `schema` itself, unless something in it would make one of them throw. */
export function forClients(schema: JsonObject): JsonObject {
  const parts = allSubschemas(schema);
  // A client keeps one schema for each `$id`, across tools and lists.
  const needsIds = parts.some(({ $ref }) => $ref !== undefined && resolveLocalRef($ref, schema) === undefined);
  const readable = loosen(
    schema,
    withoutRulesBesideRef(schema),
    (each) => without(each, 'id', '$async', ...FORMAT_BOUNDS, ...(needsIds ? [] : ['$id'])),
    // A translation into JavaScript's syntax would only move the failure to the Python client.
    withoutPatterns((pattern) => !isStandardPattern(pattern)),
    withFormatAsNote,
    withNumericBounds,
    withoutMisreadRules,
    withNullAsBranch,
    withoutStrayNullable,
  );
  const { $schema } = schema;
  if (KNOWN_DIALECT.test(String($schema))) return readable;
  if (/draft-0\d/.test(String($schema)) || parts.some(({ items }) => Array.isArray(items))) {
    return { ...readable, $schema: DRAFT_07 };
  }
  return without(readable, '$schema');
}

const withFormatAsNote: Edit = (schema) =>
  mayBreakFormat(schema) ? { ...without(schema, 'format'), 'x-format': schema.format } : schema;

/** The clients check a format only on values of its own type, and take any integer for an `int64`. */
function mayBreakFormat({ format, type = ['string', 'number'] }: JsonObject): boolean {
  const types = [type].flat();
  if (format === 'int32') return types.includes('number') || types.includes('integer');
  if (format === 'int64') return types.includes('number');
  return STRING_FORMAT.test(String(format)) && types.includes('string');
}

const withoutMisreadRules: Edit = (schema) => {
  const { multipleOf, prefixItems, enum: choices } = schema;
  let rest = schema;
  // In doubles, 19.99 is no multiple of 0.01.
  const isNumeric = typeof multipleOf === 'number' || multipleOf instanceof ExactNumber;
  if (isNumeric && !isInteger(multipleOf)) rest = without(rest, 'multipleOf');
  // Draft-07 applies `items` to a tuple's own items too, and wants one match whatever `minContains` says.
  if (prefixItems !== undefined && rest.items !== true) rest = without(rest, 'items');
  if (rest.minContains === 0) rest = without(rest, 'contains', 'minContains', 'maxContains');
  return Array.isArray(choices) && choices.length === 0 ? without(rest, 'enum') : rest;
};

/** Ajv takes `nullable` only beside a `type` that agrees with it. */
const withoutStrayNullable: Edit = (schema) => {
  const { nullable, type } = schema;
  const agrees = nullable === true || (nullable === false && ![type].flat().includes('null'));
  return type !== undefined && agrees ? schema : without(schema, 'nullable');
};
