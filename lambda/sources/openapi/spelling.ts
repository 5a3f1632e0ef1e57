/**
 * YAML reads an unquoted 1.10, 007 or True as a number or a boolean, which prints differently. Where the document
 * means text, such as a string's enum or a server's version, the request must carry it as it was written.
 */
import { boolCoreTag, floatCoreTag, intCoreTag, mapTag, NOT_RESOLVED, type ScalarTagDefinition } from 'js-yaml';
import { ExactNumber, isJsonObject, type Json, type JsonObject, parseJson } from '../../core/json';
import { JSON_NUMBER } from '../../input/text';

const ALWAYS_TEXT = new Set(['name', 'operationId', 'title', 'summary', 'description', 'pattern', 'tags']);
const VALUES = new Set(['enum', 'const', 'default', 'example', 'examples']);

/** Stands in for a scalar until `settleSpellings`. As an `ExactNumber`, it is a leaf to whatever walks the document. */
class Spelled extends ExactNumber {
  constructor(
    written: string,
    readonly value: Json,
  ) {
    super(written);
  }
}

function spelled(tag: ScalarTagDefinition): ScalarTagDefinition {
  return {
    ...tag,
    resolve(source, ...rest) {
      const value = tag.resolve(source, ...rest);
      if (value === NOT_RESOLVED || String(value) === source) return value;
      if (JSON_NUMBER.test(source)) return new Spelled(source, parseJson(source));
      // JSON has no infinity, and as a bound it is the same as none.
      return new Spelled(source, typeof value === 'number' && !Number.isFinite(value) ? null : (value as Json));
    },
  };
}

const asKey = (key: unknown): unknown => (key instanceof Spelled ? key.digits : key);
const textKeys: typeof mapTag = {
  ...mapTag,
  addPair: (map, key, value) => mapTag.addPair(map, asKey(key), value),
  has: (map, key) => mapTag.has(map, asKey(key)),
};

export const SPELLING_TAGS = [...[boolCoreTag, intCoreTag, floatCoreTag].map(spelled), textKeys];

/** Makes each stand-in text or a value, in place. */
export function settleSpellings(root: Json): Json {
  const seen = new Set<object>();
  const settle = (node: Json | undefined, isText: boolean, under: readonly string[]): Json | undefined => {
    if (node instanceof Spelled) return isText ? node.digits : node.value;
    if ((!Array.isArray(node) && !isJsonObject(node)) || seen.has(node)) return node;
    seen.add(node);
    const members = node as JsonObject;
    const holdsText = members.type ? members.type === 'string' : under[1] === 'variables';
    for (const [key, member] of Object.entries(members)) {
      const meansText = Array.isArray(node)
        ? isText
        : ALWAYS_TEXT.has(key) || (holdsText && VALUES.has(key)) || (key === 'required' && Array.isArray(member));
      const settled = settle(member, meansText, [key, under[0] as string]);
      if (settled !== member) members[key] = settled;
    }
    return node;
  };
  return settle(root, false, []) as Json;
}
