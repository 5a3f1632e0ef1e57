/** OpenAPI's ways of writing a value into a path, a query, a header or a cookie. */
import { isJsonObject, type Json, stringifyJson } from '../../core/json';
import { isJsonType } from '../../outbound/media-type';
import { percentEncode } from '../../outbound/urls';
import type { Parameter } from './config';

/** A name as it is meant, and its value already encoded. */
export type Pair = readonly [name: string, encoded: string];

type Encode = (text: string) => string;

const DELIMITERS: Readonly<Record<string, string>> = { spaceDelimited: ' ', pipeDelimited: '|', tabDelimited: '\t' };

/** The styles end at one level; what nests deeper is written as JSON. */
export function asText(value: Json | undefined): string {
  return typeof value === 'string' ? value : stringifyJson(value);
}

/** `&`, `#`, `+`, `;` and `=` stay encoded even so: they would end the value or change it. */
function keepingReserved(text: string): string {
  return percentEncode(text).replace(/%(21|24|27|28|29|2A|2C|2F|3A|3F|40|5B|5D)/g, (code) => decodeURIComponent(code));
}

/** What would end a cookie, or can't stand in a header, is encoded even so. */
function keepingCookieOctets(text: string): string {
  return text.replace(/[^\x20-\x3a\x3c-\x7e]+/g, percentEncode);
}

function membersOf(value: object): [string, Json][] {
  return Object.entries(value).filter(([, member]) => member != null);
}

/** An array's items, an object's names and values, or the value alone. */
function itemsOf(value: Json, explode: boolean, encode: Encode): string[] {
  if (Array.isArray(value)) return membersOf(value).map(([, item]) => encode(asText(item)));
  if (!isJsonObject(value)) return [encode(asText(value))];
  return membersOf(value).map(([key, member]) => `${encode(key)}${explode ? '=' : ','}${encode(asText(member))}`);
}

function asDeclared(value: Json, { content_type }: Parameter): Json {
  return isJsonType(content_type) ? stringifyJson(value) : value;
}

export function inPath(name: string, given: Json, parameter: Parameter): string {
  const { style = 'simple', explode = false } = parameter;
  const value = asDeclared(given, parameter);
  const items = itemsOf(value, explode, percentEncode);
  if (style === 'label') return `.${items.join(explode ? '.' : ',')}`;
  if (style !== 'matrix') return items.join(',');
  if (explode && isJsonObject(value)) return items.map((item) => `;${item}`).join('');
  return (explode ? items : [items.join(',')]).map((item) => `;${percentEncode(name)}${item && `=${item}`}`).join('');
}

export function inHeader(value: Json, parameter: Parameter): string {
  return itemsOf(asDeclared(value, parameter), parameter.explode ?? false, (text) => text).join(',');
}

function encoderOf(parameter: Parameter): Encode {
  if (parameter.style === 'cookie') return keepingCookieOctets;
  return parameter.allow_reserved && parameter.in === 'query' ? keepingReserved : percentEncode;
}

/** For a query, a cookie or a form. */
export function inPairs(name: string, given: Json, parameter: Parameter, encode = encoderOf(parameter)): Pair[] {
  const { style = 'form', explode = style === 'form' || style === 'cookie' } = parameter;
  const value = asDeclared(given, parameter);
  if (style === 'deepObject') return nested(name, value, encode);
  if (explode && isJsonObject(value)) return membersOf(value).map(([key, member]) => [key, encode(asText(member))]);

  const items = itemsOf(isJsonObject(value) ? membersOf(value).flat() : value, false, encode);
  if (explode) return items.map((item) => [name, item]);
  const delimiter = DELIMITERS[style];
  return items.length === 0 ? [] : [[name, items.join(delimiter ? encode(delimiter) : ',')]];
}

function nested(name: string, value: Json, encode: Encode): Pair[] {
  if (!Array.isArray(value) && !isJsonObject(value)) return [[name, encode(asText(value))]];
  return membersOf(value).flatMap(([key, member]) => nested(`${name}[${key}]`, member, encode));
}

export function writePair([name, encoded]: Pair): string {
  return `${percentEncode(name)}=${encoded}`;
}
