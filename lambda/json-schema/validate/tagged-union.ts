/** In a choice among objects, one property such as `kind` usually rules out every branch but one. */
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { resolveLocalRef } from '../local-ref';
import { canonical, original } from './exact-keywords';

export interface TaggedUnion {
  readonly tag?: string;
  /** The branches that no tag rules out. */
  readonly untagged: readonly Json[];
  /** The branches that a value may match. One that stands for those ruled out says why, if none is left. */
  candidates(value: Json): readonly Json[];
}

export function readUnion(branches: readonly Json[], root: JsonObject): TaggedUnion {
  const shapes = branches.map((branch) => ({ branch, shape: shapeOf(branch, root) }));
  const tag = bestTag(shapes.map(({ shape }) => shape));
  if (tag === undefined) return { untagged: branches, candidates: () => branches };

  const byTag = new Map<string, Json[]>();
  const untagged: Json[] = [];
  const ifAbsent: Json[] = [];
  const ifNoObject: Json[] = [];
  for (const { branch, shape } of shapes) {
    const values = new Set(allowed(shape, tag).map(canonical));
    for (const value of values) if (!byTag.get(value)?.push(branch)) byTag.set(value, [branch]);
    if (values.size === 0) untagged.push(branch);
    if (!(Array.isArray(shape.required) && shape.required.includes(tag))) ifAbsent.push(branch);
    if (shape.type !== 'object' || shape.nullable) ifNoObject.push(branch);
  }
  const choices = shapes.flatMap(({ shape }) => allowed(shape, tag));
  const ruledOut = [{ type: 'object', required: [tag], properties: { [tag]: { enum: choices } } }];

  function remaining(value: Json): readonly Json[] {
    if (!isJsonObject(value)) return ifNoObject;
    if (!Object.hasOwn(value, tag as string)) return ifAbsent;
    return [...(byTag.get(canonical(value[tag as string])) ?? []), ...untagged];
  }
  return {
    tag,
    untagged,
    candidates(value) {
      const left = remaining(original(value));
      return left.length > 0 ? left : ruledOut;
    },
  };
}

/** The property for which the branches name the most values. */
function bestTag(shapes: readonly JsonObject[]): string | undefined {
  const values = new Map<string, Set<string>>();
  for (const shape of shapes) {
    for (const name of Object.keys(shape.properties ?? {})) {
      for (const value of allowed(shape, name)) values.set(name, (values.get(name) ?? new Set()).add(canonical(value)));
    }
  }
  return [...values].sort(([, a], [, b]) => b.size - a.size)[0]?.[0];
}

function allowed({ properties }: JsonObject, name: string): Json[] {
  const rule = isJsonObject(properties) && Object.hasOwn(properties, name) ? properties[name] : undefined;
  if (!isJsonObject(rule)) return [];
  if (rule.const !== undefined) return [rule.const];
  return Array.isArray(rule.enum) ? rule.enum : [];
}

function shapeOf(branch: Json, root: JsonObject): JsonObject {
  const shape = isJsonObject(branch) && !branch.properties && branch.$ref ? resolveLocalRef(branch.$ref, root) : branch;
  return isJsonObject(shape) ? shape : {};
}
