/**
 * Which parts of a value its schemas mark as secret, with `format: password` or `writeOnly`. Nothing is validated, so
 * a mark in any branch that could apply counts.
 */
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { resolveLocalRef } from '../../json-schema/local-ref';

/** What the schemas say of one place in a value. */
export interface Marks {
  readonly secret: boolean;
  /** The marks of an object's member or an array's item. */
  at(key: string | number): Marks;
}

export const NO_MARKS: Marks = { secret: false, at: () => NO_MARKS };
const SECRET: Marks = { secret: true, at: () => SECRET };
/** For a value whose schema is unknown. */
export const EVERY_MEMBER: Marks = { secret: false, at: () => SECRET };

const BRANCHES = ['allOf', 'anyOf', 'oneOf', 'if', 'then', 'else'];
const REFERENCES = ['$ref', '$dynamicRef', '$recursiveRef'];
const OTHER_MEMBERS = ['additionalProperties', 'unevaluatedProperties'];
const OTHER_ITEMS = ['additionalItems', 'unevaluatedItems', 'contains'];

const roots = new WeakMap<JsonObject, Marks>();

export function marksOf(root: Json | undefined): Marks {
  if (!isJsonObject(root)) return NO_MARKS;
  let marks = roots.get(root);
  if (!marks) {
    const parts = partsOf(root);
    marks = parts.some(isMarked) ? new SchemaMarks(root, parts).of([root]) : NO_MARKS;
    roots.set(root, marks);
  }
  return marks;
}

export function either(one: Marks, other: Marks): Marks {
  if (one === NO_MARKS || other === NO_MARKS) return one === NO_MARKS ? other : one;
  return { secret: one.secret || other.secret, at: (key) => either(one.at(key), other.at(key)) };
}

function isMarked(schema: JsonObject): boolean {
  return schema.format === 'password' || schema.writeOnly === true;
}

function partsOf(root: JsonObject): JsonObject[] {
  const parts: (Json | undefined)[] = [root];
  for (const part of parts) {
    if (isJsonObject(part) || Array.isArray(part)) for (const each of Object.values(part)) parts.push(each);
  }
  return parts.filter(isJsonObject);
}

class SchemaMarks {
  /** By the schemas that they stand for, so that a recursive schema has few, however deep the value is. */
  private readonly places = new Map<string, Marks>();
  private readonly numbers: ReadonlyMap<JsonObject, number>;

  constructor(
    private readonly root: JsonObject,
    private readonly parts: readonly JsonObject[],
  ) {
    this.numbers = new Map(parts.map((part, number) => [part, number]));
  }

  of(given: readonly (Json | undefined)[]): Marks {
    const schemas = [...new Set(given.filter(isJsonObject))];
    if (schemas.length === 0) return NO_MARKS;
    const id = schemas.map((schema) => this.numbers.get(schema)).join();
    const marks = this.places.get(id) ?? this.place(this.applicable(schemas));
    if (this.places.size < this.parts.length) this.places.set(id, marks);
    return marks;
  }

  private place(schemas: readonly JsonObject[]): Marks {
    if (schemas.some(isMarked)) return SECRET;
    const declared = new Set(schemas.flatMap(({ properties }) => Object.keys(membersOf(properties))));
    const longestTuple = schemas.reduce((most, schema) => Math.max(most, tupleOf(schema).length), 0);
    const children = new Map<string | number | undefined, Marks>();
    return {
      secret: false,
      at: (key) => {
        // Items past every tuple are alike, and so are members that no schema names.
        const kind = typeof key === 'number' ? Math.min(key, longestTuple) : declared.has(key) ? key : undefined;
        const marks = children.get(kind) ?? this.of(schemas.flatMap((schema) => childrenOf(schema, key)));
        children.set(kind, marks);
        return marks;
      },
    };
  }

  private applicable(start: readonly JsonObject[]): JsonObject[] {
    const found = new Set(start);
    for (const schema of found) {
      const next = [
        ...BRANCHES.flatMap((keyword) => schema[keyword]),
        ...REFERENCES.flatMap((keyword) => this.targets(schema[keyword])),
        ...Object.values(membersOf(schema.dependentSchemas ?? schema.dependencies)),
      ];
      for (const each of next) if (isJsonObject(each)) found.add(each);
    }
    return [...found];
  }

  private targets(reference: Json | undefined): (Json | undefined)[] {
    if (typeof reference !== 'string') return [];
    const local = resolveLocalRef(reference, this.root);
    if (local !== undefined) return [local];
    const [base = '', fragment = ''] = reference.split('#');
    if (fragment && !fragment.startsWith('/')) {
      return this.parts.filter(
        (part) => [part.$anchor, part.$dynamicAnchor].includes(fragment) || part.$id === reference,
      );
    }
    const resources = this.parts.filter(({ $id }) => typeof $id === 'string' && $id.replace(/#$/, '').endsWith(base));
    // What can't be followed may lead to a mark.
    if (resources.length === 0) return [{ writeOnly: true }];
    return resources.map((resource) => resolveLocalRef(`#${fragment}`, resource));
  }
}

function childrenOf(schema: JsonObject, key: string | number): (Json | undefined)[] {
  if (typeof key === 'number')
    return [tupleOf(schema)[key] ?? schema.items, ...OTHER_ITEMS.map((each) => schema[each])];
  const properties = membersOf(schema.properties);
  if (Object.hasOwn(properties, key)) return [properties[key]];
  // A team's pattern may take any time to run, so each is taken to match.
  return [...Object.values(membersOf(schema.patternProperties)), ...OTHER_MEMBERS.map((each) => schema[each])];
}

function tupleOf({ prefixItems, items }: JsonObject): readonly Json[] {
  return [prefixItems, items].find(Array.isArray) ?? [];
}

function membersOf(value: Json | undefined): JsonObject {
  return isJsonObject(value) ? value : {};
}
