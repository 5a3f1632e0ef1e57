/**
 * Rewrites what a client's revision can't read into something that it can. Fields that it merely doesn't know stay:
 * every revision allows them.
 */
import { isJsonObject, type Json, type JsonObject, stringifyJson } from '../core/json';
import type { Traits } from './revisions';

export function degradeTool(tool: JsonObject, traits: Traits): JsonObject {
  const { inputSchema, outputSchema, execution } = tool;
  // The bridge drives the task. A client that read `required` would refuse to make a plain call.
  const driven = isJsonObject(execution) && execution.taskSupport === 'required';
  const describesObject = isJsonObject(outputSchema) && outputSchema.type === 'object';
  const keepsOutput = describesObject || traits.structuredContent === 'anything';
  return {
    ...tool,
    ...(driven && { execution: { ...execution, taskSupport: 'forbidden' } }),
    inputSchema: degradeSchema(inputSchema, traits),
    outputSchema: keepsOutput ? degradeSchema(outputSchema, traits) : undefined,
  };
}

export function degradeToolResult(result: JsonObject, traits: Traits): JsonObject {
  const content = (Array.isArray(result.content) ? result.content : []).map((block) => degradeBlock(block, traits));
  const { structuredContent } = result;
  if (structuredContent === undefined) return { ...result, content };

  const allowed = traits.structuredContent === 'anything' || isJsonObject(structuredContent);
  // A backend that has an object is meant to give its text too, so then any text will do.
  const told = (block: JsonObject): boolean =>
    block.type === 'text' && (allowed || block.text === stringifyJson(structuredContent));
  const understood = allowed && traits.structuredContent !== 'nothing';
  if (!understood && !content.some(told)) content.push({ type: 'text', text: stringifyJson(structuredContent) });
  return { ...result, content, structuredContent: allowed ? structuredContent : undefined };
}

export function degradePromptResult(result: JsonObject, traits: Traits): JsonObject {
  if (!Array.isArray(result.messages)) return result;
  const messages = result.messages.map((message) =>
    isJsonObject(message) ? { ...message, content: degradeBlock(message.content ?? null, traits) } : message,
  );
  return { ...result, messages };
}

function degradeSchema(schema: Json | undefined, traits: Traits): Json | undefined {
  if (traits.booleanSchemas || !isJsonObject(schema) || !isJsonObject(schema.properties)) return schema;
  const properties = Object.entries(schema.properties).map(([name, property]) => [
    name,
    typeof property === 'boolean' ? (property ? {} : { not: {} }) : property,
  ]);
  return { ...schema, properties: Object.fromEntries(properties) };
}

function degradeBlock(block: Json, traits: Traits): JsonObject {
  if (!isJsonObject(block)) return { type: 'text', text: stringifyJson(block) };
  switch (block.type) {
    case 'text':
    case 'image':
    case 'resource':
      return block;
    case 'audio': {
      const resource = { uri: 'attachment:audio', mimeType: block.mimeType, blob: block.data };
      return traits.audio ? block : { type: 'resource', resource, annotations: block.annotations };
    }
    case 'resource_link': {
      const text = [`${block.name}: ${block.uri}`, block.description].filter(Boolean).join('\n');
      return traits.resourceLinks ? block : { type: 'text', text, annotations: block.annotations };
    }
    default:
      return { type: 'text', text: stringifyJson(block) };
  }
}
