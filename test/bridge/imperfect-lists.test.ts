import { importUpstream } from '../fixtures/mcp/callers';
import { rpcError, type Script, startScripted, TOOL } from '../fixtures/mcp/scripted';
import { startGateway, type TestGateway } from '../support/gateway';

let gateway: TestGateway;
beforeAll(async () => {
  gateway = await startGateway();
});
afterAll(() => gateway.close());

const named = (name: string) => ({ ...TOOL, name });
const declaring = (capabilities: unknown) => () => ({ protocolVersion: '2025-11-25', capabilities });
const refusing =
  (status: number, code: number) =>
  ({ id }, response) =>
    rpcError(response, status, id, { code, message: 'No' });

async function imported(script: Script, source?: object) {
  const upstream = await startScripted({
    'tools/call': ({ params }) => ({ content: [{ type: 'text', text: params.name }] }),
    ...script,
  });
  const kit = await importUpstream(gateway, gateway.own(upstream).url, source);
  const warnings = kit.plan.warnings.map(({ name, reason }) => `${name}: ${reason}`).join('\n');
  return { ...(await kit.connect()), warnings, skipped: kit.plan.skipped };
}

test.each([
  [200, -32601],
  [404, -32601],
  [200, -32603],
])('a declared list that is refused with HTTP %d and %d costs only itself', async (status, code) => {
  const { toolNames, warnings } = await imported({
    initialize: declaring({ tools: {}, prompts: {} }),
    'prompts/list': refusing(status, code),
  });
  expect(await toolNames()).toEqual(['tool']);
  expect(warnings).toMatch(/prompts\/list: the server refuses it/);
});

test.each<[string, Script]>([
  [
    'stand beside a list that is left out',
    { initialize: declaring({ tools: {}, prompts: {} }), 'prompts/list': () => ({}) },
  ],
  ['are not declared', { initialize: declaring([]) }],
  [
    'stand beside a null list',
    { initialize: declaring({ tools: {}, prompts: {} }), 'prompts/list': () => ({ prompts: null }) },
  ],
  ['come from a server that fails on server/discover', { 'server/discover': refusing(503, -32603) }],
])('tools that %s are imported', async (_what, script) => {
  expect(await (await imported(script)).toolNames()).toEqual(['tool']);
});

test('a server whose newer lists fail serves its older ones, with a warning', async () => {
  const { toolNames, warnings } = await imported({
    'server/discover': () => ({ supportedVersions: ['2026-07-28'], capabilities: { tools: {} } }),
    'tools/list': (message, response, { headers }) =>
      headers['mcp-method'] ? refusing(200, -32603)(message, response) : { tools: [TOOL] },
  });
  expect(await toolNames()).toEqual(['tool']);
  expect(warnings).toMatch(/2026-07-28: .*all callers get the older ones/);
});

const object = (properties: unknown, rest = {}) => ({ type: 'object', properties, ...rest });

