/** Between tools, prompts and resources as they are written and as they are stored. */
import { DEFAULT_ENDPOINT_TYPE } from '../../backends/table';
import type { JsonObject } from '../../core/json';
import { type Varying, withVariant } from '../audience';
import type { OfferingRecord, ToolDefinition, ToolRecord } from '../content';
import type { OfferingSection } from '../schemas/source';
import { MCP_OFFERING_FIELDS, type OfferingDocument } from '../schemas/source';
import { GATEWAY_TOOL_FIELDS, MCP_TOOL_FIELDS, type ToolDocument } from '../schemas/tool';
import type { Status } from '../toolkit';

/** Fields stand in one order whatever the document's, so that equal definitions are equal text. */
export function toDefinition(document: ToolDocument): ToolDefinition {
  const { inputSchema = { type: 'object', properties: {} }, extra_fields } = document;
  const known = pick({ ...document, inputSchema }, MCP_TOOL_FIELDS);
  const plain = {
    ...document,
    endpoint_type: document.endpoint_type ?? DEFAULT_ENDPOINT_TYPE,
    endpoint_url: document.endpoint_url || undefined,
    config: unlessEmpty(document.config),
    fixed_arguments: unlessEmpty(document.fixed_arguments),
    sort_order: document.sort_order || undefined,
  };
  return { mcp: { ...known, ...extra_fields }, ...pick(plain, GATEWAY_TOOL_FIELDS) } as ToolDefinition;
}

export function toolDocument({ mcp, ...gateway }: ToolDefinition): ToolDocument {
  return { ...writtenForm(mcp, MCP_TOOL_FIELDS), ...gateway } as ToolDocument;
}

/** The definition that each of its variants makes. */
export function variantsOf({ variants = [], ...definition }: ToolDefinition): ToolDefinition[] {
  return variants.map((variant) => ({ ...definition, mcp: withVariant(definition.mcp, variant) }));
}

/** A tool as the admin API shows it: as it is written, with what was left out filled in, and what the server adds. */
export type ToolView = ToolDocument &
  Pick<ToolDefinition['mcp'], 'inputSchema'> &
  Pick<ToolDefinition, 'endpoint_type'> &
  Pick<ToolRecord, 'created_at' | 'updated_at'> & { readonly status: Status };

export function toolView({ definition, created_at, updated_at }: ToolRecord, disabled: boolean): ToolView {
  const status: Status = disabled ? 'disabled' : 'enabled';
  const added = { status, sort_order: definition.sort_order ?? 0, created_at, updated_at };
  return { ...toolDocument(definition), ...added } as ToolView;
}

export function toOffering(section: OfferingSection, document: OfferingDocument): OfferingRecord {
  const { source, upstream_name, extra_fields } = document;
  const { hidden_from, variants } = document as Varying;
  const mcp = { ...pick(document, MCP_OFFERING_FIELDS[section]), ...extra_fields };
  return { mcp, source, upstream_name, hidden_from, variants };
}

export function offeringDocument(section: OfferingSection, { mcp, ...gateway }: OfferingRecord): OfferingDocument {
  return { ...writtenForm(mcp, MCP_OFFERING_FIELDS[section]), ...gateway } as OfferingDocument;
}

/** A prompt's name, a resource's URI or a template's pattern. */
export function offeringKey(section: OfferingSection, { mcp }: OfferingRecord): string {
  return String(mcp[Object.keys(MCP_OFFERING_FIELDS[section])[0] as string]);
}

/** What a server lists, with the fields that aren't among `known` moved under `extra_fields`. */
export function writtenForm(mcp: JsonObject, known: object): JsonObject {
  const extra = Object.entries(mcp).filter(([name]) => !Object.hasOwn(known, name));
  return { ...pick(mcp, known), extra_fields: unlessEmpty(Object.fromEntries(extra)) };
}

export function unlessEmpty<T extends object>(value: T | undefined): T | undefined {
  return value && Object.keys(value).length > 0 ? value : undefined;
}

function pick(from: Readonly<Record<string, unknown>>, known: object): JsonObject {
  const given = Object.keys(known).filter((name) => from[name] !== undefined);
  return Object.fromEntries(given.map((name) => [name, from[name]])) as JsonObject;
}
