/** Schemas carry the patterns of Python, Java, Go, Ruby and .NET. Each is read as its author meant it, or not at all. */

const LEADING_FLAGS = /^(\^?)\(\?([imsu]+)\)/;
const ESCAPE = String.raw`\\(?:[pPxu]\{[\w=]*\}|[pP][A-Z]|[^])`;
const OPEN_CLASS = String.raw`\[(?:\\[^]|[^\]\\])*`;
const UNCLOSED = new RegExp(`^${OPEN_CLASS}$`, 'u');
const TOKEN = new RegExp(String.raw`${ESCAPE}|${OPEN_CLASS}\]?|\(\?P<|\(\?P=\w+\)|\{(?:\d+(?:,\d*)?|,\d+)\}|[^]`, 'gu');
const CLASS_TOKEN = new RegExp(`${ESCAPE}|[^]`, 'gu');
const SET_OF_CHARACTERS = /^\\[dDsSwWpP]/;
/** A class inside a class, a POSIX class, or `]` as a class's first member. */
const FOREIGN_CLASS = /^\[(\^?\]|(\\.|[^\\[])*\[)/s;

const OUTSIDE_A_CLASS = new Map([
  ['\\A', '(?<![^])'],
  ['\\z', '(?![^])'],
  // Everywhere but in Python it also matches before a last newline.
  ['\\Z', '(?=\\n?(?![^]))'],
  ['(?P<', '(?<'],
  ['{', '\\{'],
  ['}', '\\}'],
  [']', '\\]'],
]);

/** Undefined if JavaScript can't say the same. */
export function readPattern(pattern: string): RegExp | undefined {
  return compiled(pattern) ?? translated(pattern);
}

/** As JSON Schema asks, and as the official clients compile it. */
export function isStandardPattern(pattern: string): boolean {
  return compiled(pattern) !== undefined;
}

/** Whether it leaves a group or a class open, which no language allows. Quotes and comments may hide a bracket. */
export function isUnbalanced(pattern: string): boolean {
  if (readPattern(pattern) || /\\Q|\(\?(#|[a-z]*x)|\[\^?\]/.test(pattern)) return false;
  const tokens: string[] = pattern.match(TOKEN) ?? [];
  const count = (...kinds: string[]): number => tokens.filter((token) => kinds.includes(token)).length;
  return tokens.some((token) => UNCLOSED.test(token)) || (count(']') === 0 && count('(', '(?P<') !== count(')'));
}

function compiled(source: string, flags = ''): RegExp | undefined {
  try {
    return new RegExp(source, [...new Set(`${flags}u`)].join(''));
  } catch {
    return undefined;
  }
}

function translated(pattern: string): RegExp | undefined {
  const tokens: string[] = pattern.replace(LEADING_FLAGS, '$1').match(TOKEN) ?? [];
  if (tokens.some((token) => UNCLOSED.test(token))) return undefined;
  if (tokens.includes(']') && tokens.some((token) => FOREIGN_CLASS.test(token))) return undefined;
  return compiled(tokens.map(translateToken).join(''), LEADING_FLAGS.exec(pattern)?.[2]);
}

function translateToken(token: string): string {
  if (token.startsWith('[')) return `[${translateClass(token.slice(1, -1))}]`;
  if (token.startsWith('(?P=')) return `\\k<${token.slice(4, -1)}>`;
  return OUTSIDE_A_CLASS.get(token) ?? translateEscape(token);
}

/** Beside a set such as `\w`, a hyphen stands for itself. */
function translateClass(members: string): string {
  const tokens = members.match(CLASS_TOKEN) ?? [];
  const isSet = (at: number): boolean => SET_OF_CHARACTERS.test(tokens[at] ?? '');
  return tokens
    .map((token, at) => (token === '-' && (isSet(at - 1) || isSet(at + 1)) ? '\\-' : translateEscape(token)))
    .join('');
}

function translateEscape(token: string): string {
  if (/^\\[pP][A-Z]$/.test(token)) return `${token.slice(0, 2)}{${token[2]}}`;
  if (token.startsWith('\\x{')) return `\\u${token.slice(2)}`;
  return /^\\[^A-Za-z\d]$/u.test(token) ? `\\u{${token.codePointAt(1)?.toString(16)}}` : token;
}
