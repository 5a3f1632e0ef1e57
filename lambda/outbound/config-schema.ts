/** No message repeats a value, since any may be a credential. */
import { z } from 'zod';
import { LIMITS } from '../core/limits';
import { dictionary, shortName } from '../input/fields';
import { isSecretName, namesIn, SECRET_NAME_RULE } from '../secrets/references';
import { HEADER_VALUE, headerNameFault } from './header-rules';

const AUTH = /^(none|bearer:\s*\S.*|basic:\s*\S.*|sigv4:[a-z0-9-]+(:[a-z0-9-]+)?)$/;

const withSecrets = z
  .string()
  .max(16_384)
  .refine((text) => namesIn(text).every(isSecretName), `names a secret whose name ${SECRET_NAME_RULE}`);

const headers = dictionary(withSecrets.regex(HEADER_VALUE, 'must be printable ASCII on one line')).superRefine(
  (fields, context) => {
    const seen = new Set<string>();
    for (const header of Object.keys(fields)) {
      const fault = seen.has(header.toLowerCase()) ? 'is given twice' : headerNameFault(header);
      if (fault) context.addIssue({ code: 'custom', path: [header], message: fault });
      seen.add(header.toLowerCase());
    }
  },
);

const clientCredentials = z.strictObject({
  type: z.literal('oauth'),
  token_url: withSecrets.min(1),
  client_id: withSecrets.min(1),
  client_secret: withSecrets.min(1),
  scope: z.string().optional(),
  audience: z.string().optional(),
  resource: z.string().optional(),
  /** How the client's id and secret travel. @default basic */
  client_auth: z.enum(['basic', 'body']).optional(),
  /** The private network that `token_url` is in, if it is in one. */
  network: shortName.optional(),
});

const AUTH_RULE =
  "must be 'bearer:TOKEN', 'basic:USER:PASSWORD', 'sigv4:SERVICE', 'none' or " +
  "{type: 'oauth', token_url, client_id, client_secret}";

export const CONNECTION_FIELDS = {
  /** `${secret:NAME}` and `${caller:NAME}` may stand in these values, in `query`, in `auth`, and in a URL's path or query. */
  headers: headers.optional(),
  /** Added to every request's query. */
  query: dictionary(withSecrets).optional(),
  /** `bearer:TOKEN`, `basic:USER:PASSWORD`, `sigv4:SERVICE[:REGION]`, or `none` to turn off the toolkit's. */
  auth: z.union([withSecrets.regex(AUTH, AUTH_RULE), clientCredentials], AUTH_RULE).optional(),
  network: shortName.optional(),
  /** For the whole call, retries included. */
  timeout_ms: z.int().min(1).max(LIMITS.timeoutMs, `must be at most ${LIMITS.timeoutMs} (14 minutes)`).optional(),
};
