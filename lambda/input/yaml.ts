/**
 * The one YAML reader: YAML 1.2 with `<<`. It is js-yaml 4, which like most tools takes brackets and quotes that are
 * indented less than the specification asks. js-yaml 5 refuses the whole text for one.
 */
import * as yaml from 'js-yaml';
import { ExactNumber, type Json, parseJson } from '../core/json';
import { JSON_NUMBER } from './text';

const MERGED_KEYS = 1_000_000;
const NUMBER =
  /^([-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?|0o[0-7]+|0x[\da-fA-F]+|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/;
const BOOLEAN = /^(true|True|TRUE|false|False|FALSE)$/;

/** Without the parser's own message, which quotes the lines around the fault: they may hold a credential. */
export class YamlError extends Error {
  constructor(
    reason: string,
    readonly offset: number,
  ) {
    super(reason);
  }
}

/** A scalar that keeps its text. The tag has the parser take that text when the scalar is a key. */
export class Written extends ExactNumber {
  get [Symbol.toStringTag](): string {
    return 'Written';
  }
}

/** @param scalar Gives what stands for an unquoted number or boolean, from its text and its value. */
export function yamlSchema(scalar: (written: string, value: Json) => Json): yaml.Schema {
  const { types } = yaml as unknown as { types: Record<'null' | 'merge', yaml.Type> };
  const type = (name: string, pattern: RegExp, read: (written: string) => Json): yaml.Type =>
    new yaml.Type(`tag:yaml.org,2002:${name}`, {
      kind: 'scalar',
      resolve: (written) => pattern.test(written),
      construct: (written) => scalar(written, read(written)),
    });
  return yaml.FAILSAFE_SCHEMA.extend({
    implicit: [
      types.null,
      types.merge,
      type('bool', BOOLEAN, (word) => /^t/i.test(word)),
      type('int', NUMBER, numberOf),
    ],
    explicit: [type('float', NUMBER, numberOf)],
  });
}

/** JSON has no infinity, and as a bound it is the same as none. */
function numberOf(written: string): Json {
  if (JSON_NUMBER.test(written)) return parseJson(written);
  return Number.isFinite(Number(written)) ? Number(written) : null;
}

/** The text's documents, without empty ones. Their aliases are still to be weighed with `aliasExcess`. */
export function readYaml(
  text: string,
  { schema, maxDepth, listener }: Pick<yaml.LoadOptions, 'schema' | 'listener'> & { maxDepth: number },
): Json[] {
  // The parser counts a scalar as a level, and one more while it tries a node as a key.
  const options = { schema, listener, maxDepth: maxDepth + 2, maxTotalMergeKeys: MERGED_KEYS };
  try {
    return (yaml.loadAll(text, null, options) as Json[]).filter((document) => document !== null);
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    const reason = error.reason.replace(/maxDepth \(\d+\)/, `the limit of ${maxDepth} levels`);
    throw new YamlError(reason, Math.min(error.mark.position, text.length));
  }
}
