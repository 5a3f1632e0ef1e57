/** How a tool reaches its backend. A toolkit's `config` gives the defaults for its tools. */

import type { z } from 'zod';
import { backendOf, ENDPOINT_TYPES } from '../backends/table';
import type { toolConfigSchema } from './schemas/tool-config';

export type ToolConfig = z.output<typeof toolConfigSchema>;

/** The fields in which a tool adds to the toolkit's default, name by name. */
export const CONFIG_MERGED_BY_NAME = [
  'headers',
  'query',
  ...ENDPOINT_TYPES.flatMap((type) => backendOf(type).mergedByName ?? []),
];

/** Without the list, which is about the credentials beside it and is no default for anything. */
export function withoutOrigins(config: ToolConfig | undefined): ToolConfig | undefined {
  if (!config) return undefined;
  const { credential_origins: _origins, ...rest } = config;
  return rest;
}

/** A field of `own` replaces the default, unless it is one that is merged by name. */
export function mergeConfig(defaults: ToolConfig | undefined, own: ToolConfig | undefined): ToolConfig {
  if (!defaults || !own) return own ?? defaults ?? {};
  const merged: Record<string, unknown> = { ...defaults, ...own };
  for (const field of CONFIG_MERGED_BY_NAME) {
    const [under, over] = [defaults, own].map((config) => (config as Record<string, object | undefined>)[field]);
    if (under && over) merged[field] = { ...(field === 'headers' ? withoutHeaders(under, over) : under), ...over };
  }
  return merged;
}

function withoutHeaders(headers: object, replacing: object): object {
  const replaced = new Set(Object.keys(replacing).map((name) => name.toLowerCase()));
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !replaced.has(name.toLowerCase())));
}
