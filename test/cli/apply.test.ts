import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../../lambda/core/limits';
import { commandFor } from '../support/command';
import { startGateway, type TestGateway } from '../support/gateway';
import { tempFolder } from '../support/processes';
import { httpTool } from '../support/site';

let gateway: TestGateway;
let cli: ReturnType<typeof commandFor>;
let folder: string;

beforeAll(async () => {
  gateway = await startGateway();
  cli = commandFor(gateway.url);
  folder = gateway.own(tempFolder()).path;
});
afterAll(() => gateway.close());

function file(name: string, content: string) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

async function pendingChange() {
  const { id } = await gateway.toolkit();
  return {
    id,
    path: file(`${id}.yaml`, `id: ${id}\nname: renamed\n`),
    name: async () => (await gateway.admin.get<{ name: string }>(`/api/toolkits/${id}`)).name,
  };
}

test('a plan shows each field that changes, and what would break', async () => {
  const schema = (required: string[]) => ({ type: 'object', properties: { q: { type: 'string' } }, required });
  const url = 'https://api.example.com/find';
  const { id } = await gateway.toolkit({
    tools: [httpTool('find', url, { inputSchema: schema([]) }), httpTool('old', url)],
  });
  const tools = [
    httpTool('find', url, { inputSchema: schema(['q']), config: { timeout_ms: 500 } }),
    httpTool('new', url),
  ];
  const stdin = JSON.stringify({ id, name: id, tools });

  const plan = await cli.output('plan -', { stdin });
  expect(plan).toContain(`+ tool new  http ${url}`);
  expect(plan).toContain('~ tool find\n      ~ inputSchema.required: [] → ["q"]\n      + config: {"timeout_ms":500}');
  expect(plan).toContain('- tool old');
  expect(plan).toMatch(/Breaking:\n {2}! \w+: .*\n {2}! \w+: /);
  expect(plan).toContain('1 tool added, 1 changed, 1 removed; 2 breaking changes.');
  expect(await cli.output('plan -', { stdin, env: { FORCE_COLOR: '1' } })).toContain('\x1b[31m- tool old\x1b[39m');
});

test('a plan that only switches a tool off shows that, and is applied', async () => {
  const tool = httpTool('find', 'https://api.example.com');
  const { id } = await gateway.toolkit({ tools: [tool] });
  const stdin = JSON.stringify({ id, tools: [{ ...tool, status: 'disabled' }] });
  const plan = await cli.output('apply - --yes --allow-breaking', { stdin });
  expect(plan).toContain('~ tool find\n      ~ status: "enabled" → "disabled"');
  expect(plan).toContain('0 removed, 1 disabled; 1 breaking change.');
  expect(await cli.output(`export ${id}`)).toContain('status: disabled');
});

test('an import takes the origins that its credentials may go to', async () => {
  const at = (url: string) => ({ get: { servers: [{ url }], responses: {} } });
  const paths = { '/a': at('https://a.example'), '/b': at('https://b.example') };
  const stdin = JSON.stringify({ openapi: '3.0.3', info: { title: 'API', version: '1' }, paths });
  const command = `import ${(await gateway.toolkit()).id} - --yes --auth bearer:a-token`;
  expect((await cli.attempt(command, { stdin })).stderr).toContain('further origin');
  const allowed = `${command} --credential-origins https://a.example,https://b.example`;
  expect(await cli.output(allowed, { stdin })).toContain('2 tools added');
});

test.each([
  ['as deep as a tool may be', 'deep.yaml', 1],
  ['too large to read if it were indented', 'wide.json', 70_000],
])('an export %s changes nothing when applied', async (_, name, count) => {
  const nested = (depth: number): object => (depth === 1 ? Array(count).fill(0) : { a: nested(depth - 1) });
  const tools = ['a', 'b'].map((name) => ({ name, _meta: nested(LIMITS.jsonDepth - 1) }));
  const { id } = await gateway.toolkit({ tools });
  await cli.output(['export', id, '-o', join(folder, name)]);
  expect(await cli.attempt(['plan', '--exit-code', join(folder, name)])).toMatchObject({ code: 0, stderr: '' });
});

