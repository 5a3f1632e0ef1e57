/** Masks text that isn't JSON: by shape, by the name before a value, and wherever a known secret is repeated. */
import {
  DETECTION_LENGTH,
  type Finding,
  findCards,
  findSecrets,
  isIdentifierName,
  isSecretName,
} from '../../core/detectors';

export const MASK = '[redacted]';

/** Too short for any shape, as most keys and numbers are. */
const PLAIN_WORD = /^\w{0,13}$/;
/** `name=`, `name: `, `"name": ` with its quotes escaped or not, `<name>`, and `--name `. */
const LABEL =
  /(?<![\w-])([\w-]{2,80})(?:\]?\\{0,7}["']?\]? {0,8}(?:=>|[:=])[ \t]{0,8}|(?<=<[\w:-]{2,80})>|(?<=--[\w-]{2,78}) (?!-))/g;
const OPENING_QUOTE = /\\{0,7}["']/y;
const WORD = /(?:(?:bearer|basic|token) +)?[^\s&"<]+/iy;
const REST_OF_LINE = /.+/y;
const ELEMENT_TEXT = /(?:<!\[CDATA\[)?[^<]+/y;
const CARD_STUMP = /(?<!\w)[2-6]\d{3}[\d -]{3,18}$/;
/** A shorter secret is not looked for inside a longer word or number. */
const DISTINCTIVE_LENGTH = 8;

export interface ProseOptions {
  /** The text goes on, so its end may be the start of a secret, and is left out. */
  readonly open?: boolean;
  readonly known?: readonly string[];
  /** What the text is the value of. */
  readonly name?: string;
}

export function maskProse(text: string, { open, known = [], name = '' }: ProseOptions = {}): string {
  const repeats = known.filter((secret) => text.length >= Math.min(secret.length, DETECTION_LENGTH));
  const findings = [
    ...(PLAIN_WORD.test(text) ? [] : [...findByNameOrShape(text, name), ...findStumps(text, known)]),
    ...repeats.flatMap((secret) => findRepeats(text, secret)),
  ].sort((a, b) => a.start - b.start);

  const shownEnd = open ? Math.max(text.length - DETECTION_LENGTH, 0) : text.length;
  let [masked, from] = ['', 0];
  for (const { start, end, shown = MASK } of findings) {
    if (start >= shownEnd) break;
    if (start >= from) masked += text.slice(from, start) + shown;
    from = Math.max(from, end);
  }
  return masked + text.slice(from, shownEnd);
}

function findByNameOrShape(text: string, name: string): Finding[] {
  const { secrets, identifiers } = findLabelled(text);
  const isIdentifier = ({ start }: Finding): boolean =>
    identifiers.has(start) || (start === 0 && isIdentifierName(name));
  return [...secrets, ...findSecrets(text), ...findCards(text).filter((card) => !isIdentifier(card))];
}

/** The values that follow a secret's name, and where those begin that follow an identifier's. */
function findLabelled(text: string): { secrets: Finding[]; identifiers: Set<number> } {
  const [secrets, identifiers]: [Finding[], Set<number>] = [[], new Set()];
  for (let label = LABEL.exec(text); label; label = LABEL.exec(text)) {
    const [name, at] = [label[1] as string, LABEL.lastIndex];
    if (isSecretName(name)) {
      const value = valueAfter(text, label);
      if (value.end > value.start) secrets.push(value);
      LABEL.lastIndex = value.end;
    } else if (isIdentifierName(name)) {
      identifiers.add(at + matchAt(OPENING_QUOTE, text, at).length);
    }
  }
  return { secrets, identifiers };
}

function valueAfter(text: string, { 0: label, index }: RegExpExecArray): Finding {
  const start = index + label.length;
  const through = (pattern: RegExp): Finding => ({ start, end: start + matchAt(pattern, text, start).length });
  if (/\w>$/.test(label)) return through(ELEMENT_TEXT);
  const quote = matchAt(OPENING_QUOTE, text, start);
  if (quote) return { start: start + quote.length, end: closingQuote(text, quote, start + quote.length) };
  if (text[start] === '{' || text[start] === '[') return { start, end: closingBracket(text, start) };
  // In a header, YAML or an environment file, the value is the rest of its line.
  const startsLine = /(^|\n)[ \t>-]*$/.test(text.slice(Math.max(index - 32, 0), index));
  return through(startsLine && !/[a-z]=$|^--/.test(label) ? REST_OF_LINE : WORD);
}

function closingQuote(text: string, quote: string, from: number): number {
  let end = text.indexOf(quote, from);
  while (end !== -1 && text[end - 1] === '\\') end = text.indexOf(quote, end + 1);
  return end === -1 ? text.length : end;
}

function closingBracket(text: string, start: number): number {
  for (let [at, depth] = [start, 0]; at < text.length; at++) {
    const char = text[at] as string;
    if (char === '"' || char === "'") at = closingQuote(text, char, at + 1);
    else if (char === '{' || char === '[') depth++;
    else if ((char === '}' || char === ']') && --depth === 0) return at + 1;
  }
  return text.length;
}

function findRepeats(text: string, secret: string): Finding[] {
  const findings: Finding[] = [];
  const head = secret.slice(0, DETECTION_LENGTH);
  for (let start = text.indexOf(head); start !== -1; start = text.indexOf(head, start + head.length)) {
    const end = start + secret.length;
    const inWord = /[a-z\d]/i.test(text.charAt(start - 1) + text.charAt(end));
    if (secret.length >= DISTINCTIVE_LENGTH || !inWord) findings.push({ start, end });
  }
  return findings;
}

/** An error quotes only the start of a backend's answer, and that cut may have fallen in a card number or a secret. */
function findStumps(text: string, known: readonly string[]): Finding[] {
  const end = text.lastIndexOf('…');
  if (end === -1) return [];
  const tail = text.slice(Math.max(end - DETECTION_LENGTH, 0), end);
  const stumps = [CARD_STUMP.exec(tail)?.[0] ?? '', ...known.map((secret) => overlap(tail, secret))];
  return stumps.filter((stump) => stump !== '').map((stump) => ({ start: end - stump.length, end }));
}

/** The longest end of `text` that `secret` begins with, if that is two characters or more. */
function overlap(text: string, secret: string): string {
  const head = secret.slice(0, 2);
  let start = text.indexOf(head);
  while (start !== -1 && !secret.startsWith(text.slice(start))) start = text.indexOf(head, start + 1);
  return start === -1 ? '' : text.slice(start);
}

function matchAt(sticky: RegExp, text: string, at: number): string {
  sticky.lastIndex = at;
  return sticky.exec(text)?.[0] ?? '';
}
