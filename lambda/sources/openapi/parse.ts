/** A document's text as JSON values. Nothing here follows a `$ref`. */
import { printParseErrorCode, visit } from 'jsonc-parser';
import { GatewayError, hasCode } from '../../core/errors';
import { type Json, parseJson } from '../../core/json';
import { LIMITS } from '../../core/limits';
import { aliasExcess } from '../../input/aliases';
import { blankComments, LOOKS_LIKE_JSON, pastingFault, placeOf } from '../../input/text';
import { readYaml, YamlError } from '../../input/yaml';
import { SPELLING_SCHEMA, settleSpellings } from './spelling';

const ALIAS_GROWTH = 20;
const ALIAS_FAULTS = {
  depth: `nest deeper than the limit of ${LIMITS.jsonDepth} levels, or contain themselves`,
  size: `expand past the limit of ${ALIAS_GROWTH} times its size`,
};

/** @param what Its name, to start an error's message with. */
export function parseDocument(text: string, what = 'The OpenAPI document'): Json {
  const content = text.replace(/^\uFEFF/, '');
  if (content.trim() === '') throw new GatewayError('invalid_request', `${what} is empty`);
  return LOOKS_LIKE_JSON.test(content) ? parseJsonText(blankComments(content), what) : parseYaml(content, what);
}

/** Whether values that share their parts, as aliases make them do, stay in proportion to the text that they came from. */
export function expansionFault(value: Json, textLength: number): string | undefined {
  const excess = aliasExcess(value, 1_000_000 + ALIAS_GROWTH * textLength, LIMITS.jsonDepth);
  return excess && ALIAS_FAULTS[excess];
}

function parseJsonText(text: string, what: string): Json {
  try {
    return parseJson(text, what);
  } catch (error) {
    if (!hasCode(error, 'invalid_json')) throw error;
    // The native parser doesn't always say where.
    visit(text, {
      onError(code, offset) {
        const reason = printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&');
        throw syntaxError(`${what} is not valid JSON`, text, offset, reason.toLowerCase());
      },
    });
    throw error;
  }
}

function parseYaml(text: string, what: string): Json {
  let documents: Json[];
  try {
    documents = readYaml(text, { schema: SPELLING_SCHEMA, maxDepth: LIMITS.jsonDepth });
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    throw syntaxError(`${what} is not valid YAML`, text, error.offset, error.message);
  }
  const [value = null, ...more] = documents;
  if (more.length > 0) throw new GatewayError('invalid_request', `${what} holds ${documents.length} YAML documents`);
  const fault = expansionFault(value, text.length);
  if (fault) throw new GatewayError('invalid_request', `${what} has YAML aliases that ${fault}; use $ref instead`);
  return settleSpellings(value);
}

function syntaxError(fault: string, text: string, offset: number, reason: string): GatewayError {
  const pasted = pastingFault(text);
  const { line, column } = placeOf(text, pasted?.offset ?? offset);
  return new GatewayError('invalid_request', `${fault} at line ${line}, column ${column}: ${pasted?.fix ?? reason}`);
}
