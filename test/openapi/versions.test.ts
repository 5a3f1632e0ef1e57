import { convert, convertOne, ref } from './importing';

describe('OpenAPI 3.2', () => {
  const openapi = '3.2.0';

  test('has the query method, and methods of its own', () => {
    const paths = { '/a': { query: {}, additionalOperations: { PURGE: {}, CONNECT: {} } } };
    const { tools, skipped } = convert({ openapi, paths });
    expect(tools.map(({ mcp, config }) => [mcp.name, config.method, mcp.annotations.readOnlyHint])).toEqual([
      ['query_a', 'QUERY', true],
      ['purge_a', 'PURGE', false],
    ]);
    expect(skipped).toMatchObject([{ name: 'connect_a' }]);
  });

  test("refers to media types, and to itself by its $self; what stands beside a schema's $ref counts", () => {
    const $self = 'https://id.example/api';
    const requestBody = {
      required: true,
      content: { 'application/json': { $ref: `${$self}#/components/mediaTypes/A` } },
    };
    const components = {
      mediaTypes: { A: { schema: { properties: { n: { ...ref('N'), minimum: 1 } } } } },
      schemas: { N: { type: 'integer' } },
    };
    const { schema } = convertOne({ requestBody }, {}, { openapi, $self, components });
    expect(schema.properties).toEqual({ n: { $ref: '#/$defs/N', minimum: 1 } });
  });

  test('describes a whole query as a form', () => {
    const whole = (content) => convertOne({ parameters: [{ name: 'q', in: 'querystring', content }] }, {}, { openapi });
    const properties = { text: { type: 'string' }, ids: { type: 'array' }, near: { type: 'object' } };
    const form = { schema: { properties, required: ['text'] }, encoding: { ids: { explode: false } } };
    const { schema, config } = whole({ 'application/x-www-form-urlencoded': form });
    expect(schema.required).toEqual(['text']);
    expect(config.parameters).toEqual({
      text: { in: 'query' },
      ids: { in: 'query', explode: false },
      near: { in: 'query', content_type: 'application/json' },
    });
    expect(whole({ 'application/jsonpath': {} }).reason).toMatch(/whole query .* 'application\/jsonpath'/);
  });
});

test.each([
  [{}, {}, 'http://docs.example/a.json', 'http://api.example'],
  [{}, {}, 'https://docs.example/a.json', 'https://api.example'],
  [{}, {}, undefined, 'https://api.example'],
  [{ schemes: ['https'] }, {}, 'http://docs.example/a.json', 'https://api.example'],
  [{ schemes: ['https'] }, { schemes: ['http'] }, undefined, 'http://api.example'],
  [{ schemes: ['http'] }, { schemes: ['http', 'https'] }, undefined, 'https://api.example'],
  [{ host: undefined, schemes: ['https'] }, {}, 'http://docs.example/a.json', 'https://docs.example'],
  [{ host: undefined }, {}, 'http://docs.example:81/a.json', 'http://docs.example:81'],
])('Swagger 2 with %j, and %j in an operation, from %s is served at %s', (top, own, url, origin) => {
  const paths = { '/other': { get: {} }, '/a': { get: own } };
  const { tools } = convert({ swagger: '2.0', host: 'api.example', paths, ...top }, { url });
  expect(tools[1].endpoint_url).toBe(`${origin}/a`);
});

test.each([
  ['3.0.3', 'type: string, nullable: true'],
  ['3.1.0', "type: [string, 'null']"],
])('in %s, a nullable enum keeps its 1.10', (version, type) => {
  const text = `openapi: ${version}\npaths: {/a: {get: {parameters: [{name: v, in: query, schema: {${type}, enum: [1.10, 2, null]}}]}}}`;
  const [tool] = convert(text, { base_url: 'https://api.example' }).tools;
  expect(tool.mcp.inputSchema.properties.v.enum).toEqual(['1.10', '2', null]);
});

test('operations that a fragment tells apart share their path', () => {
  const { tools } = convert({ paths: { '/a': { put: {} }, '/a#share': { put: {} } } });
  expect(tools.map(({ mcp, endpoint_url }) => [mcp.name, endpoint_url])).toEqual([
    ['put_a', 'https://api.example/a'],
    ['put_a_share', 'https://api.example/a'],
  ]);
});
