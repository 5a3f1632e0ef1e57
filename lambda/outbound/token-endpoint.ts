/** Lets the OAuth library ask a token endpoint, through the guarded egress. Load it only when a token is needed. */
import {
  type AuthorizationServer,
  allowInsecureRequests,
  customFetch,
  OperationProcessingError,
  type TokenEndpointRequestOptions,
  type TokenEndpointResponse,
} from 'oauth4webapi';
import { isJsonObject, type Json, parseJson } from '../core/json';
import { BackendError } from './backend-error';
import { failureOf } from './failed-response';
import type { Requester } from './messages';
import type { Token } from './token-cache';

const TIMEOUT_MS = 15_000;
const ANSWER_BYTES = 64 * 1024;
const DEFAULT_LIFETIME_S = 300;
const ENDPOINT = 'The OAuth token endpoint';

type Exchange = (server: AuthorizationServer, options: TokenEndpointRequestOptions) => Promise<TokenEndpointResponse>;

/** @param url As it is written: the egress reads its references, which the library's spelling of it would hide. */
export async function askTokenEndpoint(requester: Requester, url: string, exchange: Exchange): Promise<Token> {
  // Not a call's own signal: other calls may be waiting for this token.
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const options: TokenEndpointRequestOptions = {
    // The toolkit's policy decides whether plain HTTP is allowed.
    [allowInsecureRequests]: true,
    async [customFetch](_url, { method, headers: { 'user-agent': _library, ...asked }, body }) {
      // Some servers refuse the charset that the library adds.
      const headers = { ...asked, 'content-type': 'application/x-www-form-urlencoded' };
      const response = await requester.request({ url, method, headers, body: `${body}`, signal });
      if (response.status >= 300) throw await failureOf(response, requester.redactor, ENDPOINT);
      return conforming(parseJson(await response.text(ANSWER_BYTES), `${ENDPOINT}'s answer`));
    },
  };

  try {
    const { access_token, expires_in } = await exchange({ issuer: url, token_endpoint: url }, options);
    if (/^[\x21-\x7e]+$/.test(access_token)) {
      return { value: access_token, lifetimeMs: 1000 * (expires_in ?? DEFAULT_LIFETIME_S) };
    }
  } catch (error) {
    if (signal.aborted) throw new BackendError(`${ENDPOINT} didn't answer in time.`, 'unsent');
    // The library's error holds the whole answer, so it goes no further.
    if (!(error instanceof OperationProcessingError)) throw error;
  }
  throw new BackendError(`${ENDPOINT}'s answer has no access_token.`);
}

/** Only the fields that are used, since the library refuses an answer for a flaw in any, and real servers have them. */
function conforming(answer: Json): Response {
  const { access_token, expires_in } = isJsonObject(answer) ? answer : ({} as Record<string, undefined>);
  const seconds = Number(expires_in ?? Number.NaN);
  const isLifetime = Number.isFinite(seconds) && seconds >= 0;
  return Response.json({ access_token, token_type: 'bearer', expires_in: isLifetime ? seconds : undefined });
}
