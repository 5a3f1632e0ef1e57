/** Writes a large result as JSON a piece at a time, so that other callers' requests run in between. */
import { isJsonObject, type Json, type JsonObject, stringifyJson } from '../core/json';
import { isLongerThan, roughLength } from '../core/json-length';
import { LongText } from '../core/long-text';
import type { Share } from '../core/share';
import { slicesOf } from '../core/slices-of';

const PIECE_LENGTH = 64 * 1024;

/** The text that `stringifyJson` gives, as chunks of UTF-8, or undefined if it passes `maxBytes`. */
export async function encodeInTurns(value: JsonObject, share: Share, maxBytes: number): Promise<Buffer[] | undefined> {
  await share.hold(roughLength(value));
  const chunks: Buffer[] = [];
  let text = '';
  let bytes = 0;
  for (const piece of piecesOf(value)) {
    text += piece;
    if (text.length < PIECE_LENGTH) continue;
    const chunk = Buffer.from(text);
    chunks.push(chunk);
    text = '';
    bytes += chunk.length;
    if (bytes > maxBytes) return undefined;
    await share.turn();
  }
  return bytes + Buffer.byteLength(text) > maxBytes ? undefined : [...chunks, Buffer.from(text)];
}

function* piecesOf(value: Json): Generator<string> {
  if (typeof value === 'string' && value.length > PIECE_LENGTH) {
    yield* piecesOfText([value]);
  } else if (Array.isArray(value) && isLongerThan(value, PIECE_LENGTH)) {
    yield* piecesOfList(value);
  } else if (isJsonObject(value) && isLongerThan(value, PIECE_LENGTH)) {
    let before = '';
    yield '{';
    for (const key of Object.keys(value)) {
      const member = value[key];
      if (member === undefined) continue;
      yield `${before}${JSON.stringify(key)}:`;
      const long = key === 'text' && LongText.of(value);
      yield* long ? piecesOfText(long.pieces) : piecesOf(member);
      before = ',';
    }
    yield '}';
  } else {
    yield stringifyJson(value);
  }
}

function* piecesOfText(parts: readonly string[]): Generator<string> {
  yield '"';
  for (const part of parts) for (const slice of slicesOf(part, PIECE_LENGTH)) yield JSON.stringify(slice).slice(1, -1);
  yield '"';
}

/** Small items are written many at once. */
function* piecesOfList(items: readonly Json[]): Generator<string> {
  for (let from = 0; from < items.length; ) {
    yield from === 0 ? '[' : ',';
    let to = from;
    for (let length = 0; to < items.length; to++) {
      length += roughLength(items[to], PIECE_LENGTH);
      if (length > PIECE_LENGTH) break;
    }
    if (to > from) yield stringifyJson(items.slice(from, to)).slice(1, -1);
    else yield* piecesOf(items[to++] as Json);
    from = to;
  }
  yield ']';
}
