/** Finds a document's operations, and gives the inputs of each in OpenAPI 3's terms. */

import { GatewayError } from '../../core/errors';
import { isJsonObject, type JsonObject } from '../../core/json';
import { quote } from '../../core/names';
import type { Note } from '../../core/note';
import { listAt, type OpenApiDocument, objectAt, textAt, Unservable } from './document';
import type { Inputs } from './inputs';
import { kindOf } from './media-types';
import { Shape } from './shape';
import { fromSwagger } from './swagger';

const METHODS = new Set(['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace', 'query']);

export interface Operation {
  /** In upper case. */
  readonly method: string;
  readonly path: string;
  readonly fields: JsonObject;
  readonly pathItem: JsonObject;
}

export function findOperations(document: OpenApiDocument): { operations: Operation[]; skipped: Note[] } {
  const operations: Operation[] = [];
  const skipped: Note[] = [];
  for (const [path, node] of Object.entries(pathsOf(document))) {
    if (path.startsWith('x-')) continue;
    try {
      const pathItem = document.follow(node);
      const usual = Object.entries(pathItem).filter(([key]) => METHODS.has(key.toLowerCase()));
      for (const [key, fields] of [...usual, ...Object.entries(objectAt(pathItem.additionalOperations))]) {
        const method = key.toUpperCase();
        // A $ref isn't allowed here, but documents that were split into files often have one.
        try {
          if (!isJsonObject(fields)) throw new Unservable('The operation is not an object');
          operations.push({ method, path, fields: document.follow(fields), pathItem });
        } catch (error) {
          skipped.push(noteOf(`${method} ${path}`, error));
        }
      }
    } catch (error) {
      skipped.push(noteOf(path, error));
    }
  }
  for (const name of Object.keys(objectAt(document.root.webhooks))) {
    skipped.push({ name, reason: 'A webhook is a request that the API sends, not one that it serves' });
  }
  return { operations, skipped };
}

function pathsOf(document: OpenApiDocument): JsonObject {
  try {
    return document.follow(document.root.paths);
  } catch (error) {
    throw new GatewayError('invalid_request', `The OpenAPI document's 'paths': ${noteOf('paths', error).reason}`);
  }
}

export function noteOf(name: string, error: unknown): Note {
  if (error instanceof Unservable) return { name, reason: error.message };
  throw error;
}

export function inputsOf(document: OpenApiDocument, { fields, pathItem }: Operation): Inputs {
  const byPlace = new Map<string, JsonObject>();
  for (const node of [...listAt(pathItem.parameters), ...listAt(fields.parameters)]) {
    document.spend(10);
    const parameter = document.follow(node);
    const name = textAt(parameter.name);
    if (!name) throw new Unservable("A parameter has no 'name'");
    if (typeof parameter.in !== 'string') throw new Unservable(`The parameter ${quote(name)} has no 'in'`);
    document.spend(name.length >> 4);
    // An operation's own parameter replaces its path's.
    const key = parameter.in === 'body' ? '' : parameter.in === 'header' ? name.toLowerCase() : name;
    byPlace.set(`${parameter.in} ${key}`, { ...parameter, name });
  }
  const parameters = [...byPlace.values()];
  if (document.version === '2.0') return fromSwagger(parameters, fields.consumes ?? document.root.consumes, document);
  return {
    parameters: parameters
      .map((parameter) => withMediaTypes(document, parameter))
      .flatMap((parameter) => (parameter.in === 'querystring' ? queryFields(document, parameter) : [parameter])),
    requestBody: fields.requestBody ? withMediaTypes(document, document.follow(fields.requestBody)) : undefined,
  };
}

/** From OpenAPI 3.2, each type in a parameter's or a body's `content` may be a `$ref`. */
function withMediaTypes(document: OpenApiDocument, holder: JsonObject): JsonObject {
  if (!isJsonObject(holder.content)) return holder;
  const types = Object.entries(holder.content).map(([type, media]) => [type, document.follow(media)]);
  document.spend(types.length);
  return { ...holder, content: Object.fromEntries(types) };
}

/** A whole query that is described as a form, as a parameter for each of its fields. */
function queryFields(document: OpenApiDocument, { content }: JsonObject): JsonObject[] {
  const [type = '', media] = Object.entries(objectAt(content))[0] ?? [];
  const { schema, encoding } = objectAt(media);
  const shape = new Shape(document, schema);
  // Alternatives add their fields, and the backend judges the combination.
  const fields = new Shape(document, schema, ['allOf', 'oneOf', 'anyOf']).properties();
  if (kindOf(type) !== 'form' || fields.size === 0) {
    throw new Unservable(`Its whole query would have to be written as ${quote(type)}; only a form's named fields are`);
  }
  const [own, required] = [shape.properties(), shape.required()];
  return [...new Map([...fields, ...own])].map(([name, schemas]) => {
    const field = schemas.length === 1 ? schemas[0] : { [own.has(name) ? 'allOf' : 'anyOf']: schemas };
    const { style, explode, allowReserved, contentType } = objectAt(objectAt(encoding)[name]);
    const isStyled = (style ?? explode ?? allowReserved) !== undefined;
    // In a form, an object is JSON unless it is given a style.
    const isJson = contentType
      ? kindOf(String(textAt(contentType))) === 'json'
      : new Shape(document, field).hasType('object');
    const value =
      isJson && !isStyled
        ? { content: { 'application/json': { schema: field } } }
        : { schema: field, style, explode, allowReserved };
    return { name, in: 'query', required: required.has(name), ...value };
  });
}
