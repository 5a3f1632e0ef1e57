import Ajv from 'ajv/dist/2020';
import { convertDocument } from '../../lambda/sources/openapi/convert';

export const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
export const json = (schema: unknown) => ({ required: true, content: { 'application/json': { schema } } });

/** @param document Text, or fields to lay over an empty OpenAPI 3.0 document. */
export function convert(document: string | object, source: object = {}, config: object = {}) {
  const base = 'swagger' in Object(document) ? {} : { openapi: '3.0.3', servers: [{ url: 'https://api.example' }] };
  const text = typeof document === 'string' ? document : JSON.stringify({ ...base, ...document });
  return convertDocument(text, { type: 'openapi', name: 'api', ...source }, { config, wanted: () => true });
}

/** Imports one operation, `POST /things`. */
export function convertOne(operation: object, schemas: object = {}, rest: object = {}) {
  const paths = { '/things': { post: { operationId: 'act', ...operation } } };
  const { tools, skipped, warnings } = convert({ paths, components: { schemas }, ...rest });
  const [tool] = tools;
  return { tool, schema: tool?.mcp.inputSchema, config: tool?.config, reason: skipped[0]?.reason, warnings };
}

export function validatorOf(schema) {
  const validate = new Ajv({ strict: false, validateFormats: false }).compile(schema);
  return (args: unknown) => validate(args);
}
