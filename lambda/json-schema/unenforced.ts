/** The rules in a schema that the gateway leaves to others, as edits for `loosen`. */
import type { JsonObject } from '../core/json';
import { type Edit, loosen } from './loosen';
import { readPattern } from './pattern';
import { allSubschemas, membersOf, without } from './subschemas';

const RULE =
  /^(type|enum|const|pattern|(pattern)?[pP]roperties|required|(prefixI|i)tems|(additional|unevaluated)(Items|Properties)|m(in|ax)(imum|Length|Items|Properties)|exclusiveM(in|ax)imum|multipleOf|uniqueItems|contains|propertyNames|dependencies|(all|any|one)Of|not|if)$/;

export function withoutPatterns(isLeftOut: (pattern: string) => boolean): Edit {
  return (schema) => {
    const { pattern, patternProperties } = schema;
    const rest = typeof pattern === 'string' && isLeftOut(pattern) ? without(schema, 'pattern') : schema;
    const names = Object.keys(membersOf(patternProperties)).filter(isLeftOut);
    if (names.length === 0) return rest;
    // Any other name might be one that the pattern matches.
    const open = without(rest, 'unevaluatedProperties');
    return { ...open, patternProperties: without(membersOf(patternProperties), ...names), additionalProperties: true };
  };
}

/** Up to draft-07, a `$ref` stands for its whole schema. The root keeps the `type` that MCP requires. */
export function withoutRulesBesideRef(root: JsonObject): Edit {
  if (!/draft-0\d/.test(String(root.$schema))) return (schema) => schema;
  return (schema) => {
    if (typeof schema.$ref !== 'string') return schema;
    const isIgnored = (keyword: string): boolean => RULE.test(keyword) && !(schema === root && keyword === 'type');
    return without(schema, ...Object.keys(schema).filter(isIgnored));
  };
}

const withoutUnreadable = withoutPatterns((pattern) => !readPattern(pattern));

/** OpenAPI 3.0 can't put a `type` beside a reference, so its generators write `nullable` beside `allOf`. */
export const withNullAsBranch: Edit = (schema) =>
  schema.nullable === true && schema.type === undefined
    ? { anyOf: [without(schema, 'nullable'), { type: 'null' }] }
    : schema;

/** What the gateway can hold a value to. */
export function enforceable(schema: JsonObject): JsonObject {
  return loosen(schema, withoutRulesBesideRef(schema), withoutUnreadable, (each) =>
    each === schema ? each : withNullAsBranch(each),
  );
}

export function patternsIn(schema: JsonObject): string[] {
  const all = allSubschemas(schema).flatMap((each) => [
    each.pattern,
    ...Object.keys(membersOf(each.patternProperties)),
  ]);
  return [...new Set(all)].filter((pattern) => typeof pattern === 'string');
}

const judgedUpstream = new WeakMap<JsonObject, JsonObject>();

/** Only its own server knows what a bridged schema's patterns and formats mean: Python's `\w` takes `é`. */
export function leftToUpstream(schema: JsonObject): JsonObject {
  const open =
    judgedUpstream.get(schema) ??
    loosen(
      schema,
      withoutPatterns(() => true),
      (each) => without(each, 'format'),
    );
  judgedUpstream.set(schema, open);
  return open;
}
