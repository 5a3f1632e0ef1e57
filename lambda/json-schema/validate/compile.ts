import type { AnySchema, Options, ValidateFunction } from 'ajv';
import { compileSchema as compileInPlace, SchemaEnv } from 'ajv/dist/compile';
import Ajv from 'ajv/dist/core';
import draft7 from 'ajv/dist/vocabularies/draft7';
import draft2020 from 'ajv/dist/vocabularies/draft2020';
import dynamic from 'ajv/dist/vocabularies/dynamic';
import next from 'ajv/dist/vocabularies/next';
import unevaluated from 'ajv/dist/vocabularies/unevaluated';
import type { Json, JsonObject } from '../../core/json';
import { readPattern } from '../pattern';
import { EXACT_KEYWORDS } from './exact-keywords';
import { foldConstants } from './fold-constants';
import { lazyKeywords } from './lazy-keywords';
import type { PreparedSchema } from './prepare';

/** `prepareSchema` has taken out those that can't be read. For any that it didn't reach, this throws the reason. */
function toRegExp(pattern: string, flags: string): RegExp {
  return readPattern(pattern) ?? new RegExp(pattern, flags);
}

const OPTIONS: Options = {
  // Compiling the meta-schemas would triple the cost of a cold call; they are applied at publish.
  meta: false,
  validateSchema: false,
  strict: false,
  dynamicRef: true,
  next: true,
  unevaluated: true,
  logger: false,
  // A format is an annotation unless a schema opts in, and the backend knows best what it takes.
  validateFormats: false,
  ownProperties: true,
  inlineRefs: false,
  code: { optimize: false, regExp: Object.assign(toRegExp, { code: 'toRegExp' }) },
};

/** These need to know what their neighbours evaluated, or how they were reached, which a part by itself can't tell. */
const NEEDS_THE_WHOLE = /^(unevaluated(Items|Properties)|\$(dynamic|recursive)(Ref|Anchor))$/;
const INTO_A_BRANCH = /\/(any|one)Of\//;

/** Whether its parts are compiled as values reach them. */
export function compilesLazily({ schema, isLarge, subschemas }: PreparedSchema): boolean {
  const standsAlone = (each: JsonObject): boolean =>
    (each === schema || each.$id === undefined) && !Object.keys(each).some((name) => NEEDS_THE_WHOLE.test(name));
  return isLarge && subschemas.every(standsAlone);
}

/**
 * Each schema gets an Ajv of its own, so that no `$id` can collide with another toolkit's. Nothing is fetched.
 * @param onPart Is given a way to compile each part that was left for later.
 */
export function compileSchema(
  prepared: PreparedSchema,
  allErrors: boolean,
  onPart?: (compile: () => void) => void,
): ValidateFunction {
  return ajvFor(prepared, allErrors, onPart).compile(prepared.schema);
}

/** Gives a validator for any subschema of `prepared.schema`, whose references lead where they do in the whole. */
export function compileParts(prepared: PreparedSchema): (subschema: Json) => ValidateFunction {
  const ajv = ajvFor(prepared, false);
  const whole = ajv.compile(prepared.schema);
  const { root, baseId } = whole.schemaEnv;
  const parts = new Map<Json, ValidateFunction>([[prepared.schema, whole]]);
  return (subschema) => {
    const compile = (): unknown =>
      compileInPlace.call(ajv, new SchemaEnv({ schema: subschema as AnySchema, root, baseId })).validate;
    const validate = parts.get(subschema) ?? (compile() as ValidateFunction);
    parts.set(subschema, validate);
    return validate;
  };
}

function ajvFor(prepared: PreparedSchema, allErrors: boolean, onPart?: (compile: () => void) => void): Ajv {
  const { legacy, subschemas } = prepared;
  if (!subschemas.some(({ $ref }) => typeof $ref === 'string' && INTO_A_BRANCH.test($ref))) {
    for (const each of subschemas) {
      if (Array.isArray(each.oneOf)) each.oneOf = foldConstants(each.oneOf);
      if (Array.isArray(each.anyOf)) each.anyOf = foldConstants(each.anyOf);
    }
  }
  // Ajv's classes for each draft would bring their meta-schemas into the cold start.
  const ajv = new Ajv({ ...OPTIONS, allErrors });
  for (const vocabulary of legacy ? [dynamic, ...draft7, next, unevaluated] : draft2020) ajv.addVocabulary(vocabulary);
  ajv.removeKeyword('id');
  for (const definition of [...EXACT_KEYWORDS, ...(compilesLazily(prepared) ? lazyKeywords(onPart) : [])]) {
    ajv.removeKeyword(definition.keyword as string).addKeyword(definition);
  }
  return ajv;
}