test('apply supplies a credential that an export only referred to', async () => {
  const tools = [httpTool('find', 'https://api.example.com/find', { config: { auth: 'bearer:marker' } })];
  const { id } = await gateway.toolkit({ tools, name: null });
  const kit = `/api/toolkits/${id}`;
  const exported = await gateway.admin.get<object>(`${kit}/manifest`);
  await gateway.admin.delete(kit);
  await gateway.admin.post('/api/toolkits', exported);
  expect(await gateway.admin.get(`${kit}/secrets`)).toEqual([]);

  const stdin = JSON.stringify({ id, tools });
  expect(await cli.output('apply - --yes', { stdin })).toContain('a credential that it lacks is stored');
  expect(await gateway.admin.get(`${kit}/secrets`)).toHaveLength(1);
  expect(await cli.attempt('plan - --exit-code', { stdin })).toMatchObject({ code: 0 });
});

test('without a terminal, apply needs --yes', async () => {
  const { id, path, name } = await pendingChange();
  expect(await cli.attempt(['apply', path], { stdin: 'y\n' })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--yes'),
  });
  expect(await name()).toBe(id);
});

test.each([
  ['y\r', 0],
  ['\r', 1],
  ['no\r', 1],
  ['\x03', 1],
  ['\x04', 1],
])('on a terminal, typing %j exits with %i', async (keys, code) => {
  const { id, path, name } = await pendingChange();
  expect(await cli.attempt(['apply', path], { type: () => keys })).toMatchObject({ code });
  expect(await name()).toBe(code === 0 ? 'renamed' : id);
});

test('a change that someone makes while the plan is being read is not overwritten', async () => {
  const { id, path, name } = await pendingChange();
  const type = () => gateway.admin.patch(`/api/toolkits/${id}`, { name: 'theirs' }).then(() => 'y\r');
  const { code, stderr } = await cli.attempt(['apply', path], { type });
  expect([code, await name()]).toEqual([1, 'theirs']);
  expect(stderr).toContain('Run the command again');
});

test('--expect refuses a plan other than the one that was reviewed', async () => {
  const { id, path, name } = await pendingChange();
  const { digest } = await cli.json(`plan ${path}`);
  file(`${id}.yaml`, `id: ${id}\nname: edited since\n`);
  expect((await cli.attempt(`apply ${path} --yes --expect ${digest}`)).stderr).toContain('Review it again');
  expect(await name()).toBe(id);
});

test.each([
  [
    'a.yaml',
    'id: a\ntools:\n  - name: ok\n  - name: t\n    descripton: x\n',
    ":5:5: 'tools[1].descripton' is not a known field; did you mean 'description'?",
  ],
  ['b.yaml', 'id: a\ntools:\n  - name: ok\n\n  - title: x\n', ":5:5: 'tools[1].name' is required"],
  [
    'c.json',
    '{\n  "id": "a",\n  // slow\n  "config": {\n    "timeout_ms": "5s"\n  }\n}',
    ":5:5: 'config.timeout_ms' must be",
  ],
  [
    'd.yaml',
    'id: a\ntools:\n  - name: t\n    inputSchema:\n      properties: {q: {type: text}}\n',
    ":3:5: Tool 't': inputSchema is not a valid JSON Schema: '/properties/q/type'",
  ],
  ['e.yaml', 'name: a\n', " needs an 'id'"],
  ['f.yaml', 'name: a\nid: a b\n', ":2:1: 'id' must be 1 to 64"],
])('an error in %s names the file, line and field', async (name, content, message) => {
  const path = file(name, content);
  expect(await cli.attempt(['plan', path])).toMatchObject({ code: 1, stderr: expect.stringContaining(path + message) });
});

test.each(['out.yaml', 'out.json'])(
  'an export to %s applies under another id, and then changes nothing',
  async (name) => {
    const [path, id] = [join(folder, name), name.replace('.', '-')];
    await cli.output(`export weather -o ${path}`);
    expect(await cli.json(`apply ${path} --id ${id} --yes`)).toMatchObject({
      added: ['weather_query', 'weather_forecast'],
    });
    expect(await cli.json(`apply ${path} --id ${id}`)).toMatchObject({ has_changes: false, revision: 1 });
  },
);

test("import tells an MCP server by its URL, and takes the source's other fields from a file", async () => {
  const options = file('options.yaml', 'overrides:\n  weather_query: {description: Mine}\n');
  const plan = await cli.json(`import bridged ${gateway.url}/mcp/weather --include *query --options ${options} --yes`);
  expect(plan.added).toEqual(['weather_query']);
  expect(await cli.json('tool get bridged weather_query')).toMatchObject({
    endpoint_type: 'mcp-bridge',
    description: 'Mine',
  });
  expect((await cli.attempt(`import bridged ${gateway.url}/v1`)).stderr).toContain('--type openapi or --type mcp');
});
