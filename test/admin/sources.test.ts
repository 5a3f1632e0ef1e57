import fc from 'fast-check';
import type { AdminClient } from '../../lambda/admin-client/client';
import { filterOf } from '../../lambda/sources/filter';
import { startScripted } from '../fixtures/mcp/scripted';
import { startPlatform, type TestPlatform } from '../support/platform';
import { uniqueId } from '../support/site';
import { type AdminApp, refusal, startAdmin } from './admin-app';

const tool = (name: string, rest = {}) => ({ name, inputSchema: { type: 'object' }, ...rest });

let platform: TestPlatform;
let app: AdminApp;
let admin: AdminClient;
let upstream: Awaited<ReturnType<typeof startScripted>>;
let offered: { tools: object[]; prompts?: object[]; resources?: object[] };
let id: string;
let kit: string;
beforeAll(async () => {
  platform = await startPlatform();
  app = await startAdmin(platform);
  admin = app.admin;
  upstream = await startScripted({
    initialize: ({ params }) => ({ ...params, capabilities: { tools: {}, prompts: {}, resources: {} } }),
    'tools/list': () => ({ tools: offered.tools }),
    'prompts/list': () => ({ prompts: offered.prompts ?? [] }),
    'resources/list': () => ({ resources: offered.resources ?? [] }),
    'resources/templates/list': () => ({ resourceTemplates: [] }),
  });
});
beforeEach(async () => {
  id = uniqueId();
  kit = `/api/toolkits/${id}`;
  await admin.post('/api/toolkits', { id });
});
afterAll(async () => {
  await upstream.close();
  await app.close();
  await platform.close();
});

const source = (rest = {}) => ({ type: 'mcp', url: upstream.url, ...rest });
const importing = (rest = {}, query = {}) => admin.post(`${kit}/import`, source(rest), { query });
const refresh = (query = {}) => admin.post(`${kit}/sources/mcp/refresh`, {}, { query });
const served = () => app.parts.registry.get(id);

test("an upstream's unknown fields survive export and apply, and are never read as the gateway's", async () => {
  const foreign = {
    endpoint_url: 'https://elsewhere.example',
    config: { auth: 'bearer:x' },
    status: 'disabled',
    extra_fields: 1,
    source: 's',
  };
  offered = {
    tools: [tool('t', { annotations: { zeta: 1, readOnlyHint: true }, ...foreign })],
    prompts: [{ name: 'p', source: 'theirs' }],
    resources: [{ uri: 'file:///r', name: 'r', upstream_name: 'theirs' }],
  };
  await importing({ config: { auth: 'bearer:A-TOKEN' } });
  const manifest = await admin.get(`${kit}/manifest`);
  const asked = upstream.requests.length;
  expect(await admin.put(`${kit}/manifest`, manifest)).toMatchObject({ revision: 2, has_changes: false });

  id = uniqueId();
  await admin.put(`/api/toolkits/${id}/manifest`, { ...manifest, id });
  expect(upstream.requests).toHaveLength(asked);
  const copy = await served();
  const { listed, endpoint_url } = await copy.tool('t');
  expect([JSON.stringify(listed), endpoint_url]).toEqual([JSON.stringify(offered.tools[0]), upstream.url]);
  expect((await copy.prompts()).map((each) => each.listed)).toEqual(offered.prompts);
  expect(await copy.resources()).toMatchObject([{ listed: offered.resources[0], upstream: { url: upstream.url } }]);
});

test('prefix, filters and overrides are applied, and survive a refresh', async () => {
  const annotations = { readOnlyHint: true };
  offered = {
    tools: [
      tool('get_a', { annotations }),
      tool('get_b', { annotations }),
      tool('get_c'),
      tool('put', { annotations }),
    ],
    prompts: [{ name: 'p' }],
  };
  const overrides = { get_a: { description: 'Ours', config: { retry: 1 } }, x_get_z: { name: 'zed' } };
  const plan = await importing({
    prefix: 'x_',
    include: { names: ['get_*'], read_only: true },
    exclude: { names: ['x_get_b'] },
    overrides,
  });
  expect(plan).toMatchObject({
    added: ['x_get_a'],
    warnings: [{ name: 'x_get_z', reason: expect.stringContaining('no such tool') }],
  });
  expect(await (await served()).prompts()).toMatchObject([{ listed: { name: 'x_p' }, upstreamName: 'p' }]);

  offered.tools = [tool('get_z', { annotations }), tool('get_a', { annotations, description: 'Theirs' })];
  expect(await refresh()).toMatchObject({ added: ['zed'], changed: [] });
  expect(await (await served()).tools()).toMatchObject([
    { name: 'zed', config: { tool: 'get_z' } },
    { listed: { description: 'Ours' }, config: { tool: 'get_a', retry: 1 } },
  ]);
  expect((await refresh()).has_changes).toBe(false);
});

