/** A source, and the prompts and resources that an MCP source brings. */
import { z } from 'zod';
import type { JsonObject } from '../../core/json';
import { LIMITS } from '../../core/limits';
import { address, dictionary, fields, jsonObject, listOf, sourceName, verbatim } from '../../input/fields';
import { DESCRIBED, extraFields, overrideSchema } from './tool';
import { toolConfigSchema } from './tool-config';
import { varyingFields } from './variants';

const filter = fields({
  names: listOf(z.string().min(1).max(256), LIMITS.toolsPerToolkit).optional(),
  tags: listOf(z.string().min(1).max(256), LIMITS.toolsPerToolkit).optional(),
  read_only: z.boolean().optional(),
});

const SOURCE = {
  type: z.enum(['openapi', 'mcp', 'grpc']),
  name: sourceName.optional(),
  url: address.min(1).optional(),
  base_url: address.min(1).optional(),
  server_variables: dictionary(z.string()).optional(),
  prefix: z
    .string()
    .regex(/^[\w.-]{0,64}$/, "must be at most 64 letters, digits, '_', '-' or '.'")
    .optional(),
  config: toolConfigSchema.optional(),
  include: filter.optional(),
  exclude: filter.optional(),
  overrides: dictionary(overrideSchema).optional(),
  edited: z.array(z.string()).describe('The names that direct edits put in `overrides` and `exclude`').optional(),
  document: z.string().min(1).describe('An OpenAPI document as JSON or YAML text').optional(),
};

export type SourceDocument = z.output<z.ZodObject<typeof SOURCE>>;

function checkSource(source: SourceDocument, context: z.RefinementCtx): void {
  const fault = (field: string, message: string): void => context.addIssue({ code: 'custom', path: [field], message });
  if (source.type === 'openapi') {
    if (!source.document && !source.url) fault('document', "is required, unless there is a 'url'");
    if (source.document && source.url) fault('url', "can't be given with 'document'; the API's address is 'base_url'");
    return;
  }
  if (!source.url) fault('url', 'is required');
  for (const field of ['document', 'base_url', 'server_variables'] as const) {
    if (source[field] !== undefined) fault(field, 'is only for an OpenAPI source');
  }
}

export const sourceSchema = fields(SOURCE).superRefine(checkSource);

/** In an exported manifest: what was read. While `digest` fits the source's other fields, it isn't read again. */
const resolved = fields({ digest: z.string(), capabilities: jsonObject.optional() });
const file = z
  .string()
  .describe("For mcpgw: an OpenAPI file in the manifest's folder, which it sends as `document`")
  .refine(() => false, "is read by mcpgw; the API takes the file's text as 'document'");
export const manifestSourceSchema = fields({
  ...SOURCE,
  file: file.optional(),
  resolved: resolved.optional(),
}).superRefine(checkSource);

const promptArgument = verbatim({ name: z.string(), required: z.boolean().optional() });
const content = { name: z.string(), ...DESCRIBED, mimeType: z.string().optional(), annotations: jsonObject.optional() };

/** MCP's fields for each kind of offering. The first identifies it. */
export const MCP_OFFERING_FIELDS = {
  prompts: { name: z.string().min(1), ...DESCRIBED, arguments: listOf(promptArgument, 1_000).optional() },
  resources: { uri: z.string().min(1), ...content, size: z.number().optional() },
  resource_templates: { uriTemplate: z.string().min(1), ...content },
};

export type OfferingSection = keyof typeof MCP_OFFERING_FIELDS;

export type OfferingDocument = JsonObject & { source: string; upstream_name?: string; extra_fields?: JsonObject };

function offering(section: OfferingSection): z.ZodType<OfferingDocument> {
  const known = MCP_OFFERING_FIELDS[section];
  const own = { extra_fields: extraFields(known), source: sourceName, upstream_name: z.string().optional() };
  return fields({ ...known, ...own, ...varyingFields(known) }) as z.ZodType<OfferingDocument>;
}

export const OFFERING_SCHEMAS: Readonly<Record<OfferingSection, z.ZodType<OfferingDocument>>> = {
  prompts: offering('prompts'),
  resources: offering('resources'),
  resource_templates: offering('resource_templates'),
};
