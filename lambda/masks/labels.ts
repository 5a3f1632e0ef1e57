/** Finds values in text that isn't JSON by the name that stands before them. */
import { type Finding, isIdentifierName } from '../core/detectors';

/** `name=`, `name: `, `"name": ` with its quotes escaped or not, `<name>`, and `--name `. */
const LABEL =
  /(?<![\w-])([\w-]{2,80})(?:\]?\\{0,7}["']?\]? {0,8}(?:=>|[:=])[ \t]{0,8}|(?<=<[\w:-]{2,80})>|(?<=--[\w-]{2,78}) (?!-))/g;
/** Every label has one, and it is much quicker to look for. */
const LABEL_SIGN = /[:=>]|--/;
const OPENING_QUOTE = /\\{0,7}["']/y;
const WORD = /(?:(?:bearer|basic|token) +)?[^\s&"<]+/iy;
const REST_OF_LINE = /.+/y;
const ELEMENT_TEXT = /(?:<!\[CDATA\[)?[^<]+/y;

/** The values that follow a hidden name, and where those begin that follow an identifier's. */
export function findLabelled(
  text: string,
  isHidden: (name: string) => unknown,
): { values: Finding[]; identifiers: Set<number> } {
  const [values, identifiers]: [Finding[], Set<number>] = [[], new Set()];
  if (!LABEL_SIGN.test(text)) return { values, identifiers };
  LABEL.lastIndex = 0;
  for (let label = LABEL.exec(text); label; label = LABEL.exec(text)) {
    const [name, at] = [label[1] as string, LABEL.lastIndex];
    if (isHidden(name)) {
      const value = valueAfter(text, label);
      if (value.end > value.start) values.push(value);
      LABEL.lastIndex = value.end;
    } else if (isIdentifierName(name)) {
      identifiers.add(at + matchAt(OPENING_QUOTE, text, at).length);
    }
  }
  return { values, identifiers };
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

function matchAt(sticky: RegExp, text: string, at: number): string {
  sticky.lastIndex = at;
  return sticky.exec(text)?.[0] ?? '';
}
