import { api } from '../../lambda/admin-client/client';
import { headerMarkFault } from '../../lambda/releases/checks/header-marks';
import { importUpstream } from '../fixtures/mcp/callers';
import { rpcError, type Script, startScripted, TOOL } from '../fixtures/mcp/scripted';
import { startGateway, type TestGateway } from '../support/gateway';

let gateway: TestGateway;
beforeAll(async () => {
  gateway = await startGateway();
});
afterAll(() => gateway.close());

const tool = (name: string) => ({ ...TOOL, name });
const offering = (capabilities: object) => () => ({ protocolVersion: '2025-11-25', capabilities });

async function importScripted(script: Script, source?: object) {
  return importUpstream(gateway, gateway.own(await startScripted(script)).url, source);
}

async function listText(id: string, method: string) {
  const headers = {
    accept: 'application/json',
    'content-type': 'application/json',
    'mcp-protocol-version': '2025-11-25',
  };
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method });
  return (await fetch(`${gateway.url}/mcp/${id}`, { method: 'POST', headers, body })).text();
}

test('annotations, _meta, digits and fields that no revision defines reach the client', async () => {
  const listed =
    '{"name":"tool","inputSchema":{"type":"object","properties":{"z":{"maximum":9007199254740993},"a":{}}},' +
    '"annotations":{"readOnlyHint":true,"novel":1},"_meta":{"a/b":[1]},"future":{"x":null},"status":"beta","config":{"retry":9}}';
  const kit = await importScripted({ 'tools/list': () => `{"tools":[${listed}]}` });
  expect(await listText(kit.id, 'tools/list')).toContain(listed);
});

describe('a list of three pages', () => {
  const pages = {
    start: { tools: [tool('c')], nextCursor: '' },
    '': { tools: [], nextCursor: '3' },
    3: { tools: [tool('a')] },
  };

  test('is read whole and in order, though a page and a cursor are empty', async () => {
    const kit = await importScripted({ 'tools/list': ({ params }) => pages[params.cursor ?? 'start'] });
    expect(await (await kit.connect()).toolNames()).toEqual(['c', 'a']);
  });

  test.each<[string, Script[string], RegExp]>([
    ['repeats a cursor', () => ({ tools: [tool('b')], nextCursor: '' }), /Page 2 .* repeats a cursor/],
    ['fails', (_message, response) => response.writeHead(500).end('Oops'), /Page 2 .* HTTP 500 .*: Oops/],
    ['is refused', ({ id }, response) => rpcError(response, 200, id, { code: -32601, message: 'No' }), /Page 2 .* No/],
    ['is no list', () => ({ tools: 'many' }), /Page 2 .* has no 'tools'/],
  ])('leaves the toolkit as it was if page two %s', async (_fault, secondPage, message) => {
    let broken = false;
    const kit = await importScripted({
      'tools/list': (...call) => {
        const { cursor = 'start' } = call[0].params;
        return broken && cursor === '' ? secondPage(...call) : pages[cursor];
      },
    });
    const before = await gateway.admin.get(api`/toolkits/${kit.id}`);
    broken = true;
    await expect(gateway.admin.post(api`/toolkits/${kit.id}/sources/mcp/refresh`)).rejects.toMatchObject({
      status: 502,
      message: expect.stringMatching(message),
    });
    expect(await gateway.admin.get(api`/toolkits/${kit.id}`)).toEqual(before);
  });
});

test('entries that no client could use are skipped, and the rest imported', async () => {
  const badMark = { type: 'object', properties: { a: { type: 'number', 'x-mcp-header': 'A' } } };
  const tools = [
    tool('good'),
    tool('good'),
    7,
    { name: 'bare' },
    tool('has space'),
    { name: 'marked', inputSchema: badMark },
  ];
  const kit = await importScripted({
    initialize: offering({ tools: {}, prompts: {}, resources: {} }),
    'tools/list': () => ({ tools: [...tools, { ...tool('task'), execution: { taskSupport: 'required' } }] }),
    'prompts/list': () => ({ prompts: [{ name: 'p' }, {}] }),
    'resources/list': () => ({ resources: [{ uri: 'a://b', name: 'b' }, { uri: 'a://nameless' }] }),
    'resources/templates/list': ({ id }, response) => rpcError(response, 200, id, { code: -32601, message: 'No' }),
  });
  const names = (notes) => notes.map(({ name }) => name).sort();
  expect(names(kit.plan.skipped)).toEqual(['good', 'marked', 'prompts[1]', 'tools[2]']);
  const { client, toolNames } = await kit.connect();
  expect(await toolNames()).toEqual(['good', 'bare', expect.stringMatching(/^has_space_/), 'task']);
  expect((await client.listPrompts()).prompts).toEqual([{ name: 'p' }]);
  expect((await client.listResources()).resources).toEqual([
    { uri: 'a://b', name: 'b' },
    { uri: 'a://nameless', name: 'a://nameless' },
  ]);
});

test('a credential is sent, and comes back in neither a listing nor an error', async () => {
  const source = { config: { auth: 'bearer:marker-of-the-source' } };
  const echoing: Script = {
    'tools/list': (_m, _r, { headers }) => ({ tools: [{ ...TOOL, title: headers.authorization }] }),
  };
  expect(await listText((await importScripted(echoing, source)).id, 'tools/list')).toContain('Bearer [redacted]');
  const failing: Script = {
    'tools/list': ({ id }, response, { headers }) =>
      rpcError(response, 200, id, { code: 1, message: headers.authorization }),
  };
  await expect(importScripted(failing, source)).rejects.toThrow('Bearer [redacted]');
});

test('a server outside the policy is not contacted', async () => {
  const upstream = gateway.own(await startScripted({}));
  const { id } = await gateway.toolkit({}, { allowed_targets: [(await gateway.backend()).url] });
  const importing = gateway.admin.post(api`/toolkits/${id}/import`, { type: 'mcp', url: upstream.url });
  await expect(importing).rejects.toThrow(/allowed_targets/);
  expect(upstream.requests).toEqual([]);
});

describe('header marks', () => {
  const marked = (name: unknown, type: unknown = 'string') => ({ type, 'x-mcp-header': name });

  test.each([
    [{ a: marked('A'), b: { properties: { c: marked('C', ['integer', 'null']) } } }, undefined],
    [{ 'x-mcp-header': { type: 'string', default: marked('') } }, undefined],
    [{ a: marked('') }, /not a valid header name/],
    [{ a: marked('A\r\nB') }, /not a valid header name/],
    [{ a: marked('A'), b: marked('a') }, /more than once/],
    [{ a: marked('A', 'object') }, /a string, an integer or a boolean/],
    [{ a: { items: { properties: { b: marked('B') } } } }, /'properties' alone/],
    [{ a: { anyOf: [marked('A')] } }, /'properties' alone/],
  ])('%j', (properties, fault) => {
    expect(headerMarkFault({ type: 'object', properties })).toEqual(fault && expect.stringMatching(fault));
  });
});
