/** The pieces that the schemas of definitions and requests share. */
import { z } from 'zod';
import { isJsonObject, type JsonObject } from '../core/json';
import { isToolkitId, isToolName, TOOL_NAME_RULE, TOOLKIT_ID_RULE } from '../core/names';
import { describeIssue } from './parse';

/** For the schemas that are handed this module: see `SchemaKit`. */
export { z };

export function jsonSchemaOf(schema: z.ZodType): JsonObject {
  const { $schema: _dialect, ...described } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return described as JsonObject;
}

function parseWithin<T>(schema: z.ZodType<T>, value: unknown, context: z.RefinementCtx, path: string[] = []): T {
  const { data, error } = schema.safeParse(value, { error: describeIssue });
  for (const issue of error?.issues ?? []) context.addIssue({ ...issue, path: [...path, ...issue.path] });
  return data as T;
}

/** Any object, as it was given. */
export const jsonObject = z
  .unknown()
  .refine(isJsonObject, {
    error: ({ input }) => (input === undefined ? 'is required' : 'must be an object'),
    abort: true,
  })
  .meta({ type: 'object' }) as z.ZodType<JsonObject>;

/** Checks an object's known fields and keeps the object itself, since zod's copy would put its keys in another order. */
export function verbatim(shape: z.ZodRawShape): z.ZodType<JsonObject> {
  const schema = z.looseObject(shape);
  return jsonObject
    .superRefine((value, context) => void parseWithin(schema, value, context))
    .meta(jsonSchemaOf(schema));
}

/** Like `z.record`, which drops a key named `__proto__`. */
export function dictionary<T>(values: z.ZodType<T>): z.ZodType<Record<string, T>> {
  return jsonObject.meta({ type: 'object', additionalProperties: jsonSchemaOf(values) }).transform((given, context) => {
    const entries: [string, T][] = [];
    for (const [key, value] of Object.entries(given)) {
      entries.push([key, parseWithin(values, value, context, [key])]);
      if (context.issues.length > 0) break;
    }
    return Object.fromEntries(entries);
  });
}

/** A strict object in which null means absent, as YAML and many JSON writers have it. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const withoutNulls = (value: unknown): unknown =>
    isJsonObject(value) ? Object.fromEntries(Object.entries(value).filter(([, each]) => each !== null)) : value;
  return z.preprocess(withoutNulls, z.strictObject(shape));
}

/** The fields of `shape`, each optional and unchecked: a patch is checked once it has been applied. */
export function patchOf(shape: z.ZodRawShape): z.ZodType<JsonObject> {
  const entries = Object.entries(shape).map(([name, schema]) => {
    const described = { anyOf: [jsonSchemaOf(schema as z.ZodType), { type: 'null' }] };
    return [name, z.unknown().meta(described).optional()];
  });
  return z.strictObject(Object.fromEntries(entries)) as z.ZodType<JsonObject>;
}

/** Counts before it looks inside, so that an endless list is refused quickly. */
export function listOf<T>(item: z.ZodType<T>, most: number): z.ZodType<T[]> {
  return z.preprocess((value, context) => {
    if (!Array.isArray(value) || value.length <= most) return value;
    const [count, limit] = [value.length, most].map((each) => each.toLocaleString('en-US'));
    context.addIssue({ code: 'custom', message: `has ${count} items, over the limit of ${limit}` });
    return [];
  }, z.array(item).max(most));
}

export const shortName = z.string().min(1).max(256);
export const toolkitId = z.string().refine(isToolkitId, TOOLKIT_ID_RULE);
export const toolName = z.string().refine(isToolName, TOOL_NAME_RULE);
export const sourceName = toolName;

export const notes = z.array(z.object({ name: z.string(), reason: z.string() }));

export const address = z
  .string()
  .trim()
  .max(8_192)
  .refine((url) => !/^[a-z]+:\/\/[^/?#]*@/i.test(url), "must not hold a user or password; use config.auth: 'basic:…'");

export const status: z.ZodType<'enabled' | 'disabled'> = z.preprocess(
  (value) => (value === 1 ? 'enabled' : value === 0 ? 'disabled' : value),
  z.enum(['enabled', 'disabled']),
);

/** What the server adds to an answer may be sent back, and is ignored. */
export const ignored = z.unknown().meta({ readOnly: true }).optional();

/** In a query, `?dry_run` alone means true. */
export const flag = z.stringbool({ truthy: ['true', '1', ''], falsy: ['false', '0'], error: 'must be true or false' });

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): z.ZodType<number> {
  return z.coerce.number().int().min(least).max(most);
}

/** Picks `status` out of a patch. */
export const switchSchema = z.object({ status: status.optional() });
