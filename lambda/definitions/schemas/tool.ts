/** A tool as people write it: MCP's fields and the gateway's, side by side. */

import { z } from 'zod';
import { ENDPOINT_TYPES } from '../../backends/table';
import { isJsonObject, type JsonObject, parseJson } from '../../core/json';
import {
  address,
  fields,
  ignored,
  jsonObject,
  listOf,
  patchOf,
  sourceName,
  status,
  toolName,
  verbatim,
} from '../../input/fields';
import { CONFIG_MERGED_BY_NAME } from '../tool-config';
import { CONFIG_FIELDS, toolConfigSchema } from './tool-config';
import { varyingFields } from './variants';

const schemaObject = z.preprocess(
  (value, context) => {
    try {
      return typeof value === 'string' ? parseJson(value, 'is text that') : value;
    } catch (error) {
      context.addIssue({ code: 'custom', message: (error as Error).message });
      return {};
    }
  },
  jsonObject.meta({ type: ['object', 'string'], description: 'A JSON Schema, or its JSON text' }),
);

/** Clients refuse a whole list if one tool's `inputSchema` doesn't say that it describes an object. */
const inputSchema = schemaObject
  .refine(({ type = 'object' }) => type === 'object', { path: ['type'], error: "must be 'object'" })
  .refine(({ properties = {} }) => isJsonObject(properties), { path: ['properties'], error: 'must be an object' })
  .transform((schema): JsonObject => (schema.type ? schema : { type: 'object', ...schema }));

const hint = z.boolean().optional();
export const ANNOTATIONS = {
  title: z.string().optional(),
  readOnlyHint: hint,
  destructiveHint: hint,
  idempotentHint: hint,
  openWorldHint: hint,
};

const icon = verbatim({
  src: z.string(),
  mimeType: z.string().optional(),
  sizes: listOf(z.string(), 100).optional(),
  theme: z.enum(['light', 'dark']).optional(),
});

/** What MCP says of anything that it lists. */
export const DESCRIBED = {
  title: z.string().optional(),
  description: z.string().optional(),
  icons: listOf(icon, 100).optional(),
  _meta: jsonObject.optional(),
};

/** In the order in which they are listed. */
export const MCP_TOOL_FIELDS = {
  name: toolName,
  title: DESCRIBED.title,
  description: DESCRIBED.description,
  inputSchema: inputSchema.optional(),
  outputSchema: schemaObject.optional(),
  annotations: verbatim(ANNOTATIONS).optional(),
  execution: verbatim({ taskSupport: z.enum(['forbidden', 'optional', 'required']).optional() }).optional(),
  icons: DESCRIBED.icons,
  _meta: DESCRIBED._meta,
};

/** Where fields that no MCP revision defines are written, apart from the gateway's and from misspellings. */
export function extraFields(known: object): z.ZodOptional<z.ZodType<JsonObject>> {
  const isNew = (extra: JsonObject): boolean => Object.keys(known).every((name) => !Object.hasOwn(extra, name));
  return jsonObject
    .refine(isNew, "must not repeat one of MCP's own fields")
    .meta({ type: 'object', description: 'Listed to clients as they are, beside the fields that MCP defines' })
    .optional();
}

/**
 * The gateway's own fields, in the order in which they are stored. One that is added here is typed, stored, exported,
 * overridden and served with no further change.
 */
export const GATEWAY_TOOL_FIELDS = {
  endpoint_type: z.enum(ENDPOINT_TYPES).optional(),
  endpoint_url: address.optional(),
  /** The tool's own; the toolkit's defaults are not merged in. */
  config: toolConfigSchema.optional(),
  fixed_arguments: jsonObject.optional(),
  ...varyingFields(MCP_TOOL_FIELDS),
  sort_order: z.number().optional(),
  /** The name of the source that it was imported from. */
  source: sourceName.optional(),
  /** The stack that declares it. */
  managed_by: z.string().optional(),
};

const { sort_order, source, managed_by, ...SERVING } = GATEWAY_TOOL_FIELDS;
const AUTHORED = { ...MCP_TOOL_FIELDS, extra_fields: extraFields(MCP_TOOL_FIELDS), sort_order, ...SERVING };
const TOOL = { ...AUTHORED, source, managed_by, created_at: ignored, updated_at: ignored };

export const toolSchema = fields({ ...TOOL, status: status.optional() });
export const managedToolSchema = fields({ ...TOOL, status: z.never("is not a stack's to set: use PATCH").optional() });
/** The path names the tool. */
export const replacedToolSchema = fields({ ...TOOL, name: toolName.optional(), status: status.optional() });
export const toolPatchSchema = patchOf({ ...TOOL, status });

/** What an override adds to, name by name. It replaces any other field whole. */
export const MERGED_BY_NAME: readonly string[] = [
  'annotations',
  'fixed_arguments',
  'config',
  ...CONFIG_MERGED_BY_NAME.map((field) => `config.${field}`),
];

const REMOVABLE = [
  ...Object.keys(AUTHORED).filter((field) => field !== 'name'),
  ...CONFIG_FIELDS.map((field) => `config.${field}`),
];

const removable = z
  .string()
  .refine(
    (path) =>
      REMOVABLE.includes(path) || MERGED_BY_NAME.some((each) => each !== 'config' && path.startsWith(`${each}.`)),
    "must name a tool's field, such as 'description', 'config.auth' or 'config.headers.Accept'",
  );

export const overrideSchema = fields({
  ...AUTHORED,
  name: toolName.optional(),
  unset: z.array(removable).describe('Fields to remove before the others are set').optional(),
});

export type ToolDocument = Omit<z.output<typeof toolSchema>, 'status'>;
export type Override = z.output<typeof overrideSchema>;
