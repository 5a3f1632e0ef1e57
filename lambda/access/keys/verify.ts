import { timingSafeEqual } from 'node:crypto';
import { GatewayError } from '../../core/errors';
import { type JsonObject, parseJson } from '../../core/json';
import { onceEach } from '../../core/once';
import type { Platform } from '../../store/platform';
import type { KeyCredential } from '../access';
import type { Principal } from '../principal';
import { type KeyItem, keyAddress, keyCallerId, keyHolder, keyStatus } from './key-item';

/** Only someone who holds the secret is told why a key no longer works. */
export async function verifyKey(
  { store, clock }: Platform,
  { keyId, digest }: KeyCredential,
  maxAgeMs: number,
): Promise<Principal> {
  const key = await store.get<KeyItem>('keys', keyAddress(keyId), maxAgeMs);
  const secretEnds = key && endOfSecret(key, digest);
  if (!key || secretEnds === undefined) throw new GatewayError('unauthorized', 'The API key is not valid');

  const now = clock.now();
  const status = keyStatus(key, now);
  if (status === 'revoked') throw new GatewayError('unauthorized', 'The API key has been revoked');
  if (status === 'expired') throw new GatewayError('unauthorized', 'The API key has expired');
  if (secretEnds <= now) throw new GatewayError('unauthorized', 'The API key has been rotated: use the new one');

  return secretEnds === Infinity ? withPresentSecret(key) : principalOf(key, secretEnds);
}

/** Requests that share one read of a key share this too. */
const withPresentSecret = onceEach((key: KeyItem) => principalOf(key, Infinity));

function principalOf(key: KeyItem, secretEnds: number): Principal {
  const id = keyCallerId(key.pk);
  const expiresAt = Math.min(secretEnds, key.expiresAt ?? Infinity);
  return {
    caller: {
      kind: 'key',
      id,
      attributes: parseJson(key.attributes) as JsonObject,
      maxStreams: key.maxStreams,
      expiresAt: expiresAt === Infinity ? undefined : expiresAt,
    },
    allowance: { id, limit: key.rateLimit, startsAt: key.createdAt, lasting: true },
    ...keyHolder(key),
  };
}

/** Undefined if the secret is not this key's. */
function endOfSecret(key: KeyItem, digest: string): number | undefined {
  const matches = (stored: string): boolean => timingSafeEqual(Buffer.from(stored), Buffer.from(digest));
  if (matches(key.digest)) return Infinity;
  return key.previous && matches(key.previous.digest) ? key.previous.until : undefined;
}
