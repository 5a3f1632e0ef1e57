import { startScripted } from '../fixtures/mcp/scripted';
import { httpTool } from '../support/site';
import { refusal } from './admin-app';
import { useToolkit } from './source-rig';

const rig = useToolkit();
const lambda = (config: object) => ({ name: 'f', endpoint_type: 'lambda', endpoint_url: 'fn', config });
const fixing = (a: string) => ({ ...lambda({}), fixed_arguments: { a } });

test.each([
  ['lambda', 'fn', { method: 'GET' }],
  ['lambda', 'fn', { auth: 'bearer:x' }],
  ['mcp-bridge', 'https://a.example', { parameters: { a: { in: 'query' } } }],
  ['mcp-bridge', 'https://a.example', { result: 'mcp' }],
  ['grpc', 'grpcs://a.example/p.S/M', { query: { a: 'b' } }],
  ['http', 'https://a.example', { tool: 'other' }],
  ['http', 'https://a.example', { credential_origins: ['https://a.example'] }],
  ['internal', 'weather_query', { network: 'vpc' }],
])('a %s tool at %s refuses %j', async (endpoint_type, endpoint_url, config) => {
  const tool = { name: 't', endpoint_type, endpoint_url, config };
  const message = `400 Tool 't': config.${Object.keys(config)[0]} doesn't apply to a tool of type '${endpoint_type}'`;
  expect(await refusal(rig.admin.post(`${rig.kit}/tools`, tool))).toContain(message);
  expect(await refusal(rig.apply({ ...(await rig.exported()), revision: undefined, tools: [tool] }))).toContain(
    message,
  );
  expect(await refusal(rig.admin.put(`${rig.kit}/managed-tools`, { managed_by: 's', tools: [tool] }))).toContain(
    message,
  );
});

test('a change of type must drop what the new type ignores', async () => {
  await rig.apply({ tools: [httpTool('t', 'https://a.example', { config: { method: 'GET' } })] });
  const patch = { endpoint_type: 'lambda', endpoint_url: 'fn' };
  expect(await refusal(rig.admin.patch(`${rig.kit}/tools/t`, patch))).toContain("it is for 'http'");
  await rig.admin.patch(`${rig.kit}/tools/t`, { ...patch, config: { method: null } });
});

test("a toolkit's or a source's defaults are passed over, but an override is refused", async () => {
  const { url } = rig.own(await startScripted({}));
  const source = { type: 'mcp', url, config: { result: 'mcp' } };
  expect((await rig.apply({ config: { method: 'GET' }, tools: [lambda({})], sources: [source] })).warnings).toEqual([]);
  const overrides = { '*': { config: { method: 'PUT' } } };
  expect(await refusal(rig.importing({ ...source, overrides }))).toMatch(/^400 Tool 'tool': config.method/);
});

test('a stored tool keeps its field through an edit, an export and a rollback', async () => {
  await rig.store(undefined, [lambda({ method: 'GET' })]);
  await rig.admin.patch(`${rig.kit}/tools/f`, { description: 'New', config: { retry: 1 } });
  const exported = await rig.exported();
  expect((await rig.apply(exported)).has_changes).toBe(false);
  expect(await refusal(rig.apply({ ...exported, tools: [lambda({ method: 'PUT' })] }))).toMatch(/^400/);
  await rig.admin.delete(`${rig.kit}/tools/f`);
  expect((await rig.admin.post(`${rig.kit}/rollback`)).added).toEqual(['f']);

  await rig.next();
  expect((await rig.apply(exported)).warnings).toEqual([
    { name: 'f', reason: expect.stringContaining('config.method') },
  ]);
});

test.each([
  ['unused config', lambda({ method: 'GET' }), lambda({ method: 'PUT' })],
  ['a malformed reference', fixing('${secrets:a}'), fixing('${secrets:b}')],
])("a stack's rollback may bring back %s that its update removed, and nothing else", async (_, stored, other) => {
  const deploy = (...tools) => rig.admin.put(`${rig.kit}/managed-tools`, { managed_by: 's', tools });
  await rig.store(undefined, [{ ...stored, managed_by: 's' }]);
  await deploy(lambda({}));
  await rig.admin.post(`${rig.kit}/tools`, httpTool('between', 'https://a.example'));
  expect(await refusal(deploy(other))).toMatch(/^400/);
  expect((await deploy(stored)).changed).toHaveLength(1);

  await deploy(lambda({}));
  await deploy(lambda({ retry: 1 }));
  expect(await refusal(deploy(stored))).toMatch(/^400/);
});
