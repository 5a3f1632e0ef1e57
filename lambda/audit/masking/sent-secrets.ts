/** The secrets among a call's arguments. A backend may repeat one, in a result or an error, under any name or none. */
import { escape as percentEncode } from 'node:querystring';
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { announcesSecret } from './mask';
import type { Marks } from './schema-marks';

/** Anything shorter turns up by chance. */
const LEAST_LENGTH = 4;
/** Each is looked for in all that is kept. */
const MAX_SECRETS = 100;

/** Each as it was sent, and as JSON and a URL spell it. Undefined if there are too many to look for. */
export function sentSecrets(args: JsonObject, marks: Marks): string[] | undefined {
  const found = new Set<string>();
  const visit = (value: Json | undefined, here: Marks, isSecret: boolean): void => {
    if (found.size > MAX_SECRETS || value === null || value === undefined || typeof value === 'boolean') return;
    if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) visit(item, here.at(index), isSecret || here.secret);
    } else if (isJsonObject(value)) {
      const siblingName = value.name ?? value.Name ?? value.key ?? value.Key;
      for (const key of Object.keys(value)) {
        visit(value[key], here.at(key), isSecret || here.secret || announcesSecret(key, siblingName));
      }
    } else if ((isSecret || here.secret) && String(value).length >= LEAST_LENGTH) {
      found.add(String(value));
    }
  };
  visit(args, marks, false);
  return found.size > MAX_SECRETS ? undefined : [...new Set([...found].flatMap(spellings))];
}

function spellings(sent: string): string[] {
  // A lone surrogate can't be percent-encoded.
  const secret = Buffer.from(sent).toString();
  const inForm = new URLSearchParams({ '': secret }).toString().slice(1);
  return [secret, JSON.stringify(secret).slice(1, -1), percentEncode(secret), inForm];
}
