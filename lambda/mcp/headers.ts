/** The `Mcp-*` headers that mirror a stateless request's body: the gateway checks them and the bridge sends them. */
import { isJsonObject, type Json, type JsonObject } from '../core/json';

const ENCODED = /^=\?base64\?(.*)\?=$/s;
const PLAIN = /^(?! )[\x20-\x7e]*(?<! )$/;
const BASE64 = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;

const NAME_PARAM = new Map([
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
  ['tasks/get', 'taskId'],
  ['tasks/update', 'taskId'],
  ['tasks/cancel', 'taskId'],
]);

/** What `Mcp-Name` must say, for the methods that carry it. */
export function mirroredName(method: string, params: JsonObject | undefined): string | undefined {
  const value = params?.[NAME_PARAM.get(method) ?? ''];
  return NAME_PARAM.has(method) && typeof value === 'string' ? value : undefined;
}

/** Each `Mcp-Param-*` header that the schema's `x-mcp-header` marks define, with its argument if one was given. */
export function mirroredArguments(schema: JsonObject, args: Json | undefined): [string, Json | undefined][] {
  if (!isJsonObject(schema.properties)) return [];
  return Object.entries(schema.properties).flatMap(([name, property]) => {
    if (!isJsonObject(property)) return [];
    const value = isJsonObject(args) && Object.hasOwn(args, name) ? (args[name] ?? undefined) : undefined;
    const header = property['x-mcp-header'];
    return typeof header === 'string' ? [[`Mcp-Param-${header}`, value]] : mirroredArguments(property, value);
  });
}

export function encodeHeaderValue(text: string): string {
  return PLAIN.test(text) && !ENCODED.test(text) ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
}

/** Undefined if the value is malformed. */
export function decodeHeaderValue(value: string): string | undefined {
  const encoded = ENCODED.exec(value)?.[1];
  if (encoded === undefined) return /^[\t\x20-\x7e]*$/.test(value) ? value : undefined;
  return BASE64.test(encoded) ? Buffer.from(encoded, 'base64').toString() : undefined;
}
