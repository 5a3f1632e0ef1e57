import { json, ref } from '../openapi/importing';
import type { Backend } from '../support/backend';
import type { Connection } from '../support/clients';
import { startTarget, type Target } from '../support/target';

const text = { type: 'string' };
const object = (properties, required?) => ({ type: 'object', properties, required });
const optional = (schema) => ({ content: json(schema).content });
const operations = {
  restart: ['post', {}],
  draft: ['post', { requestBody: optional(object({ to: text, from: text, note: text }, ['to', 'from'])) }],
  edit: [
    'patch',
    {
      requestBody: {
        content: {
          'application/json-patch+json': { schema: { type: 'object' } },
          'application/merge-patch+json': { schema: { type: 'object' } },
        },
      },
    },
  ],
  expose: ['post', { requestBody: json(object({ port: { ...text, format: 'int-or-string' } })) }],
  versioned: [
    'get',
    {
      parameters: [
        { name: 'Api-Version', in: 'header', schema: { ...text, default: '2024-01' } },
        { name: 'api-version', in: 'query', required: true, schema: { ...text, enum: ['7.1'] } },
        { name: 'limit', in: 'query', schema: { type: 'integer', default: 20 } },
      ],
    },
  ],
  chat: [
    'get',
    {
      parameters: [
        { name: 'token', in: 'header', required: true, schema: text },
        { name: 'token', in: 'query', description: 'The next page', schema: text },
      ],
    },
  ],
  upload: [
    'post',
    {
      requestBody: {
        content: {
          'multipart/form-data': {
            schema: object({
              file: { ...text, format: 'binary' },
              meta: { type: 'object' },
              table: { ...text, contentMediaType: 'text/csv' },
              packed: { ...text, format: 'byte' },
            }),
          },
        },
      },
    },
  ],
  remember: ['get', { parameters: [{ name: 'seen', in: 'cookie', style: 'cookie', schema: text }] }],
  adopt: ['post', { requestBody: json(ref('Pet')) }],
};
const document = JSON.stringify({
  openapi: '3.0.3',
  security: [{ bearer: [] }],
  paths: Object.fromEntries(
    Object.entries(operations).map(([operationId, [method, fields]]) => [
      `/${operationId}`,
      { [method]: { operationId, ...fields } },
    ]),
  ),
  components: {
    securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } },
    schemas: {
      Pet: { ...object({ kind: text }, ['kind']), discriminator: { propertyName: 'kind' } },
      Cat: { allOf: [ref('Pet'), object({ lives: { type: 'integer' } })] },
    },
  },
});

let target: Target;
let api: Backend;
let connection: Connection;
beforeAll(async () => {
  target = await startTarget();
  api = await target.backend(() => ({}));
  const kit = await target.toolkit({}, { allowed_targets: [api.url] });
  const source = { type: 'openapi', document, base_url: api.url, config: { auth: 'bearer:the-api-token' } };
  expect((await target.admin.post(`/api/toolkits/${kit.id}/import`, source)).skipped).toEqual([]);
  connection = await kit.connect();
});
afterAll(() => target.close());

async function send(name, args = {}) {
  expect(await connection.text(name, args)).toBe('{}');
  return api.requests.at(-1);
}

test.each(['restart', 'draft'])('%s with no arguments sends no body', async (name) => {
  const { body, headers } = await send(name);
  expect([body, headers['content-type'], headers['content-length']]).toEqual(['', undefined, '0']);
});

test("an optional body's required fields come together", async () => {
  expect((await send('draft', { to: 'a', from: 'b' })).body).toBe('{"to":"a","from":"b"}');
  for (const args of [{ note: 'n' }, { to: 'a' }, { from: 'b' }]) {
    expect((await connection.call('draft', args)).isError).toBe(true);
  }
});

test.each([
  [{ replicas: 2 }, 'application/merge-patch+json'],
  [[{ op: 'remove', path: '/a' }], 'application/json-patch+json'],
])('the patch %j is sent as %s', async (body, type) => {
  expect(await send('edit', { body })).toMatchObject({ body: JSON.stringify(body), headers: { 'content-type': type } });
});

test.each([8080, 'http'])('an int-or-string takes %j as it is', async (port) => {
  expect((await send('expose', { port })).body).toBe(JSON.stringify({ port }));
});

test("a version is sent unless the call gives one, and a query's default is left to the server", async () => {
  const { url, headers } = await send('versioned');
  expect([url, headers['api-version']]).toEqual(['/versioned?api-version=7.1', '2024-01']);
  expect((await send('versioned', { 'Api-Version': '2025-02' })).headers['api-version']).toBe('2025-02');
});

test("the model is asked for a page's token, and not for the credential", async () => {
  const { url, headers } = await send('chat', { token: 'p2' });
  expect([url, headers.authorization, headers.token]).toEqual(['/chat?token=p2', 'Bearer the-api-token', undefined]);
});

test('an upload has the name and type that the caller gives, and other parts have their own types', async () => {
  const file = { content: 'AAH/', filename: 'résumé "1".pdf', content_type: 'application/pdf' };
  const { bytes, body, headers } = await send('upload', { file, meta: { a: 1 }, table: 'a,b', packed: 'AA==' });
  const form = await new Response(bytes, { headers: { 'content-type': headers['content-type'] } }).formData();
  const sent = form.get('file');
  expect([sent.name, sent.type, sent.size]).toEqual([file.filename, file.content_type, 3]);
  expect([...body.matchAll(/; name="(\w+)"\r\nContent-Type: (.+)/g)].map((match) => match.slice(1))).toEqual([
    ['meta', 'application/json'],
    ['table', 'text/csv'],
    ['packed', 'application/octet-stream'],
  ]);
  const refused = await connection.call('upload', { file: { ...file, content_type: 'a/b\r\n; x: y' } });
  expect(refused).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('media type') }] });
});

test("a subtype's fields can be sent", async () => {
  expect((await send('adopt', { kind: 'Cat', lives: 9 })).body).toBe('{"kind":"Cat","lives":9}');
});

test('a cookie in the style of that name is sent as it is, and still adds no other', async () => {
  expect((await send('remember', { seen: 'a/b=%20; admin=1' })).headers.cookie).toBe('seen=a/b=%20%3B admin=1');
});

test('a QUERY carries its arguments in the body', async () => {
  const kit = await target.toolkit({}, { allowed_targets: [api.url] });
  await target.admin.post(`/api/toolkits/${kit.id}/tools`, {
    name: 'find',
    description: 'Finds',
    inputSchema: object({ q: text }),
    endpoint_type: 'http',
    endpoint_url: `${api.url}/find`,
    config: { method: 'QUERY' },
  });
  await (await kit.connect()).text('find', { q: 'a' });
  expect(api.requests.at(-1)).toMatchObject({ method: 'QUERY', url: '/find', body: '{"q":"a"}' });
});
