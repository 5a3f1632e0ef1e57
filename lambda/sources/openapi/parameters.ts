/** An operation's path, query, header and cookie parameters, as a tool's arguments. */

import type { Parameter } from '../../backends/http/config';
import { PARAMETER_STYLES, type ParameterPlace, type ParameterStyle } from '../../backends/http/config';
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { quote } from '../../core/names';
import { type OpenApiDocument, objectAt, textAt, Unservable } from './document';
import { essenceOf, kindOf } from './media-types';
import { convertSchema } from './schema';

export const PLACEHOLDER = /\{([^{}]+)\}/g;
const PLACES: readonly Json[] = ['path', 'query', 'header', 'cookie'];
/** OpenAPI ignores parameters for the first three, and the others follow from the request. */
const SET_BY_GATEWAY = /^(accept|content-type|authorization|accept-encoding|content-length|host)$/i;

/** An argument, before it has a name of its own. */
export interface Input {
  readonly name: string;
  readonly in: ParameterPlace;
  readonly required: boolean;
  readonly schema: Json;
  readonly encoding?: Pick<Parameter, 'style' | 'explode' | 'allow_reserved' | 'content_type'>;
  readonly isFile?: boolean;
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
  return {
    name,
    in: place,
    required: place === 'path' || parameter.required === true || parameter.required === 'true',
    schema: annotate(schema, parameter),
    encoding: isJson ? { content_type: essenceOf(type) } : styleOf(name, place, parameter),
  };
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
