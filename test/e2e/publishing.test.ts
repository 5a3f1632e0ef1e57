import { refusal } from '../admin/admin-app';
import { openApi } from '../admin/source-rig';
import { httpTool } from '../support/site';
import { startTarget, type Target } from '../support/target';

let target: Target;
beforeAll(async () => {
  target = await startTarget();
});
afterAll(() => target.close());

const at = (id: string, path = '') => `/api/toolkits/${id}${path}`;

test("a toolkit's credential reaches a further origin only once that is listed", async () => {
  const [first, further] = [await target.backend(), await target.backend()];
  const { id, connect } = await target.toolkit(
    { config: { auth: 'bearer:the-toolkits-token' }, tools: [httpTool('first', first.url)] },
    { allowed_targets: [first.url, further.url] },
  );
  expect(await refusal(target.admin.post(at(id, '/import'), { type: 'mcp', url: further.url }))).toMatch(/^400/);
  const message = await refusal(target.admin.post(at(id, '/tools'), httpTool('further', further.url)));
  expect(further.requests).toEqual([]);

  const credential_origins = JSON.parse(/\[".*"\]/.exec(message)[0]);
  await target.admin.patch(at(id), { config: { credential_origins } });
  await target.admin.post(at(id, '/tools'), httpTool('further', further.url));
  await (await connect()).client.callTool({ name: 'further', arguments: {} });
  expect(further.requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer the-toolkits-token']);
});

test("an imported tool's fixed argument and another's deletion outlast a refresh", async () => {
  const api = await target.backend();
  const sources = [{ type: 'openapi', document: openApi(api.url, ['list', 'purge']) }];
  const { id, connect } = await target.toolkit({ sources }, { allowed_targets: [api.url] });
  await target.admin.patch(at(id, '/tools/list'), { fixed_arguments: { tenant: 'acme' } });
  await target.admin.delete(at(id, '/tools/purge'));
  await target.admin.post(at(id, '/sources/openapi/refresh'));

  const client = await connect();
  expect(await client.toolNames()).toEqual(['list']);
  await client.client.callTool({ name: 'list', arguments: {} });
  expect(api.requests.map(({ url }) => url)).toEqual(['/list?tenant=acme']);
});

test('config that a tool would ignore is refused', async () => {
  const tools = [httpTool('t', 'https://a.example', { config: { tool: 'other' } })];
  expect(await refusal(target.toolkit({ tools }))).toMatch(/^400 Tool 't': config.tool doesn't apply/);
});

test('what is off in an export is off where it is applied, and no apply switches it on', async () => {
  const sources = [{ type: 'openapi', document: openApi('https://a.example', ['imported', 'on']) }];
  const { id } = await target.toolkit({ sources, tools: [httpTool('own', 'https://a.example')] });
  const before = await target.admin.get(at(id, '/manifest'));
  for (const name of ['own', 'imported']) await target.admin.patch(at(id, `/tools/${name}`), { status: 'disabled' });
  const exported = await target.admin.get(at(id, '/manifest'));
  expect(exported.tools.map(({ status }) => status)).toEqual(['disabled', 'disabled', undefined]);

  // Without `resolved`, the source is read again.
  for (const manifest of [exported, { ...exported, sources }]) {
    const copy = await target.toolkit({ ...manifest, id: `${id}-${manifest === exported}` });
    expect(await (await copy.connect()).toolNames()).toEqual(['on']);
  }

  const twin = `${id}-twin`;
  const apply = (manifest: object, query = {}) =>
    target.admin.put(at(twin, '/manifest'), { ...manifest, id: twin }, { query });
  const { digest } = await apply(before);
  await target.admin.patch(at(id), { status: 'disabled' });
  const off = await target.admin.get(at(id, '/manifest'));
  const change = { before: { status: 'enabled' }, after: { status: 'disabled' } };
  expect(await apply(off, { dry_run: true, diff: true })).toMatchObject({
    has_changes: true,
    changed: [],
    disabled: ['own', 'imported'],
    disables_toolkit: true,
    breaking: [{ name: twin }, { name: 'own' }, { name: 'imported' }],
    diff: [{ kind: 'toolkit', ...change }, change, change],
  });
  expect(await refusal(apply(off, { expect: digest }))).toMatch(/^409/);
  expect((await apply(off)).revision).toBe(1);
  expect((await apply(off)).has_changes).toBe(false);

  const on = { ...before, status: 'enabled', tools: before.tools.map((tool) => ({ ...tool, status: 'enabled' })) };
  expect((await apply(on)).warnings.map(({ name }) => name)).toEqual([twin, 'own', 'imported']);
  expect(await target.admin.get(at(twin))).toMatchObject({ status: 'disabled', disabled_count: 2 });
});
