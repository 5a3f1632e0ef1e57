import { startScripted } from '../fixtures/mcp/scripted';
import { startBackend } from '../support/backend';
import { httpTool } from '../support/site';
import { refusal } from './admin-app';
import { openApi, useToolkit } from './source-rig';

const rig = useToolkit();
const [A, B] = ['https://a.example', 'https://b.example'];
const auth = 'bearer:${secret:token}';
const FURTHER = /^400 .*further origin/;
const add = (tool: object) => rig.admin.post(`${rig.kit}/tools`, tool);
const configure = (config: object) => rig.admin.patch(rig.kit, { config });
const list = async () => (await rig.admin.get(rig.kit)).config.credential_origins;
beforeEach(() => rig.admin.put(`${rig.kit}/secrets/token`, { value: 'the-toolkits-token' }));

test('the first origin is free, and the refusal of a further one gives the list that allows it', async () => {
  await configure({ auth });
  await add(httpTool('a', `${A}/x`));
  await add(httpTool('same', 'https://A.example:443/y'));
  expect(await refusal(add(httpTool('b', B)))).toBe(
    `400 Tool 'b' would send the config.auth of the toolkit to a further origin, ${B}. To allow that, set ` +
      `config.credential_origins of the toolkit to ["${A}","${B}"]. Otherwise give it its own config.auth (auth may be 'none').`,
  );
  await configure({ credential_origins: [A, B] });
  await add(httpTool('b', B));
});

test.each([
  ['another port', (): unknown => add(httpTool('b', `${A}:8443`))],
  ['plain http', () => add(httpTool('b', 'http://a.example'))],
  ['a gRPC tool', () => add({ name: 'b', endpoint_type: 'grpc', endpoint_url: 'grpcs://b.example/p.S/M' })],
  ['a bridged tool', () => add({ name: 'b', endpoint_type: 'mcp-bridge', endpoint_url: B })],
  ['a changed endpoint_url', () => rig.admin.patch(`${rig.kit}/tools/a`, { endpoint_url: B })],
  ['a tool that drops its own auth', () => rig.admin.patch(`${rig.kit}/tools/own`, { config: null })],
  ['a manifest', () => rig.apply({ config: { auth }, tools: [httpTool('a', B)] })],
  ['a stack', () => rig.admin.put(`${rig.kit}/managed-tools`, { managed_by: 's', tools: [httpTool('b', B)] })],
  ['a document', () => rig.importing({ type: 'openapi', document: openApi(B, ['b']) })],
  [
    'an override',
    () => rig.importing({ type: 'openapi', document: openApi(A, ['b']), overrides: { '*': { endpoint_url: B } } }),
  ],
  ['a new secret header', () => configure({ headers: { 'X-Api-Key': 'k-123456789' } })],
  ['a new secret in the query', () => configure({ query: { who: '${secret:token}' } })],
  ['a tool after the last has gone', () => rig.apply({ config: { auth } }).then(() => add(httpTool('b', B)))],
])('%s cannot take them further', async (_how, write) => {
  await rig.apply({ config: { auth }, tools: [httpTool('a', A), httpTool('own', B, { config: { auth: 'none' } })] });
  expect(await refusal(write() as Promise<unknown>)).toMatch(FURTHER);
  expect(await list()).toEqual([A]);
});

test("a tool's own auth doesn't release the toolkit's secret headers, but its own header does", async () => {
  await rig.apply({
    config: { auth, headers: { 'X-Api-Key': 'k-1234567', Accept: 'a/b' } },
    tools: [httpTool('a', A)],
  });
  expect(await refusal(add(httpTool('b', B, { config: { auth: 'bearer:mine' } })))).toContain(
    "would send the config.headers['X-Api-Key'] of the toolkit",
  );
  await add(httpTool('b', B, { config: { auth: 'none', headers: { 'x-api-key': '' } } }));
  await add({ name: 'f', endpoint_type: 'lambda', endpoint_url: 'fn' });
  expect(await list()).toEqual([A]);
});

test('a list takes wildcards, outlasts a manifest without it, and keeps an origin that is in use', async () => {
  const manifest = { config: { auth }, tools: [httpTool('a', A)] };
  await rig.apply(manifest);
  expect((await rig.apply(manifest)).has_changes).toBe(false);
  const { warnings } = await configure({ credential_origins: ['https://*.b.example'] });
  expect([await list(), warnings[0].reason]).toEqual([['https://*.b.example', A], expect.stringContaining(A)]);
  await add(httpTool('eu', 'https://eu.b.example'));
  await rig.apply(manifest);
  expect(await list()).toEqual(['https://*.b.example', A]);
  expect(await refusal(configure({ credential_origins: [`${A}/path`] }))).toMatch(/^400 .*origin with no path/);
});