test.each<[string, object, object, RegExp?]>([
  ["PHP's empty map", { inputSchema: object([]), annotations: [], _meta: [] }, { inputSchema: object({}) }],
  [
    "PHP's empty maps further in",
    { inputSchema: object({ a: object([], { default: [] }), b: [], c: { type: 'array', items: [] } }) },
    { inputSchema: object({ a: object({}, { default: [] }), b: {}, c: { type: 'array', items: {} } }) },
  ],
  [
    'nulls',
    {
      description: null,
      outputSchema: null,
      annotations: { title: null, readOnlyHint: true },
      inputSchema: object(null, { required: null }),
    },
    { annotations: { readOnlyHint: true } },
  ],
  [
    "draft 3's required",
    { inputSchema: object({ a: { type: 'string', required: true } }) },
    { inputSchema: object({ a: { type: 'string' } }, { required: ['a'] }) },
  ],
  [
    'an output $ref to nothing',
    { outputSchema: object({ a: { $ref: '#/$defs/A' } }) },
    {},
    /without an outputSchema.*\$defs\/A/,
  ],
  [
    'an input $ref to nothing',
    { inputSchema: object({ a: { $ref: '#/$defs/A', description: 'An A' }, b: { type: 'string' } }) },
    { inputSchema: object({ a: { description: 'An A' }, b: { type: 'string' } }) },
    /only the server checks 'a'/,
  ],
  ['icons that are none', { icons: 'star' }, {}, /'icons' is left out/],
])('a tool with %s is listed and runs', async (_what, given, listed, warning = undefined) => {
  const { client, text, warnings } = await imported({ 'tools/list': () => ({ tools: [{ ...TOOL, ...given }] }) });
  expect((await client.listTools()).tools).toEqual([{ ...TOOL, ...listed }]);
  expect(await text('tool', 'required' in (listed.inputSchema ?? {}) ? { a: 'x' } : {})).toBe('tool');
  if (warning) expect(warnings).toMatch(warning);
  else expect(warnings).not.toMatch(/left out|only the server|without an/);
});

test("a pattern of another language's is imported as it is, and left to the server", async () => {
  const inputSchema = object({ colour: { type: 'string', pattern: '(?i)^(red|blue)$' } });
  const outputSchema = object({ a: { type: 'string', pattern: '^[\\w-.]+$' }, b: { nullable: true, allOf: [{}] } });
  const { client, text } = await imported({
    'tools/list': () => ({
      tools: [
        { name: 'paint', inputSchema },
        { ...TOOL, outputSchema },
      ],
    }),
  });
  expect((await client.listTools()).tools).toMatchObject([{ inputSchema }, { outputSchema: { type: 'object' } }]);
  expect(await text('paint', { colour: 'RED' })).toBe('paint');
});

test('an exclusion that matches nothing is pointed out', async () => {
  const { warnings } = await imported({}, { exclude: { names: ['tol', 'x*'] } });
  expect(warnings.match(/.* is excluded/g)).toEqual(['tol: is excluded']);
});

describe('a name that clients refuse', () => {
  const names = ['files/read', 'files read', 'files_read', '天气', '..', 'x'.repeat(200)];
  const listing = (some: string[]) => ({ 'tools/list': () => ({ tools: some.map(named) }) });

  test('gets a legal one whatever else is listed, and the server gets its own', async () => {
    const { toolNames, text } = await imported(listing(names));
    const listed = await toolNames();
    expect(listed.filter((name) => /^[\w-]{1,48}$/.test(name))).toHaveLength(names.length);
    expect(await Promise.all(listed.map((name) => text(name)))).toEqual(names);
    expect(await (await imported(listing(names.toReversed()))).toolNames()).toEqual(listed.toReversed());
    expect(await (await imported(listing(['files/read']))).toolNames()).toEqual([listed[0]]);
  });

  test('can be used in filters and overrides', async () => {
    const source = { exclude: { names: ['admin/*'] }, overrides: { 'files/read': { name: 'read' } } };
    const { toolNames, text, warnings } = await imported(listing(['files/read', 'admin/wipe']), source);
    expect([await toolNames(), await text('read')]).toEqual([['read'], 'files/read']);
    expect(warnings).not.toMatch(/no such tool/);
  });

  test('is replaced for a prompt too, which answers to both', async () => {
    const { client } = await imported({
      initialize: declaring({ prompts: {} }),
      'prompts/list': () => ({ prompts: [{ name: 'Code review', arguments: [{ name: 'a', required: null }] }] }),
      'prompts/get': ({ params }) => ({ description: params.name, messages: [] }),
    });
    const [{ name }] = (await client.listPrompts()).prompts;
    expect(name).toMatch(/^Code_review_\w{6}$/);
    for (const each of [name, 'Code review'])
      expect((await client.getPrompt({ name: each })).description).toBe('Code review');
  });
});
