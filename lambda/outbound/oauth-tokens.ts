/** OAuth's client-credentials grant. A token is fetched once for all the calls that need it, and kept until it is old. */
import { LRUCache } from 'lru-cache';
import type { Clock } from '../core/clock';
import { isJsonObject, parseJson } from '../core/json';
import { BackendError, beforeTheCall } from './backend-error';
import type { Channel } from './channel';
import type { ClientCredentials } from './config';
import { failureOf } from './failed-response';

interface Grant {
  readonly token: Promise<string>;
  renewAt: number;
}

const TIMEOUT_MS = 15_000;
const ANSWER_BYTES = 64 * 1024;
const DEFAULT_LIFETIME_S = 300;

export class OAuthTokens {
  private readonly grants = new LRUCache<string, Grant>({ max: 200 });

  constructor(private readonly clock: Clock) {}

  /**
   * @param key Differs between toolkits, and between clients.
   * @param client Its id and secret are resolved.
   */
  get(key: string, client: ClientCredentials, channel: Channel): Promise<string> {
    const now = this.clock.now();
    const known = this.grants.get(key);
    if (known && now < known.renewAt) return known.token;

    const token = requestToken(client, channel).then(
      ({ accessToken, lifetimeMs }) => {
        grant.renewAt = now + lifetimeMs - Math.min(lifetimeMs / 2, 60_000);
        return accessToken;
      },
      (error) => {
        grant.renewAt = 0;
        return beforeTheCall(error);
      },
    );
    const grant: Grant = { token, renewAt: now + TIMEOUT_MS };
    this.grants.set(key, grant);
    return token;
  }

  forget(key: string): void {
    this.grants.delete(key);
  }
}

async function requestToken(
  client: ClientCredentials,
  channel: Channel,
): Promise<{ accessToken: string; lifetimeMs: number }> {
  const { client_id, client_secret, scope, audience, resource } = client;
  const inBody = client.client_auth === 'body';
  const fields = {
    grant_type: 'client_credentials',
    scope,
    audience,
    resource,
    ...(inBody && { client_id, client_secret }),
  };
  const body = new URLSearchParams(Object.entries(fields).filter((field): field is [string, string] => !!field[1]));
  const basic = Buffer.from(`${encodeURIComponent(client_id)}:${encodeURIComponent(client_secret)}`).toString('base64');
  channel.redactor.add(client_secret);
  channel.redactor.add(basic);
  const headers = {
    accept: 'application/json',
    'content-type': 'application/x-www-form-urlencoded',
    ...(!inBody && { authorization: `Basic ${basic}` }),
  };

  // Not a call's own signal: other calls may be waiting for this token.
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const response = await channel.request({ url: client.token_url, method: 'POST', headers, body: `${body}`, signal });
    if (response.status >= 300) throw await failureOf(response, channel.redactor, 'The OAuth token endpoint');
    return readGrant(await response.text(ANSWER_BYTES));
  } catch (error) {
    throw signal.aborted ? new BackendError("The OAuth token endpoint didn't answer in time.", 'unsent') : error;
  }
}

function readGrant(text: string): { accessToken: string; lifetimeMs: number } {
  const grant = parseJson(text, "The OAuth token endpoint's answer");
  if (!isJsonObject(grant) || typeof grant.access_token !== 'string' || !/^[\x21-\x7e]+$/.test(grant.access_token)) {
    throw new BackendError("The OAuth token endpoint's answer has no access_token.");
  }
  const seconds = Number(grant.expires_in ?? DEFAULT_LIFETIME_S);
  return { accessToken: grant.access_token, lifetimeMs: 1000 * (seconds >= 0 ? seconds : DEFAULT_LIFETIME_S) };
}
