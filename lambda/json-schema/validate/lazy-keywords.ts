/**
 * The keywords that hold most of a large schema, redone so that a subschema is compiled when a value first reaches it.
 * Ajv alone makes one function of it all, which takes seconds and can overflow the stack.
 */
import type { AnySchema, ErrorObject, FuncKeywordDefinition, SchemaObjCxt, ValidateFunction } from 'ajv';
import { compileSchema, SchemaEnv } from 'ajv/dist/compile';
import type { DataValidationCxt } from 'ajv/dist/types';
import { isJsonObject, type Json, type JsonObject, stringifyJson } from '../../core/json';
import { readUnion } from './tagged-union';

/** The faults of `data` under a subschema: none if it is valid. */
type Check = (subschema: Json, data: Json, place: DataValidationCxt) => readonly Partial<ErrorObject>[];
type Apply = (data: Json, place: DataValidationCxt) => readonly Partial<ErrorObject>[];

/** For one Ajv, and so for one schema, which has no `$id` below its root. */
export function lazyKeywords(onPart?: (compile: () => void) => void): FuncKeywordDefinition[] {
  const byIdentity = new Map<Json, ValidateFunction>();
  const byContent = new Map<string, ValidateFunction>();

  function compiled({ self, schemaEnv: { root }, baseId }: SchemaObjCxt, subschema: Json): ValidateFunction {
    let validate = byIdentity.get(subschema);
    if (validate) return validate;
    // Most of a wide object's properties differ only in what they say about themselves.
    const content = stringifyJson(isJsonObject(subschema) ? { ...subschema, title: '', description: '' } : subschema);
    const compile = (): unknown =>
      compileSchema.call(self, new SchemaEnv({ schema: subschema as AnySchema, root, baseId })).validate;
    validate = byContent.get(content) ?? (compile() as ValidateFunction);
    byContent.set(content, validate);
    byIdentity.set(subschema, validate);
    return validate;
  }

  function keyword<Rule extends JsonObject | Json[]>(
    name: string,
    applyFor: (rule: Rule, check: Check, it: SchemaObjCxt) => Apply,
  ): FuncKeywordDefinition {
    return {
      keyword: name,
      compile(rule: Rule, _parent, it) {
        if (onPart) for (const part of Object.values(rule)) onPart(() => compiled(it, part as Json));
        const check: Check = (subschema, data, place) => {
          const validate = compiled(it, subschema);
          return validate(data, place) ? [] : (validate.errors ?? []);
        };
        const apply = applyFor(rule, check, it);
        const run = (data: Json, place?: DataValidationCxt): boolean => {
          const errors = apply(data, place as DataValidationCxt);
          return Object.assign(run, { errors }).errors.length === 0;
        };
        return run;
      },
    };
  }

  return [
    keyword('properties', eachProperty),
    keyword('allOf', everyBranch),
    keyword('anyOf', choice('anyOf', 'a')),
    keyword('oneOf', choice('oneOf', 'exactly one')),
  ];
}

function eachProperty(properties: JsonObject, check: Check, { allErrors }: SchemaObjCxt): Apply {
  return (data, place) => {
    const faults: Partial<ErrorObject>[] = [];
    for (const name of isJsonObject(data) ? Object.keys(data) : []) {
      const value = (data as JsonObject)[name];
      if (value === undefined || !Object.hasOwn(properties, name)) continue;
      const instancePath = `${place.instancePath}/${name.replaceAll('~', '~0').replaceAll('/', '~1')}`;
      const within = { ...place, instancePath, parentData: data as JsonObject, parentDataProperty: name };
      faults.push(...check(properties[name] as Json, value, within));
      if (faults.length > 0 && !allErrors) break;
    }
    return faults;
  };
}

function everyBranch(branches: Json[], check: Check): Apply {
  return (data, place) => branches.flatMap((branch) => check(branch, data, place));
}

function choice(name: 'anyOf' | 'oneOf', count: string): (branches: Json[], check: Check, it: SchemaObjCxt) => Apply {
  const mismatch = { keyword: name, params: {}, message: `must match ${count} schema in ${name}` };
  return (branches, check, { schemaEnv }) => {
    const { candidates } = readUnion(branches, schemaEnv.root.schema as JsonObject);
    return (data, place) => {
      const faults: Partial<ErrorObject>[] = [];
      let matches = 0;
      for (const branch of candidates(data)) {
        const found = check(branch, data, place);
        faults.push(...found);
        if (found.length === 0 && ++matches === (name === 'anyOf' ? 1 : 2)) break;
      }
      return matches === 1 ? [] : [...(matches === 0 ? faults : []), { ...mismatch }];
    };
  };
}
