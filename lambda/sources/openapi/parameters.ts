/** An operation's path, query, header and cookie parameters, as a tool's arguments. */

import type { Parameter } from '../../backends/http/config';
import { PARAMETER_STYLES, type ParameterPlace, type ParameterStyle } from '../../backends/http/config';
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { quote } from '../../core/names';
import { HEADER_VALUE } from '../../outbound/header-rules';
import { type OpenApiDocument, objectAt, textAt, textsAt, Unservable } from './document';
import { essenceOf, kindOf } from './media-types';
import { convertSchema } from './schema';
import { Shape } from './shape';

export const PLACEHOLDER = /\{([^{}]+)\}/g;
const PLACES: readonly Json[] = ['path', 'query', 'header', 'cookie'];
/** OpenAPI ignores parameters for the first three, and the others follow from the request. */
const SET_BY_GATEWAY = /^(accept|content-type|authorization|accept-encoding|content-length|host)$/i;
const API_VERSION = /^api[-_]?version$/i;

/** An argument, before it has a name of its own. */
export interface Input {
  readonly name: string;
  readonly in: ParameterPlace;
  readonly required: boolean;
  readonly schema: Json;
  readonly encoding?: Pick<Parameter, 'style' | 'explode' | 'allow_reserved' | 'content_type' | 'default'>;
  readonly isFile?: boolean;
  /** Whether an optional body needs it, once any of its fields is given. */
  readonly requiredInBody?: boolean;
}

export function parameterInputs(document: OpenApiDocument, path: string, parameters: readonly JsonObject[]): Input[] {
  const placeholders = new Set([...path.matchAll(PLACEHOLDER)].map((match) => match[1] as string));
  const inputs: Input[] = [];
  for (const parameter of parameters) {
    const name = parameter.name as string;
    if (!PLACES.includes(parameter.in as string)) {
      throw new Unservable(`The parameter ${quote(name)} is not in the path, the query, a header or a cookie`);
    }
    if (parameter.in === 'header' && SET_BY_GATEWAY.test(name)) continue;
    if (parameter.in === 'path' && !placeholders.delete(name)) {
      throw new Unservable(`The path has no place for its parameter ${quote(name)}`);
    }
    inputs.push(inputOf(document, parameter));
  }
  for (const name of placeholders) inputs.push({ name, in: 'path', required: true, schema: { type: 'string' } });
  return inputs.sort((a, b) => PLACES.indexOf(a.in) - PLACES.indexOf(b.in));
}

function inputOf(document: OpenApiDocument, parameter: JsonObject): Input {
  const name = parameter.name as string;
  const place = parameter.in as ParameterPlace;
  const [type, media] = Object.entries(objectAt(parameter.content))[0] ?? [];
  const schema = convertSchema(document, type ? objectAt(media).schema : parameter.schema);
  const isJson = type !== undefined && kindOf(type) === 'json';
  if (type && !isJson && objectAt(schema).type !== 'string') {
    throw new Unservable(`The parameter ${quote(name)} would have to be written as ${quote(type)}`);
  }
  const required = place === 'path' || parameter.required === true || parameter.required === 'true';
  // A server applies an optional query parameter's default itself. A version's is the one that the document describes.
  const sendsDefault = !type && place !== 'path' && (required || place === 'header' || API_VERSION.test(name));
  const fallback = sendsDefault ? defaultOf(new Shape(document, parameter.schema), required) : undefined;
  return {
    name,
    in: place,
    required: required && fallback === undefined,
    schema: annotate(schema, parameter),
    encoding: isJson
      ? { content_type: essenceOf(type) }
      : { ...styleOf(name, place, parameter), ...(fallback && { default: fallback }) },
  };
}

/** Its default, or the only value that a required parameter can have. */
function defaultOf(shape: Shape, required: boolean): string | undefined {
  const values = textsAt(shape.get('enum') ?? [shape.get('const') ?? null]);
  const [text] = textsAt([shape.get('default') ?? (required && values.length === 1 ? (values[0] as string) : null)]);
  if (!text || text.includes('${') || !HEADER_VALUE.test(text)) return undefined;
  return values.length === 0 || values.includes(text) ? text : undefined;
}

/** @param fields A parameter, or a form field's encoding. */
export function styleOf(
  name: string,
  place: ParameterPlace,
  { style, explode, allowReserved }: JsonObject,
): Input['encoding'] {
  const styles: readonly Json[] = PARAMETER_STYLES[place];
  if (style && !styles.includes(style)) {
    throw new Unservable(`The style of ${quote(name)} must be ${styles.join(' or ')} in the ${place}`);
  }
  return {
    ...(style ? { style: style as ParameterStyle } : {}),
    ...(typeof explode === 'boolean' && { explode }),
    ...(allowReserved === true && place === 'query' && { allow_reserved: true }),
  };
}

/** Adds what a parameter or a body says of its value. */
export function annotate(schema: Json, { description, deprecated, example }: JsonObject): Json {
  if (!isJsonObject(schema)) return schema;
  return {
    ...schema,
    ...(textAt(description) ? { description: textAt(description) } : {}),
    ...(deprecated === true ? { deprecated } : {}),
    ...(example === undefined ? {} : { examples: [example] }),
  };
}

/** Adds a sentence to an argument's description. */
export function withRemark(schema: Json, remark: string): Json {
  if (schema === false) return schema;
  const { description } = objectAt(schema);
  return { ...objectAt(schema), description: `${textAt(description) ?? ''}\n\n${remark}`.trim() };
}
