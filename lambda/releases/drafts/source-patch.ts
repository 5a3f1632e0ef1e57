/** A stored source, with some of its fields changed. */
import { isJsonObject, type JsonObject } from '../../core/json';
import type { Source } from '../../definitions/content';
import { toSource } from '../../definitions/documents/toolkit';
import { sourceSchema } from '../../definitions/schemas/source';
import { fieldFault, parseInput } from '../../input/parse';
import { applyPatch } from '../../input/patch';
import { credentialsIn, ownOrigin } from '../checks/credential-reach';

export function patchedSource({ capabilities: _capabilities, ...stored }: Source, patch: JsonObject): Source {
  for (const field of ['type', 'name'] as const) {
    if (field in patch && patch[field] !== stored[field]) throw fieldFault([field], "can't be changed");
  }
  // A source is read from one or the other.
  const displaced = patch.document ? { url: null } : patch.url ? { document: null } : {};
  const source = toSource(parseInput(sourceSchema, applyPatch(stored, { ...displaced, ...patch })));

  const origin = ownOrigin(source);
  if (origin && origin !== ownOrigin(stored) && !stored.config?.credential_origins?.includes(origin)) {
    refuseKeptCredentials(source, isJsonObject(patch.config) ? patch.config : {}, origin);
  }
  return source;
}

/** A source's own address is trusted with its credentials because the two were written together. */
function refuseKeptCredentials({ type, config }: Source, given: JsonObject, origin: string): void {
  const kept = credentialsIn(config).find(({ field, name }) => {
    const value = given[field];
    return field === 'auth' ? value === undefined : !(isJsonObject(value) && name in value);
  });
  if (!kept) return;
  const what = kept.field === 'auth' ? 'credential' : kept.name;
  const fault = `would send the stored ${what} to another origin, ${origin}. To allow that, give it again`;
  throw fieldFault([type === 'openapi' ? 'base_url' : 'url'], fault);
}
