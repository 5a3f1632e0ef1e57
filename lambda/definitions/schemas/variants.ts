/** How a tool, prompt or resource differs between kinds of caller. */
import { z } from 'zod';
import { isJsonObject } from '../../core/json';
import { fields, jsonObject, listOf } from '../../input/fields';
import { AUDIENCES } from '../audience';

const callers = listOf(z.enum(AUDIENCES), AUDIENCES.length);

/** @param known MCP's fields, the first of which identifies the entry and so can't vary. */
export function varyingFields(known: Record<string, z.ZodType>) {
  const [id] = Object.keys(known);
  const differing = jsonObject
    .superRefine((given, context) => {
      for (const [name, value] of Object.entries(given)) {
        const fault = (message: string): void => context.addIssue({ code: 'custom', path: [name], message });
        if (name === id) fault("can't vary");
        else if (name === 'inputSchema' && !(isJsonObject(value) && value.type === 'object')) {
          fault("must be a schema whose type is 'object'");
        } else if (Object.hasOwn(known, name) && !known[name]?.safeParse(value ?? undefined).success) {
          fault('is not as MCP defines it');
        }
      }
    })
    .meta({ type: 'object', description: "MCP's fields that these callers get instead; null leaves one out" });
  return {
    hidden_from: callers.optional(),
    variants: listOf(fields({ callers, fields: differing }), AUDIENCES.length).optional(),
  };
}
