/**
 * Whether `uri` could come from an RFC 6570 template: its literal parts are all there, in order. That is enough to
 * choose an upstream, which has the last word, and unlike a regular expression it can't be made to backtrack.
 */
export function matchesTemplate(template: string, uri: string): boolean {
  const [first = '', ...rest] = template.split(/\{[^{}]*\}/);
  const last = rest.pop();
  if (last === undefined) return uri === first;
  if (!uri.startsWith(first)) return false;
  let from = first.length;
  for (const literal of rest) {
    const at = uri.indexOf(literal, from);
    if (at === -1) return false;
    from = at + literal.length;
  }
  return uri.endsWith(last) && uri.length - last.length >= from;
}
