/** Makes one list of those that a server gives different callers. An entry that is the same for all gains nothing. */
import { isDeepStrictEqual } from 'node:util';
import type { ListName } from '../../backends/mcp-bridge/lists';
import { isSame, type JsonObject } from '../../core/json';
import { AUDIENCES, type Audience, type Variant } from '../../definitions/audience';
import { unlessEmpty } from '../../definitions/documents/tool';
import type { SourceOffering } from '../source';
import { ID_FIELDS, type Listing } from './listing';

/** An entry's definition is that of the first listing which has it. */
export type Listings = Readonly<Record<Audience, Listing>>;

export function mergeLists(listings: Listings, list: ListName): SourceOffering[] {
  const byId = (listing: Listing): Map<string, JsonObject> =>
    new Map(listing.lists[list].map((entry) => [String(entry[ID_FIELDS[list]]), entry]));
  const lists = new Map(Object.entries(listings).map(([audience, listing]) => [audience, byId(listing)]));
  const ids = [...lists.values()].map((each) => [...each.keys()]).reduce(interleave);

  return ids.map((id) => {
    const mcp = [...lists.values()].find((each) => each.has(id))?.get(id) as JsonObject;
    const hidden: Audience[] = [];
    const variants: Variant[] = [];
    for (const audience of AUDIENCES) {
      const entry = lists.get(audience)?.get(id);
      const fields = entry && unlessEmpty(differences(mcp, entry));
      const same = variants.find((each) => isSame(each.fields, fields));
      if (!entry) hidden.push(audience);
      else if (same) same.callers.push(audience);
      else if (fields) variants.push({ callers: [audience], fields });
    }
    return { mcp, hidden_from: unlessEmpty(hidden), variants: unlessEmpty(variants) };
  });
}

/** The order of keys doesn't count, since many servers' maps have none. */
function differences(from: JsonObject, to: JsonObject): JsonObject {
  const differing = Object.keys({ ...from, ...to }).filter((name) => !isDeepStrictEqual(from[name], to[name]));
  return Object.fromEntries(differing.map((name) => [name, to[name] ?? null]));
}

/** Each id that only `later` has follows the one that it follows there, so that both orders hold if they can. */
function interleave(earlier: string[], later: string[]): string[] {
  const followers = new Map(earlier.map((id): [string, string[]] => [id, []]));
  const leading: string[] = [];
  let run = leading;
  for (const id of later) {
    const own = followers.get(id);
    if (own) run = own;
    else run.push(id);
  }
  return [...leading, ...[...followers].flatMap(([id, added]) => [id, ...added])];
}
