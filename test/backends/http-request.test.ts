import fc from 'fast-check';
import { buildRequest } from '../../lambda/backends/http/request';
import { parseJson } from '../../lambda/core/json';
import type { Backend } from '../support/backend';
import { type Harness, startHarness, toolOf } from './harness';

let harness: Harness;
let backend: Backend;
beforeAll(async () => {
  harness = await startHarness();
  backend = await harness.backend(() => 'ok');
});
afterAll(() => harness.close());

/** What the backend receives. */
async function sent(path, config, args, rest = {}, context = {}) {
  await harness.text({ endpoint_url: backend.url + path, config, ...rest }, args, context);
  return backend.requests.at(-1);
}

async function refusal(path, config, args) {
  const before = backend.requests.length;
  const text = await harness.error({ endpoint_url: backend.url + path, config }, args);
  expect(backend.requests).toHaveLength(before);
  return text;
}

test('POSTs the arguments as JSON, with every digit and name', async () => {
  const json = '{"z":9007199254740993,"__proto__":{"a":null},"constructor":"é"}';
  expect(await sent('/run', undefined, parseJson(json))).toMatchObject({
    method: 'POST',
    body: json,
    headers: { 'content-type': 'application/json' },
  });
});

test.each(['GET', 'DELETE', 'HEAD'])('%s puts them in the query', async (method) => {
  const args = parseJson('{"q": "a b&c=d", "n": 9007199254740993, "tags": ["x", "y"], "none": null, "off": false}');
  expect(await sent('/find?v=1', { method }, args)).toMatchObject({
    method,
    url: '/find?v=1&q=a%20b%26c%3Dd&n=9007199254740993&tags=x&tags=y&off=false',
    body: '',
  });
});

const LIST = ['blue', 'black'];
const OBJECT = { R: 100, G: 200 };

test.each([
  ['simple', false, 'blue,black', 'R,100,G,200'],
  ['simple', true, 'blue,black', 'R=100,G=200'],
  ['label', false, '.blue,black', '.R,100,G,200'],
  ['label', true, '.blue.black', '.R=100.G=200'],
  ['matrix', false, ';c=blue,black', ';c=R,100,G,200'],
  ['matrix', true, ';c=blue;c=black', ';R=100;G=200'],
])('writes a path in the %s style, explode %s', async (style, explode, ...expected) => {
  const config = { method: 'GET', parameters: { color: { in: 'path', name: 'c', style, explode } } };
  expect((await sent('/{color}/x', config, { color: LIST })).url).toBe(`/${expected[0]}/x`);
  expect((await sent('/{color}/x', config, { color: OBJECT })).url).toBe(`/${expected[1]}/x`);
});

test.each([
  [{}, LIST, 'c=blue&c=black'],
  [{}, OBJECT, 'R=100&G=200'],
  [{ explode: false }, ['a,b', 'c'], 'c=a%2Cb,c'],
  [{ explode: false }, OBJECT, 'c=R,100,G,200'],
  [{ style: 'spaceDelimited' }, LIST, 'c=blue%20black'],
  [{ style: 'pipeDelimited' }, OBJECT, 'c=R%7C100%7CG%7C200'],
  [{ style: 'deepObject' }, { a: { b: [1] } }, 'c%5Ba%5D%5Bb%5D%5B0%5D=1'],
  [{ content_type: 'application/json' }, { a: 1 }, 'c=%7B%22a%22%3A1%7D'],
  [{ allow_reserved: true }, 'a/b:c&d#e', 'c=a/b:c%26d%23e'],
])('writes a query with %j and %j', async (parameter, color, query) => {
  const config = { parameters: { color: { in: 'query', name: 'c', ...parameter } } };
  expect(await sent('/', config, { color, rest: 1 })).toMatchObject({ url: `/?${query}`, body: '{"rest":1}' });
});

test('places headers and cookies, beside the configured ones', async () => {
  const config = {
    headers: { Cookie: 'theme=dark', 'X-Fixed': 'ours' },
    parameters: { ids: { in: 'header', name: 'X-Ids' }, lang: { in: 'cookie' }, 'X-Fixed': { in: 'header' } },
  };
  const { headers } = await sent('/', config, { ids: [1, 2], lang: 'en; admin=1', 'X-Fixed': 'theirs' });
  expect(headers).toMatchObject({ 'x-ids': '1,2', cookie: 'theme=dark; lang=en%3B%20admin%3D1', 'x-fixed': 'ours' });
  expect(await refusal('/', config, { ids: 'a\r\nX-Admin: 1' })).toContain("'ids' goes in a header");
});

test('keeps a path argument in one segment', async () => {
  expect((await sent('/files/{id}/meta', { method: 'GET' }, { id: 'x/y?z#w' })).url).toBe('/files/x%2Fy%3Fz%23w/meta');
  expect((await sent('/{id}.json', { method: 'GET' }, { id: '%2e' })).url).toBe('/%252e.json');
  for (const id of ['..', '.', '']) expect(await refusal('/files/{id}/meta', {}, { id })).toContain("'id' is part of");
  expect(await refusal('/files/{a}{b}', {}, { a: '.', b: '.' })).toContain("can't be empty");
  expect(await refusal('/files/{id}', {}, {})).toContain("'id' is required");
});

