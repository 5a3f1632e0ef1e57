/** A result as a person would read it. Images and other binary blocks are only named. */
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { LongText } from '../../core/long-text';
import { startOfJson } from './cut';

/**
 * The lines of a tool's result, a prompt or a resource. Each is made only when it is asked for.
 * @param length How much of one is of use.
 */
export function* textsOf(result: JsonObject, length: number): Generator<string> {
  let isEmpty = true;
  for (const block of blocksOf(result)) {
    isEmpty = false;
    if (typeof block.text !== 'string') yield `[${labelOf(block)}]`;
    const text =
      LongText.of(block)?.start(length) ??
      block.text ??
      (isJsonObject(block.resource) ? block.resource.text : undefined);
    if (typeof text === 'string') yield text;
  }
  if (isEmpty) yield startOfJson(result.structuredContent ?? result, length);
}

export function* blocksOf({ content, messages, contents }: JsonObject): Generator<JsonObject> {
  yield* objectsIn(content);
  for (const message of objectsIn(messages)) if (isJsonObject(message.content)) yield message.content;
  for (const resource of objectsIn(contents)) yield { type: 'resource', resource };
}

function* objectsIn(list: Json | undefined): Generator<JsonObject> {
  for (const item of Array.isArray(list) ? list : []) if (isJsonObject(item)) yield item;
}

function labelOf({ type, mimeType, uri, resource }: JsonObject): string {
  const parts = [type, mimeType, isJsonObject(resource) ? resource.uri : uri];
  return parts.filter((part) => typeof part === 'string').join(' ');
}
