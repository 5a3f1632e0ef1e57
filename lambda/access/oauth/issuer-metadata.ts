/** Finds what the issuer says of itself. Issuers differ in where they say it, so every address is tried. */
import { GatewayError } from '../../core/errors';
import { isJsonObject, type JsonObject, parseJson } from '../../core/json';

export const ISSUER_TIMEOUT_MS = 5_000;

export type IssuerMetadata = JsonObject & { readonly jwks_uri: string };

export async function discoverIssuer(issuer: string): Promise<IssuerMetadata> {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, '');
  const [openId, oauth] = ['/.well-known/openid-configuration', '/.well-known/oauth-authorization-server'];
  const signal = AbortSignal.timeout(ISSUER_TIMEOUT_MS);
  const faults: string[] = [];
  for (const place of new Set([path + openId, oauth + path, openId + path, path + oauth])) {
    try {
      return await readMetadata(issuer, origin + place, signal);
    } catch (error) {
      faults.push(`${place}: ${(error as Error).message}`);
    }
  }
  throw issuerUnavailable(new Error(`${origin} has no usable metadata. ${faults.join('; ')}`));
}

/** An issuer that can't be reached says nothing about a token. */
export function issuerUnavailable(cause: unknown): GatewayError {
  return new GatewayError('unavailable', "The gateway can't get the token issuer's keys. Try again shortly.", {
    cause,
    headers: { 'retry-after': '1' },
  });
}

async function readMetadata(issuer: string, url: string, signal: AbortSignal): Promise<IssuerMetadata> {
  const response = await fetch(url, { redirect: 'manual', signal });
  const text = await response.text();
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const metadata = parseJson(text, 'The answer');
  if (!isJsonObject(metadata)) throw new Error('The answer is not an object');
  const { issuer: named, jwks_uri } = metadata;
  if (named !== issuer) throw new Error(`The issuer is set to ${issuer}, but calls itself ${named}`);
  if (typeof jwks_uri !== 'string' || !['https:', new URL(issuer).protocol].some((each) => jwks_uri.startsWith(each))) {
    throw new Error('It has no HTTPS jwks_uri');
  }
  return { ...metadata, jwks_uri };
}