test('no text in an argument changes the origin, the shape of the path or the other pairs', () => {
  const tool = toolOf({ endpoint_url: 'https://api.example.com/a/{p}/z?fixed=1' });
  const pieces = fc.constantFrom('.', '/', '\\', '?', '#', '%2e', '&', '=', '@', '{p}', '${secret:x}', '\n', ' ', 'é');
  const text = fc.oneof(fc.string({ unit: pieces }), fc.string({ unit: 'binary' }));
  const property = fc.property(text, text, (p, q) => {
    fc.pre(!['', '.', '..'].includes(p));
    const { url } = buildRequest(tool, { method: 'GET' }, { p, q });
    const { origin, pathname, searchParams } = new URL(url);
    expect(url).not.toContain('${');
    expect(origin).toBe('https://api.example.com');
    expect(pathname.split('/').map(decodeURIComponent)).toEqual(['', 'a', p, 'z']);
    expect(Object.fromEntries(searchParams)).toEqual({ fixed: '1', q });
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

describe('bodies', () => {
  const fieldsOf = ({ bytes, headers }) => new Response(bytes, { headers }).formData();

  test('a form', async () => {
    const config = {
      body: { content_type: 'application/x-www-form-urlencoded' },
      parameters: { meta: { in: 'body', style: 'deepObject' } },
    };
    const request = await sent('/', config, { to: '+1 2', n: [1, 2], meta: { k: 'v' }, plain: { a: 1 }, none: null });
    expect([...(await fieldsOf(request))].join(' ')).toBe('to,+1 2 n,1 n,2 meta[k],v plain,{"a":1}');
  });

  test('multipart, with files', async () => {
    const bytes = Buffer.from([0, 255, 13, 10, 45, 45]);
    const config = {
      body: { content_type: 'multipart/form-data', files: ['photo'] },
      parameters: { photo: { in: 'body', content_type: 'image/png' }, tags: { in: 'body', style: 'pipeDelimited' } },
    };
    const args = { photo: bytes.toString('base64'), 'no"te': 'é\r\n', tags: ['a', 'b'], ids: [1, 2], meta: { a: 1 } };
    const [[, photo], ...rest] = await fieldsOf(await sent('/', config, args));
    expect([photo.type, Buffer.from(await photo.arrayBuffer())]).toEqual(['image/png', bytes]);
    expect(rest.join(' ')).toBe('no"te,é\r\n tags,a|b ids,1 ids,2 meta,{"a":1}');
    expect(await refusal('/', config, { photo: 'plain words' })).toContain(
      "'photo' must be the file's bytes in base64",
    );
  });

  test.each([
    [{}, [1, null], '[1,null]'],
    [{ content_type: 'text/csv' }, 'a,b\n', 'a,b\n'],
    [{ content_type: 'application/pdf', encoding: 'base64' }, 'JVBERg==', '%PDF'],
  ])('one argument as the whole of %j', async (body, data, expected) => {
    const request = await sent('/', { method: 'DELETE', body: { ...body, argument: 'data' } }, { data, page: 2 });
    expect(request).toMatchObject({ url: '/?page=2', body: expected });
    expect(request.headers['content-type']).toBe(body.content_type ?? 'application/json');
  });

  test('an empty one is {} unless it is optional', async () => {
    expect((await sent('/', {}, {})).body).toBe('{}');
    expect((await sent('/', { body: { required: false } }, {})).headers['content-type']).toBeUndefined();
  });
});

describe('fixed arguments', () => {
  const fixed = { fixed_arguments: { tenant: '${caller:org}', note: 'for ${caller:org}' } };
  const caller = { attributes: { org: 7 } };

  test("read the caller's attributes and win over the caller", async () => {
    const { body } = await sent('/', {}, { tenant: 8, Tenant: 9, text: '${caller:org}' }, fixed, caller);
    expect(body).toBe('{"text":"${caller:org}","tenant":7,"note":"for 7"}');
  });

  test("can't be doubled in a query, nor can what the definition puts there", async () => {
    const args = { filter: { tenant: 8, ok: 1 }, 'tenant[]': 9, v: 2, key: 'theirs' };
    const { url } = await sent('/?v=1', { method: 'GET', query: { key: 'ours' } }, args, fixed, caller);
    expect(url).toBe('/?v=1&ok=1&tenant=7&note=for%207&key=ours');
  });

  test.each(['org', 'constructor', 'empty'])('refuse a caller without %s', async (name) => {
    const tool = { endpoint_url: backend.url, fixed_arguments: { tenant: `\${caller:${name}}` } };
    expect(await harness.error(tool, {}, { attributes: { empty: '' } })).toContain(`the attribute '${name}'`);
  });
});

test("lays the tool's config over the toolkit's", async () => {
  const defaults = { method: 'PUT', auth: 'bearer:toolkit', headers: { 'X-A': '1', 'X-B': '1' } };
  const { method, headers } = await sent('/', { auth: 'none', headers: { 'x-b': '2' } }, {}, {}, { defaults });
  expect([method, headers['x-a'], headers['x-b'], headers.authorization]).toEqual(['PUT', '1', '2', undefined]);
});

test('sends nothing for invalid arguments', async () => {
  const before = backend.requests.length;
  const tool = { endpoint_url: backend.url, inputSchema: { type: 'object', required: ['city'] } };
  expect(await harness.error(tool)).toBe("Invalid arguments for tool 'tool': 'city' is required.");
  expect(backend.requests).toHaveLength(before);
});
