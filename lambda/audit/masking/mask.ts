/**
 * Masks the start of a text of any size. JSON is followed token by token, so that names and schemas apply to it without
 * its being parsed whole, and what isn't masked stays exactly as it was written.
 */
import { LRUCache } from 'lru-cache';
import { isSecretName, MASK } from '../../core/detectors';
import { stringOf, type Token, tokensOf } from './json-tokens';
import { maskProse, type ProseOptions } from './prose';
import { type Marks, NO_MARKS } from './schema-marks';

/** How far past what is kept a text is read. Masks shorten it, and a secret is known only from enough of it. */
export const READ_AHEAD = 8_192;
/** JSON in a string in JSON, and so on. */
const MAX_EMBEDDING = 3;
/** The longest start of an escape that a cut can leave, as in `\u00e`. */
const PART_OF_ESCAPE = 5;
const SCALAR = /^(?:-?\d[\d.eE+-]*|true|false|null)$/;

/** The same few keys come again in each row and each call. */
const secretNames = new LRUCache<string, boolean>({
  maxSize: 64 * 1024,
  sizeCalculation: (_, name) => name.length + 1,
  memoMethod: (name) => isSecretName(name),
});

export interface Rules {
  readonly marks?: Marks;
  /** Secrets to mask wherever they are repeated. */
  readonly known?: readonly string[];
  /** The toolkit's own masks, which go first. */
  readonly byPolicy?: (text: string) => string;
}

export interface Masked {
  readonly text: string;
  /** Whether it stands for all of the original. */
  readonly whole: boolean;
}

/** @param wanted How many characters are of use. Time and memory are linear in that. */
export function maskStart(text: string, wanted: number, rules: Rules = {}): Masked {
  // A slice would keep the whole text alive.
  const head = Buffer.from(text.slice(0, wanted + READ_AHEAD)).toString();
  return mask(rules.byPolicy?.(head) ?? head, { ...rules, open: head.length < text.length, wanted, embedding: 0 });
}

/** Whether a member's name announces a secret. In a list of headers or variables, that name is in a sibling. */
export function announcesSecret(key: string, siblingName: unknown): boolean {
  return secretNames.memo(/^value$/i.test(key) && typeof siblingName === 'string' ? siblingName : key);
}

interface Options extends Rules, ProseOptions {
  readonly wanted: number;
  readonly embedding: number;
}

/** An object or array that has been opened. */
interface Container {
  readonly marks: Marks;
  /** Of the member or item being read; undefined where an object's next key is due. */
  key: string | number | undefined;
  /** The key that the container is under, which an array's items take as theirs. */
  readonly name: string;
  siblingName?: string;
}

function mask(text: string, options: Options): Masked {
  const isJson = options.embedding <= MAX_EMBEDDING && /^\s*[{[]/.test(text);
  const json = isJson ? maskJson(text, options) : { text: '', read: 0 };
  if (json.read === undefined) return { text: json.text, whole: false };
  const rest = json.read < text.length ? maskProse(text.slice(json.read), options) : '';
  return { text: json.text + rest, whole: !options.open };
}

/** `read` is how much of the text was JSON; undefined if it was left off for being long enough, or cut. */
function maskJson(text: string, options: Options): { text: string; read?: number } {
  const { marks: rootMarks = NO_MARKS, known, open, wanted, embedding } = options;
  const containers: Container[] = [];
  const tokens = tokensOf(text);
  let masked = '';
  // Text that turns out not to be JSON is read again from the start of the member in which it did.
  let settled = { text: '', read: 0 };
  let valueIsDue = true;

  for (const token of tokens) {
    if (masked.length > wanted) return { text: masked };
    const first = token.text[0] as string;
    const inside = containers.at(-1);
    const name = typeof inside?.key === 'string' ? inside.key : (inside?.name ?? '');
    const isCut = open && (token.unclosed ? text.length - token.end <= PART_OF_ESCAPE : token.end === text.length);

    if (first.trim() === '') {
      masked += token.text;
    } else if (first === ':') {
      if (valueIsDue || typeof inside?.key !== 'string') return settled;
      masked += first;
      valueIsDue = true;
    } else if (first === ',' || first === '}' || first === ']') {
      if (!inside) return settled;
      if (first === ',') inside.key = typeof inside.key === 'number' ? inside.key + 1 : undefined;
      else containers.pop();
      masked += first;
      valueIsDue = first === ',' || containers.length === 0;
      settled = { text: masked, read: token.end };
    } else if (!valueIsDue || (token.unclosed && !isCut)) {
      return settled;
    } else if (inside && inside.key === undefined) {
      if (isCut) return { text: masked };
      if (first !== '"') return settled;
      inside.key = stringOf(token);
      masked += rewritten(token, inside.key, maskProse(inside.key));
      valueIsDue = false;
    } else {
      const opens = first === '{' || first === '[';
      if (!opens && first !== '"' && isCut) return { text: masked };
      if (!opens && (!inside || (first !== '"' && !SCALAR.test(token.text)))) return settled;
      const marks = inside ? inside.marks.at(inside.key as string | number) : rootMarks;
      const isNamed = typeof inside?.key === 'string' && announcesSecret(inside.key, inside.siblingName);
      valueIsDue = false;

      if ('tfn'.includes(first)) {
        masked += token.text;
      } else if (marks.secret || isNamed) {
        masked += `"${MASK}"`;
        if (isCut || (opens && !skipContainer(tokens)))
          return open ? { text: masked } : { text: masked, read: text.length };
      } else if (opens) {
        containers.push({ marks, name, key: first === '[' ? 0 : undefined });
        masked += first;
        valueIsDue = true;
        settled = { text: masked, read: token.end };
      } else {
        const value = first === '"' ? stringOf(token) : token.text;
        // Models write objects as JSON text, so the schema's marks go on inside a string.
        const inner = { marks, known, name, open: token.unclosed, wanted: Infinity, embedding: embedding + 1 };
        const shown = mask(value, inner).text;
        if (token.unclosed) return { text: masked + JSON.stringify(shown).slice(0, -1) };
        masked += rewritten(token, value, shown);
        if (inside && /^(name|key)$/i.test(name)) inside.siblingName = value;
      }
    }
  }
  return open ? { text: masked } : { text: masked, read: text.length };
}

function rewritten(token: Token, value: string, shown: string): string {
  return shown === value ? token.text : JSON.stringify(shown);
}

/** Reads on to the end of the container that has just opened. False if that can't be found. */
function skipContainer(tokens: Iterator<Token>): boolean {
  for (let depth = 1; depth > 0; ) {
    const { done, value: token } = tokens.next();
    if (done || token.unclosed) return false;
    if (token.text === '{' || token.text === '[') depth++;
    if (token.text === '}' || token.text === ']') depth--;
  }
  return true;
}
