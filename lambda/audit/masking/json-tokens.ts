/** Reads JSON text that may stop anywhere, or turn out not to be JSON. */

// biome-ignore lint/suspicious/noControlCharactersInRegex: a JSON string may not hold them
const TOKEN = /"(?:[^"\\\x00-\x1f]+|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*("?)|[{}[\],:]|\s+|[^\s"{}[\],:]+/y;

export interface Token {
  readonly text: string;
  readonly start: number;
  readonly end: number;
  /** A string that ends, between characters, before its closing quote. */
  readonly unclosed: boolean;
}

export function* tokensOf(text: string): Generator<Token> {
  for (let start = 0; start < text.length; ) {
    TOKEN.lastIndex = start;
    const [token, closing] = TOKEN.exec(text) as RegExpExecArray;
    yield { text: token, start, end: start + token.length, unclosed: closing === '' };
    start += token.length;
  }
}

export function stringOf({ text, unclosed }: Token): string {
  const whole = unclosed ? `${text}"` : text;
  return whole.includes('\\') ? JSON.parse(whole) : whole.slice(1, -1);
}
