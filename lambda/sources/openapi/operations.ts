/** Finds a document's operations, and gives the inputs of each in OpenAPI 3's terms. */

import { isJsonObject, type JsonObject } from '../../core/json';
import { quote } from '../../core/names';
import type { Note } from '../../core/note';
import { listAt, type OpenApiDocument, objectAt, textAt, Unservable } from './document';
import type { Inputs } from './inputs';
import { fromSwagger } from './swagger';

const METHODS = new Set(['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace']);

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
  for (const [path, node] of Object.entries(objectAt(document.root.paths))) {
    if (path.startsWith('x-')) continue;
    try {
      const pathItem = document.follow(node);
      for (const [key, fields] of Object.entries(pathItem)) {
        if (!METHODS.has(key.toLowerCase())) continue;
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
  return { parameters, requestBody: fields.requestBody ? document.follow(fields.requestBody) : undefined };
}
