/**
 * YAML reads an unquoted 1.10, 007 or True as a number or a boolean, which prints differently. Where the document
 * means text, such as a string's enum or a server's version, the request must carry it as it was written.
 */
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { Written, yamlSchema } from '../../input/yaml';

const ALWAYS_TEXT = new Set(['name', 'operationId', 'title', 'summary', 'description', 'pattern', 'tags']);
const VALUES = new Set(['enum', 'const', 'default', 'example', 'examples']);

/** Stands in for a scalar until `settleSpellings`. As an `ExactNumber`, it is a leaf to whatever walks the document. */
class Spelled extends Written {
  constructor(
    written: string,
    readonly value: Json,
  ) {
    super(written);
  }
}

export const SPELLING_SCHEMA = yamlSchema((written, value) =>
  typeof value !== 'object' && String(value) === written ? value : new Spelled(written, value),
);

/** Makes each stand-in text or a value, in place. */
export function settleSpellings(root: Json): Json {
  const seen = new Set<object>();
  const settle = (node: Json | undefined, isText: boolean, under: readonly string[]): Json | undefined => {
    if (node instanceof Spelled) return isText ? node.digits : node.value;
    if ((!Array.isArray(node) && !isJsonObject(node)) || seen.has(node)) return node;
    seen.add(node);
    const members = node as JsonObject;
    const holdsText = members.type ? isTextType(members.type) : under[1] === 'variables';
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

function isTextType(type: Json): boolean {
  const types = [type].flat().filter((each) => each !== 'null' && each !== null);
  return types.length === 1 && types[0] === 'string';
}
