/**
 * JSON as a gateway must treat it: numbers that a double would change keep their digits, and nesting and memory are bounded.
 * Use `parseJson` and `stringifyJson` for everything that is relayed or stored.
 */
import { GatewayError } from './errors';
import { LIMITS } from './limits';

export type Json = null | boolean | number | string | ExactNumber | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json | undefined };

// Lambda's Node prints exact numbers itself. On Node 20 they cross the printer as strings under a prefix that no
// input can guess, which takes far more memory.
const { rawJSON } = JSON as { rawJSON?: (text: string) => object };
const MARK = rawJSON ? '' : crypto.randomUUID();
const MARKED = new RegExp(`"${MARK}([^"]*)"`, 'g');
let marking = false;

/** They cross the native parser as their place in the text times 1e-300. So does whatever is truly this small. */
const TINY = 1e-200;
const STAND_INS_AT_ONCE = 4_096;

/** A number such as 9007199254740993, kept as it was written. */
export class ExactNumber {
  constructor(readonly digits: string) {}

  toString(): string {
    return this.digits;
  }

  /** Outside `stringifyJson` it is the nearest double. */
  toJSON(): string | number | object {
    return marking ? (rawJSON?.(this.digits) ?? MARK + this.digits) : Number(this.digits);
  }
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);
}

/**
 * @param what Names the text in an error: `The request body`.
 * @param maxDepth More than the limit only for our own text, which wraps what has passed it.
 */
export function parseJson(text: string, what = 'The text', maxDepth: number = LIMITS.jsonDepth): Json {
  const { inexact } = survey(text, what, maxDepth);
  if (inexact.length === 0) return parseNatively(text, what);
  try {
    return restore(JSON.parse(withStandIns(text, inexact)), text);
  } catch {
    // The fault is in the text itself, and the error should give its position there.
    return parseNatively(text, what);
  }
}

/** The objects, arrays and exact numbers in `text`. */
export function countNodes(text: string): number {
  return survey(text, 'The definition', Infinity).nodes;
}

function parseNatively(text: string, what: string): Json {
  try {
    return JSON.parse(text);
  } catch (error) {
    // V8 quotes the text around the fault, which may be a credential.
    const cause = (error as Error).message.replace(/, (\.\.\.)?".*$/s, '').replace(/^".*" is not.*$/s, 'not a value');
    throw new GatewayError('invalid_json', `${what} is not valid JSON: ${cause}`);
  }
}

/** Joined a batch at a time, since a million small strings would take many times the size of the text. */
function withStandIns(text: string, starts: readonly number[]): string {
  const batches: string[] = [];
  let from = 0;
  for (let first = 0; first < starts.length; first += STAND_INS_AT_ONCE) {
    const pieces = starts.slice(first, first + STAND_INS_AT_ONCE).map((start) => {
      // The space keeps a stray sign from joining the stand-in.
      const piece = `${text.slice(from, start)} ${start + 1}e-300`;
      from = start + numberAt(text, start).length;
      return piece;
    });
    batches.push(pieces.join(''));
  }
  return [...batches, text.slice(from)].join('');
}

/** In place, and several times as fast as a reviver. */
function restore(value: Json, text: string): Json {
  if (typeof value === 'number' && isTiny(value)) {
    const digits = numberAt(text, Math.round(value * 1e300) - 1);
    return digits.includes('e-') && String(Number(digits)) === digits ? Number(digits) : new ExactNumber(digits);
  }
  if (typeof value !== 'object' || value === null) return value;
  const members = value as Record<string | number, Json>;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    members[key] = restore(members[key] as Json, text);
  }
  return value;
}

function isTiny(value: number): boolean {
  return value > 0 && value < TINY;
}

export function stringifyJson(value: unknown, indent?: number): string {
  marking = true;
  try {
    const text = JSON.stringify(value, null, indent);
    return rawJSON ? text : text.replace(MARKED, '$1');
  } finally {
    marking = false;
  }
}

/** Whether they are the same JSON text, key order included. */
export function isSame(a: unknown, b: unknown): boolean {
  return a === b || (a !== undefined && b !== undefined && stringifyJson(a) === stringifyJson(b));
}

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

interface Survey {
  /** Where each number starts that a double would change. */
  readonly inexact: number[];
  readonly nodes: number;
}

/** One pass over the text, which refuses what would fill the stack or the memory before anything is built. */
function survey(text: string, what: string, maxDepth: number): Survey {
  const inexact: number[] = [];
  let nodes = 0;
  let depth = 0;
  for (let at = 0; at < text.length && nodes <= LIMITS.jsonNodes; at++) {
    const char = text[at] as string;
    if (char === '"') {
      at = endOfString(text, at);
    } else if (char === '{' || char === '[') {
      nodes++;
      if (++depth > maxDepth) {
        throw new GatewayError('invalid_request', `${what} nests deeper than the limit of ${maxDepth} levels`);
      }
    } else if (char === '}' || char === ']') {
      depth--;
    } else if (char === '-' || (char >= '0' && char <= '9')) {
      const digits = numberAt(text, at);
      if (!survivesDouble(digits)) {
        inexact.push(at);
        nodes++;
      }
      at += digits.length - 1;
    }
  }
  if (nodes > LIMITS.jsonNodes) {
    const limit = LIMITS.jsonNodes.toLocaleString('en-US');
    throw new GatewayError('too_large', `${what} has more than the limit of ${limit} objects, arrays and long numbers`);
  }
  return { inexact, nodes };
}

function numberAt(text: string, start: number): string {
  NUMBER.lastIndex = start;
  return NUMBER.exec(text)?.[0] ?? '-';
}

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}

/** A double holds any 15 digits, unless the exponent takes three. */
function survivesDouble(digits: string): boolean {
  if (digits.length <= 15 && !/[eE][+-]?\d{3}/.test(digits)) return true;
  const value = Number(digits);
  return String(value) === digits && !isTiny(value);
}
