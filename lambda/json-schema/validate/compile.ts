import type { Options, ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019';
import { Ajv2020 } from 'ajv/dist/2020';
import type { JsonObject } from '../../core/json';
import { EXACT_KEYWORDS } from './exact-keywords';
import { foldConstants } from './fold-constants';
import { lazyKeywords } from './lazy-keywords';
import type { PreparedSchema } from './prepare';

/** Real schemas are full of escapes such as `\_`, which Unicode mode forbids. */
export function toRegExp(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return new RegExp(pattern);
  }
}

const OPTIONS: Options = {
  // Compiling the meta-schemas would triple the cost of a cold call; they are applied at publish.
  meta: false,
  validateSchema: false,
  strict: false,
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
  const { schema, legacy, subschemas } = prepared;
  if (!subschemas.some(({ $ref }) => typeof $ref === 'string' && INTO_A_BRANCH.test($ref))) {
    for (const each of subschemas) {
      if (Array.isArray(each.oneOf)) each.oneOf = foldConstants(each.oneOf);
      if (Array.isArray(each.anyOf)) each.anyOf = foldConstants(each.anyOf);
    }
  }
  const ajv = new (legacy ? Ajv2019 : Ajv2020)({ ...OPTIONS, allErrors }).removeKeyword('id');
  for (const definition of [...EXACT_KEYWORDS, ...(compilesLazily(prepared) ? lazyKeywords(onPart) : [])]) {
    ajv.removeKeyword(definition.keyword as string).addKeyword(definition);
  }
  return ajv.compile(schema);
}