test('refresh shows drift, and applies only what was reviewed', async () => {
  offered = { tools: [tool('a'), tool('b')], prompts: [{ name: 'p' }] };
  await importing();
  offered = { tools: [tool('a', { description: 'Reviewed' })] };
  const { digest, ...plan } = await refresh({ dry_run: true });
  expect(plan).toMatchObject({ revision: 2, changed: ['a'], removed: ['b'], breaking: [{ name: 'b' }, { name: 'p' }] });

  offered = { tools: [tool('a', { description: 'Slipped in' })] };
  expect(await refusal(refresh({ expect: digest }))).toMatch(/^409/);
  offered = { tools: [tool('a', { description: 'Reviewed' })] };
  expect((await refresh({ expect: digest })).revision).toBe(3);
});

test('what cannot be served is skipped with the reason, and no other tool is taken over', async () => {
  await admin.post(`${kit}/tools`, { name: 'taken' });
  offered = {
    tools: [
      tool('good'),
      tool('taken'),
      tool('broken', { inputSchema: { type: 'object', properties: { a: { type: 'number', 'x-mcp-header': 'A' } } } }),
    ],
  };
  const { added, skipped } = await importing();
  expect([added, Object.fromEntries(skipped.map(({ name, reason }) => [name, reason]))]).toEqual([
    ['good'],
    {
      broken: expect.stringContaining('x-mcp-header'),
      taken: expect.stringContaining('published directly'),
    },
  ]);
});

test("a manifest's source is read when it has no results, or when its fields were edited", async () => {
  offered = { tools: [tool('a'), tool('b')] };
  const written = { tools: [{ name: 'own' }], sources: [source({ config: { auth: 'bearer:A-TOKEN' } })] };
  await admin.put(`${kit}/manifest`, written, { query: { dry_run: true } });
  expect(upstream.requests.at(-1).headers.authorization).toBe('Bearer A-TOKEN');
  expect(await admin.get(`${kit}/secrets`)).toEqual([]);
  expect((await admin.put(`${kit}/manifest`, written)).added).toEqual(['own', 'a', 'b']);
  expect((await admin.put(`${kit}/manifest`, written)).has_changes).toBe(false);

  const exported = await admin.get(`${kit}/manifest`);
  exported.sources[0].exclude = { names: ['b'] };
  expect(await admin.put(`${kit}/manifest`, exported)).toMatchObject({ added: [], changed: [], removed: ['b'] });
  expect(upstream.requests.at(-1).headers.authorization).toBe('Bearer A-TOKEN');
});

test('removing a source removes all that it brought, and nothing else', async () => {
  offered = { tools: [tool('a')], prompts: [{ name: 'p' }] };
  await importing();
  await importing({ name: 'other', prefix: 'o_' });
  expect(await admin.delete(`${kit}/sources/mcp`)).toMatchObject({ removed: ['a'] });
  const left = { sources: [{ name: 'other' }], tools: [{ name: 'o_a' }], prompts: [{ name: 'o_p' }] };
  expect(await admin.get(`${kit}/manifest`)).toMatchObject(left);
  expect(await refusal(admin.delete(`${kit}/sources/othre`))).toMatch(/^404 .*did you mean 'other'/);
});

test('a source outside the policy is not contacted', async () => {
  await admin.put(`/api/policies/${id}`, { allowed_targets: ['https://a.example'] });
  const asked = upstream.requests.length;
  expect(await refusal(importing())).toMatch(/^403 Source 'mcp'/);
  expect(upstream.requests).toHaveLength(asked);
});

test('a glob matches what the regular expression would', () => {
  const text = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
  const check = fc.property(text('a', 'b', '*', '?'), text('a', 'b'), (glob, name) => {
    const expected = new RegExp(`^${glob.replaceAll('*', '.*').replaceAll('?', '.')}$`).test(name);
    return filterOf({ type: 'mcp', name: 's', include: { names: [glob] } })({ name, readOnly: false }) === expected;
  });
  fc.assert(check, { seed: 3, numRuns: 2_000 });
});
