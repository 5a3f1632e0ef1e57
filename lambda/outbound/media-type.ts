/** Quoted values are stepped over, since a `;` in one starts no parameter. */
const QUOTED_OR_CHARSET = /"(?:[^"\\]|\\.)*"?|;\s*charset\s*=\s*["']?([\w.:-]+)/gi;

/** `text/html; charset=utf-8` → `text/html`. */
export function essenceOf(contentType = ''): string {
  return (contentType.split(/[;,]/, 1)[0] as string).trim().toLowerCase();
}

export function charsetOf(contentType = ''): string | undefined {
  if (!contentType.includes(';')) return undefined;
  return Array.from(contentType.matchAll(QUOTED_OR_CHARSET), (match) => match[1]).find(Boolean);
}

export function isJsonType(contentType: string | undefined): boolean {
  return /[/+]json$/.test(essenceOf(contentType));
}
