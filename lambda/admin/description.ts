/** The admin API as an OpenAPI document, and the manifest as a JSON Schema: both generated from the routes' schemas. */
import type { JsonObject } from '../core/json';
import { PRODUCT } from '../core/product';
import { manifestSchema } from '../definitions/schemas/manifest';
import { jsonSchemaOf } from '../input/fields';
import type { Route } from './route';
import { errorAnswer } from './schemas/answers';

export function manifestJsonSchema(): JsonObject {
  const $schema = 'https://json-schema.org/draft/2020-12/schema';
  return { $schema, title: 'Toolkit manifest', ...jsonSchemaOf(manifestSchema) };
}

export function describeApi(routes: readonly Route[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes)
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operation(route) };
  return {
    openapi: '3.1.0',
    info: {
      title: `${PRODUCT.name} admin API`,
      version: PRODUCT.version,
      description: 'On AWS, sign every request with SigV4 for the service execute-api.',
    },
    paths,
    components: { responses: { Error: { description: 'A refusal', content: json(jsonSchemaOf(errorAnswer)) } } },
  };
}

function operation({ method, path, summary, query, body, response, status }: Route): object {
  const inPath = Array.from(path.matchAll(/\{(\w+)\}/g), ([, name]) => name);
  const inQuery = Object.entries((query && jsonSchemaOf(query).properties) ?? {});
  const success = status ?? (method === 'DELETE' && !response ? 204 : 200);
  return {
    operationId: method.toLowerCase() + path.replace('/api', '').replace(/\W+/g, '_').replace(/_$/, ''),
    summary,
    parameters: [
      ...inPath.map((name) => ({ name, in: 'path', required: true, schema: { type: 'string' } })),
      ...inQuery.map(([name, schema]) => ({ name, in: 'query', schema })),
    ],
    requestBody: body && { required: !body.safeParse({}).success, content: json(jsonSchemaOf(body)) },
    responses: {
      [success]: { description: 'Success', content: response && json(jsonSchemaOf(response)) },
      default: { $ref: '#/components/responses/Error' },
    },
  };
}

function json(schema: JsonObject): object {
  return { 'application/json': { schema } };
}
