/** How much a call carried, for usage. Nothing is printed to find out, since a message may be many megabytes. */
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { LongText } from '../../core/long-text';
import { blocksOf } from './result-text';

/** As compact JSON, with each escape counted as the character that it stands for. */
export function jsonBytes(value: Json | undefined): number {
  if (typeof value === 'string') return Buffer.byteLength(value) + 2;
  // Each part is followed by a comma or the closing bracket.
  let bytes = 1;
  if (Array.isArray(value)) for (const item of value) bytes += jsonBytes(item) + 1;
  else if (!isJsonObject(value)) return String(value ?? null).length;
  else for (const key in value) if (value[key] !== undefined) bytes += jsonBytes(key) + jsonBytes(value[key]) + 2;
  return Math.max(bytes, 2);
}

/** Its blocks' texts and encoded data; or, if it has no blocks, its structured content. */
export function resultBytes(result: JsonObject): number {
  let bytes = 0;
  for (const block of blocksOf(result)) {
    const { text, data, blob } = isJsonObject(block.resource) ? block.resource : block;
    const content = text ?? data ?? blob;
    if (typeof content === 'string') bytes += LongText.of(block)?.bytes ?? Buffer.byteLength(content);
  }
  return bytes === 0 && result.structuredContent !== undefined ? jsonBytes(result.structuredContent) : bytes;
}
