/** Finds the issuer's signing keys through its metadata, and follows them as they rotate. */
import { type CryptoKey, createRemoteJWKSet, errors, type JWSHeaderParameters } from 'jose';
import { once } from '../../core/once';
import { discoverIssuer, ISSUER_TIMEOUT_MS, issuerUnavailable } from './issuer-metadata';

/** A token with an unknown key makes us fetch the keys again, but not more often than this. */
const REFETCH_MS = 1_000;
/** How long a key that the issuer has withdrawn may still be trusted. */
const KEYS_MAX_AGE_MS = 300_000;

/** The keys that may have signed a token with this header. Ask for the next only if one didn't. */
export type IssuerKeys = (header: JWSHeaderParameters) => AsyncIterable<CryptoKey>;

export function issuerKeys(issuer: string): IssuerKeys {
  const keySet = once(async () =>
    createRemoteJWKSet(new URL((await discoverIssuer(issuer)).jwks_uri), {
      timeoutDuration: ISSUER_TIMEOUT_MS,
      cooldownDuration: REFETCH_MS,
      cacheMaxAge: KEYS_MAX_AGE_MS,
    }),
  );

  async function* matching(header: JWSHeaderParameters): AsyncIterable<CryptoKey> {
    const keys = await keySet();
    try {
      yield await keys(header);
    } catch (error) {
      if (error instanceof errors.JWKSMultipleMatchingKeys) yield* error;
      else if (!(error instanceof errors.JWKSNoMatchingKey)) throw issuerUnavailable(error);
    }
  }

  return async function* (header) {
    yield* matching(header);
    // With no `kid`, only a failed signature shows that the issuer may have a new key.
    const keys = await keySet();
    if (header.kid !== undefined || keys.coolingDown) return;
    await keys.reload().catch((error) => Promise.reject(issuerUnavailable(error)));
    yield* matching(header);
  };
}
