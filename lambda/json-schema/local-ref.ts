import { unescape as percentDecode } from 'node:querystring';
import { isJsonObject, type Json, type JsonObject } from '../core/json';

/** What a `$ref` names, if it is a JSON pointer into `root`. */
export function resolveLocalRef(reference: Json | undefined, root: JsonObject): Json | undefined {
  if (typeof reference !== 'string' || !/^#(\/|$)/.test(reference)) return undefined;
  let found: Json | undefined = root;
  for (const key of pointerTokens(reference)) {
    const holds: boolean = Array.isArray(found) ? key !== 'length' : isJsonObject(found);
    found = holds && Object.hasOwn(found as JsonObject, key) ? (found as JsonObject)[key] : undefined;
  }
  return found;
}

export function pointerTokens(ref: string): string[] {
  return ref
    .split('/')
    .slice(1)
    .map((token) => percentDecode(token).replaceAll('~1', '/').replaceAll('~0', '~'));
}
