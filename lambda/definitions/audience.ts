/** An MCP server may list different things to different kinds of client. What differs is kept beside the definition. */
import type { JsonObject } from '../core/json';
import type { ClientProfile } from '../mcp/client';
import { TRAITS } from '../mcp/revisions';
import { declaresApps } from './apps';

/** A client's era, and whether it shows MCP Apps. */
export const AUDIENCES = ['handshake', 'handshake+apps', 'stateless', 'stateless+apps'] as const;
export type Audience = (typeof AUDIENCES)[number];

export interface Variant {
  readonly callers: Audience[];
  /** MCP's fields that these callers get instead. Null leaves one out. */
  readonly fields: JsonObject;
}

export interface Varying {
  readonly hidden_from?: Audience[];
  readonly variants?: Variant[];
}

export function audienceOf({ revision, capabilities }: ClientProfile): Audience {
  const era = TRAITS[revision].stateless ? 'stateless' : 'handshake';
  return declaresApps(capabilities) ? `${era}+apps` : era;
}

export function varies({ hidden_from, variants }: Varying): boolean {
  return hidden_from !== undefined || variants !== undefined;
}

export function withVariant<Listed extends JsonObject>(listed: Listed, { fields }: Variant): Listed {
  return Object.fromEntries(
    Object.entries({ ...listed, ...fields }).filter(([name]) => fields[name] !== null),
  ) as Listed;
}

/** Undefined if it is hidden from them, and `listed` itself if they get no variant. */
export function listedTo<Listed extends JsonObject>(
  audience: Audience,
  listed: Listed,
  { hidden_from, variants }: Varying,
): Listed | undefined {
  if (hidden_from?.includes(audience)) return undefined;
  const variant = variants?.find(({ callers }) => callers.includes(audience));
  return variant ? withVariant(listed, variant) : listed;
}
