/** An API key as operators see it. */
import type { z } from 'zod';
import { type KeyItem, keyCallerId, keyStatus, type ToolkitGrant } from '../../access/keys/key-item';
import type { IssuedKey, KeyTerms } from '../../access/keys/key-store';
import { lastUsedAt } from '../../access/limits/counter';
import { ALL_TOOLKITS } from '../../access/principal';
import { type JsonObject, parseJson } from '../../core/json';
import type { Parts } from '../../transport/parts';
import type { issuedKeyView, keyView } from '../schemas/keys';

type KeyView = z.output<typeof keyView>;
/** By toolkit id; undefined for an id that no toolkit has. */
type Incarnations = ReadonlyMap<string, string | undefined>;

export async function showKeys(parts: Parts, keys: readonly KeyItem[]): Promise<KeyView[]> {
  const incarnations = await presentIncarnations(
    parts,
    keys.flatMap(({ grants }) => grants),
  );
  return Promise.all(keys.map(async (key) => view(parts, key, incarnations, await lastUseOf(parts, key))));
}

export async function showKey(parts: Parts, key: KeyItem): Promise<KeyView> {
  return view(parts, key, ...(await Promise.all([presentIncarnations(parts, key.grants), lastUseOf(parts, key)])));
}

/** A key's text can be shown only once, so every read that could fail comes before `issue`. */
export async function showIssued(
  parts: Parts,
  before: KeyItem | KeyTerms,
  issue: () => Promise<IssuedKey>,
): Promise<z.output<typeof issuedKeyView>> {
  const [incarnations, lastUse] = await Promise.all([
    presentIncarnations(parts, before.grants),
    'pk' in before ? lastUseOf(parts, before) : undefined,
  ]);
  const { key, text } = await issue();
  const { id, ...rest } = view(parts, key, incarnations, lastUse);
  return { id, api_key: text, ...rest };
}

function lastUseOf(parts: Parts, key: KeyItem): Promise<number | undefined> {
  return lastUsedAt(parts, keyCallerId(key.pk));
}

async function presentIncarnations({ registry }: Parts, grants: readonly ToolkitGrant[]): Promise<Incarnations> {
  const ids = new Set(grants.map(({ id }) => id));
  ids.delete(ALL_TOOLKITS);
  return new Map(await Promise.all([...ids].map(async (id) => [id, (await registry.get(id))?.incarnation] as const)));
}

function view({ clock }: Parts, key: KeyItem, incarnations: Incarnations, lastUse: number | undefined): KeyView {
  const now = clock.now();
  const status = keyStatus(key, now);
  const hasLapsed = ({ id, incarnation }: ToolkitGrant): boolean =>
    (incarnations.get(id) ?? incarnation) !== incarnation;
  // Lapsed ids are listed apart, so that sending `toolkit_ids` back doesn't grant another team's toolkit.
  const granted = key.grants.filter((grant) => !hasLapsed(grant)).map(({ id }) => id);
  const missing = granted.filter((id) => incarnations.has(id) && !incarnations.get(id));
  const graceEndsAt = key.previous?.until ?? now;
  return {
    id: key.pk,
    name: key.name,
    status,
    toolkit_ids: granted,
    lapsed_toolkit_ids: key.grants.filter(hasLapsed).map(({ id }) => id),
    rate_limit: key.rateLimit,
    max_streams: key.maxStreams ?? null,
    attributes: parseJson(key.attributes) as JsonObject,
    expires_at: isoOrNull(key.expiresAt),
    grace_ends_at: status === 'active' && graceEndsAt > now ? isoOrNull(graceEndsAt) : null,
    last_used_at: isoOrNull(lastUse),
    revoked_at: isoOrNull(key.revokedAt),
    created_at: new Date(key.createdAt).toISOString(),
    created_by: key.createdBy,
    updated_at: new Date(key.updatedAt).toISOString(),
    updated_by: key.updatedBy,
    warnings: missing.map((id) => `There is no toolkit '${id}' at present`),
  };
}

function isoOrNull(epochMs: number | undefined): string | null {
  return epochMs === undefined ? null : new Date(epochMs).toISOString();
}
