/** Shortens text and JSON to a size, and marks where. */
import { isJsonObject, type Json, stringifyJson } from '../../core/json';
import { type Token, tokensOf } from '../masking/json-tokens';

const CUT_MARK = '…[cut]';
const CUT_MEMBER = `"${CUT_MARK}":null`;
const MARK_BYTES = Buffer.byteLength(CUT_MARK);

/** At most `bytes` of UTF-8, in whole characters. */
export function cutText(text: string, bytes: number): string {
  return startOf(text, bytes - MARK_BYTES) + CUT_MARK;
}

/** Valid JSON of at most `bytes`, from compact JSON or the start of it. Its last string or key ends in the mark. */
export function cutJson(text: string, bytes: number): string {
  let [closers, used] = ['', 0];
  let last = { start: 0, closers, used, isKey: false, string: '' };
  // The quote stands for the key or value that was to come next, if the text stops before one.
  for (const token of tokensOf(`${text}"`)) {
    if (used + closers.length + Buffer.byteLength(CUT_MEMBER) > bytes) break;
    const before = text.charAt(token.start - 1);
    const isKey = closers.startsWith('}') && before !== ':';
    if (/^[{[,:]$/.test(before)) {
      last = { start: token.start, closers, used, isKey, string: token.text.startsWith('"') ? token.text : '' };
    }
    if (token.text === '{' || token.text === '[') closers = (token.text === '{' ? '}' : ']') + closers;
    if (token.text === '}' || token.text === ']') closers = closers.slice(1);
    used += Buffer.byteLength(token.text);
  }
  const room = bytes - last.used - last.closers.length - MARK_BYTES - 1;
  // Read as a token again, the string loses any half of an escape.
  const { text: string, unclosed } = tokensOf(startOf(last.string || '"', room)).next().value as Token;
  const ending = last.isKey ? CUT_MEMBER : `${unclosed ? string : string.slice(0, -1)}${CUT_MARK}"`;
  return text.slice(0, last.start) + ending + last.closers;
}

/** A value's JSON text if that is no longer than `length`, and otherwise a longer text that begins as it does. */
export function startOfJson(value: Json, length: number): string {
  let left = length;
  const pruned = (part: Json | undefined): Json | undefined => {
    left--;
    if (typeof part === 'string') {
      const start = part.slice(0, Math.max(left, 0) + 1);
      left -= start.length;
      return start;
    }
    if (Array.isArray(part)) {
      const items: Json[] = [];
      while (left >= 0 && items.length < part.length) items.push(pruned(part[items.length]) ?? null);
      return items;
    }
    if (!isJsonObject(part)) return part;
    const members: [string, Json | undefined][] = [];
    for (const key of Object.keys(part)) {
      if (left < 0) break;
      if (part[key] === undefined) continue;
      left -= key.length;
      members.push([key, pruned(part[key])]);
    }
    return Object.fromEntries(members);
  };
  return stringifyJson(pruned(value));
}

function startOf(text: string, bytes: number): string {
  const buffer = Buffer.allocUnsafe(Math.max(bytes, 0));
  return buffer.toString('utf8', 0, buffer.write(text));
}
