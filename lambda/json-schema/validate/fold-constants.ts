/** A choice among constants is how MCP and OpenAPI give an enum titles. As an `enum`, it takes one look-up to check. */
import { isJsonObject, type Json, type JsonObject, stringifyJson } from '../../core/json';
import { canonical } from './exact-keywords';

/** Besides `type`, all that can bear on a string, a number, a boolean or null, or that a reference can lead to. */
const APPLIES_TO_SCALARS =
  /^(\$(?!comment$).*|enum|nullable|pattern|m(in|ax)(imum|Length)|exclusive.*|multipleOf|(all|any|one)Of|not|if)$/;

/** The branches of a `oneOf` or an `anyOf`, with the constants of each type in one. They accept the same values. */
export function foldConstants(branches: readonly Json[]): Json[] {
  const seen = new Set<string>();
  const folded = new Map<string | undefined, { type?: Json; enum: Json[] }>();
  const others: Json[] = [];
  for (const written of branches) {
    const branch = withConst(written);
    // A constant that comes twice must still match twice.
    if (!isConstant(branch) || seen.has(canonical(branch.const))) {
      others.push(written);
      continue;
    }
    seen.add(canonical(branch.const));
    const { type } = branch;
    const key = type === undefined ? undefined : stringifyJson(type);
    if (!folded.has(key)) folded.set(key, type === undefined ? { enum: [] } : { type, enum: [] });
    folded.get(key)?.enum.push(branch.const);
  }
  return seen.size > 1 ? [...folded.values(), ...others] : [...branches];
}

/** OpenAPI 3.0 has no `const`, so it titles an `enum` of one. */
function withConst(branch: Json): Json {
  if (!isJsonObject(branch) || branch.const !== undefined) return branch;
  const { enum: choices, ...rest } = branch;
  return Array.isArray(choices) && choices.length === 1 ? { ...rest, const: choices[0] } : branch;
}

function isConstant(branch: Json): branch is JsonObject & { const: Json } {
  if (!isJsonObject(branch) || branch.const === undefined) return false;
  if (isJsonObject(branch.const) || Array.isArray(branch.const)) return false;
  return !Object.keys(branch).some((keyword) => APPLIES_TO_SCALARS.test(keyword));
}
