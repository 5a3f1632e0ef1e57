/** The shape of `config`. No message repeats a value, since any may be a credential. */
import { z } from 'zod';
import { LIMITS } from '../../core/limits';
import { dictionary, listOf } from '../../input/fields';
import { HEADER_VALUE, headerNameFault } from '../../outbound/header-rules';
import { parseOrigin } from '../../outbound/targets';
import { isSecretName, namesIn, SECRET_NAME_RULE } from '../../secrets/references';
import { HTTP_METHODS, MAX_RETRIES, PARAMETER_STYLES, type ParameterPlace, type ToolConfig } from '../tool-config';

const AUTH = /^(none|bearer:\s*\S.*|basic:\s*\S.*|sigv4:[a-z0-9-]+(:[a-z0-9-]+)?)$/;
const MEDIA_TYPE = /^[\w.+*-]+\/[\w.+*-]+\s*(;[\x20-\x7e]*)?$/;

const name = z.string().min(1).max(256);
const mediaType = z.string().regex(MEDIA_TYPE, "must be a media type such as 'application/json'");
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
  client_auth: z.enum(['basic', 'body']).optional(),
  network: name.optional(),
});

const AUTH_RULE =
  "must be 'bearer:TOKEN', 'basic:USER:PASSWORD', 'sigv4:SERVICE', 'none' or " +
  "{type: 'oauth', token_url, client_id, client_secret}";

const parameter = z
  .strictObject({
    in: z.enum(Object.keys(PARAMETER_STYLES) as ParameterPlace[]),
    name: name.optional(),
    style: z.enum([...new Set(Object.values(PARAMETER_STYLES).flat())]).optional(),
    explode: z.boolean().optional(),
    allow_reserved: z.boolean().optional(),
    content_type: mediaType.optional(),
  })
  .superRefine(({ in: place, style }, context) => {
    const styles: readonly string[] = PARAMETER_STYLES[place];
    if (style && !styles.includes(style)) {
      context.addIssue({ code: 'custom', path: ['style'], message: `must be ${styles.join(' or ')} in the ${place}` });
    }
  });

const body = z.strictObject({
  content_type: mediaType.optional(),
  argument: name.optional(),
  encoding: z.literal('base64').optional(),
  files: z.array(name).optional(),
  required: z.boolean().optional(),
});

const method = z.preprocess((text) => (typeof text === 'string' ? text.toUpperCase() : text), z.enum(HTTP_METHODS));

const origin = z
  .string()
  .max(512)
  .refine(parseOrigin, "must be an origin with no path, such as 'https://api.example.com' or 'https://*.example.com'");

export const toolConfigSchema = z.strictObject({
  headers: headers.optional(),
  query: dictionary(withSecrets).optional(),
  auth: z.union([withSecrets.regex(AUTH, AUTH_RULE), clientCredentials], AUTH_RULE).optional(),
  network: name.optional(),
  timeout_ms: z.int().min(1).max(LIMITS.timeoutMs, `must be at most ${LIMITS.timeoutMs} (14 minutes)`).optional(),
  retry: z.int().min(0).max(MAX_RETRIES).optional(),
  result: z.enum(['mcp', 'data']).optional(),
  method: method.optional(),
  parameters: dictionary(parameter).optional(),
  body: body.optional(),
  tool: name.optional(),
  descriptor: z.base64('must be a FileDescriptorSet in base64').optional(),
  credential_origins: listOf(origin, 2 * LIMITS.toolsPerToolkit).optional(),
}) satisfies z.ZodType<ToolConfig>;
