/** Names and schemas that MCP allows, but that widely used clients or model APIs refuse. */
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { quote } from '../../core/names';
import { ANNOTATIONS } from '../../definitions/schemas/tool';
import type { Tool } from '../../definitions/toolkit';
import { suggestion } from '../../input/parse';

const MAX_NAME_LENGTH = 64;
const ARGUMENT_NAME = /^[\w.-]{1,64}$/;

export function compatibilityWarnings({ name, inputSchema, outputSchema, annotations }: Tool['listed']): string[] {
  const combinator = ['oneOf', 'anyOf', 'allOf'].find((keyword) => inputSchema[keyword] !== undefined);
  const argument = Object.keys(inputSchema.properties ?? {}).find((each) => !ARGUMENT_NAME.test(each));
  const warnings = [
    name.length > MAX_NAME_LENGTH && `OpenAI's API and Bedrock refuse a name of over ${MAX_NAME_LENGTH} characters`,
    name.includes('.') && "OpenAI's and Anthropic's APIs and Bedrock refuse a '.' in a name",
    !/^[A-Za-z_]/.test(name) && "Gemini refuses a name that doesn't start with a letter or '_'",
    combinator && `Anthropic's API refuses '${combinator}' at the top of an inputSchema`,
    argument !== undefined &&
      `Anthropic's API refuses the argument name ${quote(argument)}: it takes 1 to 64 letters, digits, '_', '-' or '.'`,
    hasBareArray(inputSchema) && "VS Code and OpenAI's API refuse an array without 'items' in an inputSchema",
    isJsonObject(outputSchema) &&
      outputSchema.type !== 'object' &&
      "clients older than MCP 2026-07-28 can't use an outputSchema whose type isn't 'object'",
    ...Object.keys(annotations ?? {}).map((key) => {
      const hint = !Object.hasOwn(ANNOTATIONS, key) && suggestion(key, Object.keys(ANNOTATIONS));
      return hint && `clients ignore the annotation ${quote(key)}${hint}`;
    }),
  ];
  return warnings.filter((warning): warning is string => !!warning);
}

function hasBareArray(schema: Json | undefined): boolean {
  if (!isJsonObject(schema)) return false;
  if ([schema.type].flat().includes('array') && schema.items === undefined) return true;
  const { properties, $defs, definitions, items, additionalProperties, allOf, anyOf, oneOf } = schema;
  const named = [properties, $defs, definitions].flatMap((each) => Object.values((each ?? {}) as JsonObject));
  return [...named, ...[items, additionalProperties, allOf, anyOf, oneOf].flat()].some(hasBareArray);
}
