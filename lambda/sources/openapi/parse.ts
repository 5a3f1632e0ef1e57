/** A document's text as JSON values. Nothing here follows a `$ref`. */
import { CORE_SCHEMA, load, mergeTag, YAMLException } from 'js-yaml';
import { printParseErrorCode, visit } from 'jsonc-parser';
import { GatewayError, hasCode } from '../../core/errors';
import { type Json, parseJson } from '../../core/json';
import { LIMITS } from '../../core/limits';
import { aliasExcess } from '../../input/aliases';
import { blankComments, LOOKS_LIKE_JSON, pastingFault, placeOf } from '../../input/text';
import { SPELLING_TAGS, settleSpellings } from './spelling';

const ALIAS_GROWTH = 20;
const MERGED_KEYS = 1_000_000;
const YAML_SCHEMA = CORE_SCHEMA.withTags(mergeTag, ...SPELLING_TAGS);
const ALIAS_FAULTS = {
  depth: `nest deeper than the limit of ${LIMITS.jsonDepth} levels, or contain themselves`,
  size: `expand past the limit of ${ALIAS_GROWTH} times its size`,
};

export function parseDocument(text: string): Json {
  const content = text.replace(/^\uFEFF/, '');
  if (content.trim() === '') throw new GatewayError('invalid_request', 'The OpenAPI document is empty');
  return LOOKS_LIKE_JSON.test(content) ? parseJsonText(blankComments(content)) : parseYaml(content);
}

function parseJsonText(text: string): Json {
  try {
    return parseJson(text, 'The OpenAPI document');
  } catch (error) {
    if (!hasCode(error, 'invalid_json')) throw error;
    // The native parser doesn't always say where.
    visit(text, {
      onError(code, offset) {
        const reason = printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&');
        throw syntaxError('JSON', text, offset, reason.toLowerCase());
      },
    });
    throw error;
  }
}

function parseYaml(text: string): Json {
  let value: Json;
  try {
    value = load(text, { schema: YAML_SCHEMA, maxDepth: LIMITS.jsonDepth, maxTotalMergeKeys: MERGED_KEYS }) as Json;
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // Its message quotes the lines around the fault, which may hold a credential.
    throw syntaxError('YAML', text, error.mark?.position ?? 0, error.reason);
  }
  const excess = aliasExcess(value, 1_000_000 + ALIAS_GROWTH * text.length, LIMITS.jsonDepth);
  if (!excess) return settleSpellings(value);
  throw new GatewayError(
    'invalid_request',
    `The OpenAPI document's YAML aliases ${ALIAS_FAULTS[excess]}; use $ref instead`,
  );
}

function syntaxError(language: string, text: string, offset: number, reason: string): GatewayError {
  const pasted = pastingFault(text);
  const { line, column } = placeOf(text, pasted?.offset ?? offset);
  const fault = `is not valid ${language} at line ${line}, column ${column}: ${pasted?.fix ?? reason}`;
  return new GatewayError('invalid_request', `The OpenAPI document ${fault}`);
}
