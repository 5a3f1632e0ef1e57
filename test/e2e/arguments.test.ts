import { type ConnectOptions, TRANSPORTS, textOf } from '../support/clients';
import { eventually } from '../support/eventually';
import { unportable } from '../support/portable';
import { httpTool } from '../support/site';
import { startTarget, type Target } from '../support/target';

let target: Target;
beforeAll(async () => {
  target = await startTarget();
});
afterAll(() => target.close());

const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const [STRING, INTEGER] = [{ type: 'string' }, { type: 'integer' }];

async function echoing(definition: object, settings = {}, policy = {}) {
  const backend = await target.backend(({ body }) => body);
  const tools = [httpTool('echo', backend.url, definition)];
  return { backend, ...(await target.toolkit({ tools, ...settings }, { allowed_targets: [backend.url], ...policy })) };
}

/** Only on the URL that a user would configure: an SSE client posts wherever it is told to. */
const withSchemas = (value: string): ConnectOptions => ({
  fetch(given, request) {
    const url = new URL(`${given}`);
    if (url.pathname !== '/mcp/message') url.searchParams.set('schemas', value);
    return fetch(url, request);
  },
});

test.each(['truncated', 'full'])('repaired arguments are sent, and a %s record shows them masked', async (audit) => {
  const login = object({ user: STRING, word: { ...STRING, format: 'password' } });
  const inputSchema = object({ id: INTEGER, login, note: STRING }, { additionalProperties: false });
  const kit = await echoing({ inputSchema }, {}, { audit });
  const caller = await kit.connect();
  const args = { id: '9007199254740993', login: '{"user":"1","word":"open-sesame"}', note: null };
  const sent = '{"id":9007199254740993,"login":{"user":"1","word":"open-sesame"}}';

  expect(await caller.text('echo', args)).toBe(sent);
  expect(textOf(await caller.call('echo', { ...args, other: null }))).toContain("'other' is not a known property");
  expect(kit.backend.requests).toHaveLength(1);
  await eventually(async () => {
    const { items } = await target.admin.get(`/api/toolkits/${kit.id}/calls`, { query: { state: 'finished' } });
    expect(items).toHaveLength(2);
    expect(items.find(({ is_error }) => !is_error).arguments).toBe(sent.replace('open-sesame', '[redacted]'));
    expect(JSON.stringify(items)).not.toContain('open-sesame');
  });
});

test('an upstream judges its own patterns, and the gateway those that an override gives', async () => {
  const inputSchema = object({ word: { ...STRING, pattern: '^\\w+$' }, colour: { pattern: '(?i)^(red|blue)$' } });
  const upstream = await target.backend(({ body }, response) => {
    const { id, method, params } = JSON.parse(`${body}` || '{}');
    const result = {
      initialize: {
        protocolVersion: '2025-11-25',
        capabilities: { tools: {} },
        serverInfo: { name: 'py', version: '1' },
      },
      'tools/list': { tools: ['theirs', 'ours'].map((name) => ({ name, inputSchema })) },
      'tools/call': { content: [{ type: 'text', text: JSON.stringify(params?.arguments) }] },
    }[method];
    if (id === undefined) return response.writeHead(202).end();
    const answer = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
  });
  const kit = await target.toolkit({}, { allowed_targets: [upstream.url] });
  const source = { type: 'mcp', url: upstream.url, overrides: { ours: { inputSchema } } };
  await target.admin.post(`/api/toolkits/${kit.id}/import`, source);
  const caller = await kit.connect();

  expect(await caller.text('theirs', { word: 'é', colour: 'RED' })).toBe('{"word":"é","colour":"RED"}');
  expect(textOf(await caller.call('theirs', { word: 1 }))).toContain("'word' must be string");
  expect(textOf(await caller.call('ours', { word: 'é' }))).toContain("'word' must match pattern");
});

describe.each(TRANSPORTS)('on %s', (transport) => {
  test('no outputSchema costs a client its list or a result', async () => {
    const outputSchema = object({
      slug: { ...STRING, pattern: '^[\\w-.]+$' },
      owner: { nullable: true, allOf: [STRING] },
      at: { ...STRING, format: 'date-time' },
    });
    const caller = await (await echoing({ outputSchema })).connect({ transport });
    const answer = { slug: 'a-b.c', owner: null, at: 'yesterday' };
    expect(await caller.toolNames()).toEqual(['echo']);
    expect((await caller.call('echo', answer)).structuredContent).toEqual(answer);
  });

  const inputSchema = object(
    { $top: { ...INTEGER, exclusiveMinimum: 0 }, sort: { enum: ['', 'up'] }, tags: { type: 'array' } },
    { anyOf: [{ required: ['$top'] }, { required: ['sort'] }] },
  );

  test('a portable list is rewritten for its URL alone, and calls are held to the original', async () => {
    const kit = await echoing({ inputSchema });
    const [portable, exact] = [
      await kit.connect({ transport, ...withSchemas('portable') }),
      await kit.connect({ transport }),
    ];
    expect(unportable((await portable.client.listTools()).tools[0].inputSchema)).toEqual([]);
    expect((await exact.client.listTools()).tools[0].inputSchema).toEqual(inputSchema);

    expect(await portable.text('echo', { top: '3', sort: '' })).toBe('{"$top":3,"sort":""}');
    expect(textOf(await portable.call('echo', { top: 0 }))).toContain('must be > 0');
    expect(textOf(await portable.call('echo', { tags: [] }))).toContain('is required');
  });

  test('a search gives portable schemas too, and its tools take JSON as text', async () => {
    const kit = await echoing({ inputSchema }, { discovery: 'search' });
    const caller = await kit.connect({ transport, ...withSchemas('portable') });
    const { tools } = JSON.parse(await caller.text('search_tools', { query: 'echo', limit: '1' }));
    const all = [...tools, ...(await caller.client.listTools()).tools];
    expect(all.map((tool) => unportable(tool.inputSchema))).toEqual([[], [], []]);
    expect(await caller.text('call_tool', { name: 'echo', arguments: '{"top":"3"}' })).toBe('{"$top":3}');
  });
});

test.each([
  ['POST', '/mcp/orders?'],
  ['POST', '/mcp?id=orders&'],
  ['GET', '/sse?id=orders&'],
  ['POST', '/mcp/message?sessionId=a&'],
])('%s %sschemas=strict is refused', async (method, path) => {
  const body = method === 'POST' ? '{"jsonrpc":"2.0","id":1,"method":"tools/list"}' : undefined;
  const response = await fetch(new URL(`${path}schemas=strict`, target.mcpUrl), { method, body });
  expect([response.status, await response.text()]).toEqual([400, expect.stringContaining("must be 'portable'")]);
});