test('a source at a further origin is not contacted, even by a dry run', async () => {
  const server = rig.own(await startScripted({}));
  await rig.apply({ config: { auth }, tools: [httpTool('a', A)] });
  for (const source of [
    { type: 'mcp', url: server.url },
    { type: 'grpc', url: server.url.replace('http', 'grpc') },
    { type: 'openapi', url: `${server.url}/openapi.json`, base_url: server.url },
  ]) {
    expect(await refusal(rig.importing(source, { dry_run: true }))).toMatch(FURTHER);
    expect(await refusal(rig.apply({ config: { auth }, sources: [source] }))).toMatch(FURTHER);
  }
  await rig.next();
  const both = { config: { auth: 'bearer:x' }, tools: [httpTool('a', A)], sources: [{ type: 'mcp', url: server.url }] };
  expect(await refusal(rig.apply(both))).toMatch(FURTHER);
  const document = { type: 'openapi', document: openApi(A, ['a']) };
  expect(await refusal(rig.apply({ ...both, tools: [], sources: [...both.sources, document] }))).toMatch(FURTHER);
  await rig.admin.put(`${rig.kit}/managed-tools`, { managed_by: 's', tools: [httpTool('m', A)] });
  expect(await refusal(rig.apply({ ...both, tools: [] }))).toMatch(FURTHER);
  expect(server.requests).toEqual([]);

  await rig.apply({ ...both, sources: [{ ...both.sources[0], config: { auth: 'bearer:its-own' } }] });
  expect(new Set(server.requests.map(({ headers }) => headers.authorization))).toEqual(new Set(['Bearer its-own']));
});

test.each(['toolkit', 'source'])("a document that moves its servers doesn't take the %s's along", async (holder) => {
  let server = A;
  const { url } = rig.own(await startBackend(() => openApi(server, ['a'])));
  if (holder === 'toolkit') await configure({ auth });
  const source = { type: 'openapi', url, config: holder === 'source' ? { auth } : undefined };
  await rig.importing(source);
  expect((await rig.importing(source)).has_changes).toBe(false);
  expect(await refusal(rig.admin.patch(`${rig.kit}/tools/a`, { endpoint_url: B }))).toMatch(FURTHER);
  server = B;
  expect(await refusal(rig.refresh())).toContain(`config.credential_origins of the ${holder}`);
  expect(await refusal(rig.importing(source))).toMatch(FURTHER);

  if (holder === 'toolkit') await configure({ credential_origins: [A, B] });
  else source.config = { auth, credential_origins: [A, B] } as never;
  expect((await rig.importing(source)).changed).toEqual(['a']);
});

test('a toolkit that was stored without a list can be edited, exported and rolled back', async () => {
  await rig.store({ auth }, [httpTool('a', A), httpTool('b', B)]);
  const exported = await rig.exported();
  expect(exported.config).toEqual({ auth, credential_origins: [A, B] });
  for (const manifest of [exported, { ...exported, config: { auth } }]) {
    expect(await rig.apply(manifest)).toMatchObject({ has_changes: false, revision: 2 });
  }
  expect(await refusal(add(httpTool('c', 'https://c.example')))).toMatch(FURTHER);
  await rig.admin.delete(`${rig.kit}/tools/b`);
  expect((await rig.admin.post(`${rig.kit}/rollback`)).added).toEqual(['b']);

  await rig.apply({ config: { auth, credential_origins: [A] }, tools: [httpTool('a', A)] });
  expect(await refusal(rig.admin.post(`${rig.kit}/rollback`, { revision: 2 }))).toMatch(FURTHER);
  const { warnings } = await rig.admin.post(`${rig.kit}/rollback`, {}, { query: { dry_run: true } });
  expect(warnings).toEqual([{ name: rig.id, reason: `as a toolkit, its credentials may also go to ${B}` }]);

  await rig.next();
  expect(await refusal(rig.apply({ ...exported, config: { auth } }))).toMatch(FURTHER);
  expect((await rig.apply(exported)).added).toEqual(['a', 'b']);
});
