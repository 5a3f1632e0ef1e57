/** The shape of `config`: the fields that backends share, those that each brings, and a toolkit's own. */

import { z } from 'zod';
import { SHARED_FIELDS } from '../../backends/shared-config';
import { type BackendFields, backendOf, ENDPOINT_TYPES, type EndpointType } from '../../backends/table';
import { LIMITS } from '../../core/limits';
import * as kit from '../../input/fields';
import type { ParsedFields } from '../../input/kit';
import { parseOrigin } from '../../outbound/targets';

export const OWN_FIELDS = Object.fromEntries(
  ENDPOINT_TYPES.map((type): [EndpointType, z.ZodRawShape] => [type, backendOf(type).config?.(kit) ?? {}]),
) as Record<EndpointType, z.ZodRawShape>;

const origin = z
  .string()
  .max(512)
  .refine(parseOrigin, "must be an origin with no path, such as 'https://api.example.com' or 'https://*.example.com'");

const CONFIG = {
  ...SHARED_FIELDS,
  ...(Object.assign({}, ...Object.values(OWN_FIELDS)) as BackendFields),
  /** A toolkit's or a source's: the origins that the credentials in this config may be sent to. */
  credential_origins: kit.listOf(origin, 2 * LIMITS.toolsPerToolkit).optional(),
};

/** Read-only, as the CDK's users and the registry's caches hold it. */
export const toolConfigSchema: z.ZodType<ParsedFields<typeof CONFIG>> = z.strictObject(CONFIG);
export const CONFIG_FIELDS = Object.keys(CONFIG);
