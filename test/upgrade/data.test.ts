/** What each release stored opens whole, and can be worked on. Each test has a fresh copy of the data folder. */
import { AdminClient } from '../../lambda/admin-client/client';
import { parseJson, stringifyJson } from '../../lambda/core/json';
import { serveResource } from '../../lambda/handlers/publisher/resource';
import { TRANSPORTS } from '../support/clients';
import { eventually } from '../support/eventually';
import { httpTool } from '../support/site';
import { type Backends, ORIGINS, startBackends } from './backends';
import { sendEvent } from './publish';
import { call } from './questions';
import { Release } from './release';
import { startUpgraded, type Upgraded } from './upgraded';

const DAY_MS = 86_400_000;
const EDITED = ['shop', 'imported', 'lenient', 'open', 'paused'];

let backends: Backends;

beforeAll(async () => {
  backends = await startBackends();
}, 180_000);
afterAll(() => backends?.close());

describe.each(Release.all())('the data folder of $name', (release) => {
  const { exchanges, facts } = release;
  const key = facts.keys.active.api_key;
  const reads = exchanges.filter(({ question }) => !question.rpc);
  const requests = exchanges.filter(({ question }) => question.rpc);
  const calls = requests.filter(({ question }) => question.rpc.method === 'tools/call');
  const oldAnswer = (path: string) => reads.find(({ question }) => question.path === path).answer.body;
  let gateway: Upgraded;
  let admin: AdminClient;

  beforeEach(async () => {
    gateway = await startUpgraded(release, backends);
    admin = gateway.admin;
  });
  afterEach(() => gateway.close());

  /** Past the second for which a process may serve what it has cached. */
  const catchUp = () => gateway.clock.advance(2_000);
  async function expectAllSame(some: typeof exchanges) {
    expect(some.length).toBeGreaterThan(0);
    catchUp();
    for (const exchange of some) await gateway.expectSame(exchange);
  }
  async function sentBy(toolkit: string, tool: string, args = {}) {
    catchUp();
    return (await gateway.ask(call(toolkit, key, tool, args))).backends;
  }

  test('the admin API answers as that release did', () => expectAllSame(reads));

  test('callers get the same answers, and backends the same requests and credentials', async () => {
    await expectAllSame(requests);
    await gateway.settle();
    expect(gateway.logs.filter(({ level }) => level === 'ERROR')).toEqual([]);
  });

  test.each(TRANSPORTS)('a client on %s calls an old tool, and hears of an edit', async (transport) => {
    const client = await gateway.connect('shop', { key, transport, listen: true });
    expect(await client.text('get_order', { id: 1 })).toContain('9007199254740993');
    await admin.delete('/api/toolkits/shop/tools/broken');
    await eventually(() => client.changes() === 1);
  });

  test('new records are listed ahead of the old', async () => {
    await sentBy('shop', 'refund');
    await admin.patch('/api/toolkits/shop', { description: 'Edited' });
    await gateway.settle();
    for (const scope of ['/api', '/api/toolkits/shop']) {
      for (const [kind, newest] of [
        ['calls', { tool_name: 'refund' }],
        ['changes', { toolkit_id: 'shop' }],
      ]) {
        const path = `${scope}/${kind}?limit=1000`;
        expect(await admin.get(path)).toMatchObject({ items: [newest, ...oldAnswer(path).items] });
      }
    }
  });

  test('every tool can be edited, and the edits rolled back', async () => {
    const revisions = EDITED.map((id) => oldAnswer(`/api/toolkits/${id}`).revision);
    for (const id of EDITED) {
      await admin.patch(`/api/toolkits/${id}`, { instructions: 'Edited' });
      for (const { name } of oldAnswer(`/api/toolkits/${id}/tools`).items.slice(0, 12)) {
        const edited = await admin.patch(`/api/toolkits/${id}/tools/${name}`, { title: 'Edited' });
        expect(edited).toMatchObject({ name, title: 'Edited' });
      }
    }
    await expectAllSame(reads.filter(({ question }) => /\/revisions\/\d/.test(question.path)));
    await expectAllSame(calls);

    for (const [at, id] of EDITED.entries())
      await admin.post(`/api/toolkits/${id}/rollback`, { revision: revisions[at] });
    await expectAllSame(requests);
  });

  test('a tool can be added first, and another removed, without disturbing the rest', async () => {
    for (const id of ['shop', 'lenient']) {
      const { tools, ...settings } = await admin.get<{ tools: { name: string }[] }>(`/api/toolkits/${id}/manifest`);
      const next = [httpTool('added', `${ORIGINS.orders}/added`, { sort_order: -1 }), ...tools.slice(0, -1)];
      const plan = await admin.put(`/api/toolkits/${id}/manifest`, { ...settings, tools: next });
      expect(plan).toMatchObject({ added: ['added'], removed: [tools.at(-1).name] });
      expect(await admin.get(`/api/toolkits/${id}/manifest`)).toMatchObject({ tools: next });
      await admin.post(`/api/toolkits/${id}/rollback`);
    }
    await expectAllSame(requests);
  });

  test('a rollback to the first revision brings back a removed tool, with its credential', async () => {
    expect(await admin.post('/api/toolkits/shop/rollback', { revision: 1 })).toMatchObject({ added: ['retired'] });
    expect(await sentBy('shop', 'retired')).toMatchObject([
      { headers: { authorization: 'Bearer literal-retired-token-1' } },
    ]);
    expect(await sentBy('shop', 'cancel_order')).toEqual([]);
  });

  test.each([
    ["that release's", async (path: string) => oldAnswer(path)],
    ['a fresh', (path: string) => admin.get(path)],
  ])('applying %s export changes nothing', async (_, exported) => {
    for (const id of oldAnswer('/api/toolkits')) {
      const path = `/api/toolkits/${id}/manifest`;
      const plan = await admin.put<object>(path, await exported(path));
      expect({ id, ...plan }).toMatchObject({ id, has_changes: false });
    }
    await expectAllSame(requests);
  });

  test('a moved credential that is written out again keeps its name', async () => {
    const path = '/api/toolkits/shop/manifest';
    const exported = stringifyJson(await admin.get(path));
    const written = exported.replace(/"X-API-Key":"\$\{secret:literal-\w+\}"/, '"X-API-Key":"literal-header-key-1"');
    expect(written).not.toBe(exported);
    expect(await admin.put(path, parseJson(written))).toMatchObject({ has_changes: false, warnings: [] });
  });

  test('an export applies to another toolkit, whose tools work once it has the secrets', async () => {
    await admin.put('/api/policies/copy', oldAnswer('/api/policies/imported?stack_changes'));
    await admin.put('/api/toolkits/copy/secrets/handbook', { value: 'another-handbook-token' });
    const manifest = await admin.get<object>('/api/toolkits/imported/manifest');
    await admin.put('/api/toolkits/copy/manifest', { ...manifest, id: 'copy' });
    const answer = await gateway.ask(call('copy', facts.keys.everywhere.api_key, 'hb_browse'));
    expect(answer.backends).toMatchObject([
      { params: { arguments: { shelf: 'public' } }, authorization: 'Bearer another-handbook-token' },
    ]);
  });

  test('each source can be refreshed, and keeps its filters and overrides', async () => {
    for (const name of ['openapi', 'handbook', 'grpc']) {
      const plan = await admin.post(`/api/toolkits/imported/sources/${name}/refresh`);
      expect(plan).toMatchObject({ added: [], removed: [] });
    }
    await expectAllSame(calls.filter(({ question }) => question.rpc.params.name !== 'hb_browse'));
  });

  test('the deleted toolkit is restored with its revisions, secret, switches, policy and grant', async () => {
    await admin.post('/api/toolkits/deleted/restore');
    expect(await sentBy('deleted', 'on')).toMatchObject([
      { headers: { authorization: 'Bearer named-deleted-token-1' } },
    ]);
    expect(await admin.get('/api/toolkits/deleted/tools/off')).toMatchObject({ status: 'disabled' });
    expect(await admin.get('/api/policies/deleted')).toMatchObject({
      public: false,
      allowed_targets: [ORIGINS.orders],
    });
    expect(await admin.post('/api/toolkits/deleted/rollback')).toMatchObject({ removed: ['off'], revision: 3 });
  });

  test('a disabled toolkit and tool can be enabled, and a toolkit made for a waiting policy and grant', async () => {
    await admin.patch('/api/toolkits/paused', { status: 'enabled' });
    await admin.patch('/api/toolkits/paused/tools/off', { status: 'enabled' });
    expect(await sentBy('paused', 'off')).toMatchObject([
      { headers: { authorization: 'Bearer named-paused-token-1' } },
    ]);
    await admin.post('/api/toolkits', { id: 'planned', tools: [httpTool('first', `${ORIGINS.orders}/planned`)] });
    expect(await sentBy('planned', 'first')).toMatchObject([{ url: '/planned' }]);
  });

  test('an old secret, policy and key can each be changed', async () => {
    await admin.put('/api/toolkits/shop/secrets/orders', { value: 'named-orders-token-3' });
    expect(await sentBy('shop', 'get_order', { id: 1 })).toMatchObject([
      { headers: { authorization: 'Bearer named-orders-token-3' } },
    ]);
    expect((await admin.request('DELETE', '/api/toolkits/shop/secrets/orders')).status).toBe(409);
    await admin.delete('/api/toolkits/shop/secrets/spare');

    await admin.put('/api/policies/open', { ...oldAnswer('/api/policies/open?stack_changes'), public: false });
    const { api_key } = await admin.post<{ api_key: string }>(`/api/keys/${facts.keys.active.id}/rotate`, {
      grace_seconds: 0,
    });
    catchUp();
    const statusFor = async (credential?: string) => (await gateway.ask(call('shop', credential, 'refund'))).status;
    expect([await statusFor(api_key), await statusFor(key)]).toEqual([200, 401]);
    expect((await gateway.ask(call('open', undefined, 'report_0'))).status).toBe(401);
  });

  test('after 40 days only what was meant to expire has gone', async () => {
    gateway.clock.advance(40 * DAY_MS);
    await gateway.database.sweep();
    await gateway.settle();
    expect(await admin.get('/api/calls')).toMatchObject({ items: [] });
    expect((await admin.request('POST', '/api/toolkits/deleted/restore', {})).status).toBe(404);
    const expired = [facts.keys.expiring, facts.keys.inGrace].map(({ api_key }) => `Bearer ${api_key}`);
    for (const exchange of calls) {
      if (!expired.includes(exchange.question.headers.authorization)) await gateway.expectSame(exchange);
      else expect((await gateway.ask(exchange.question)).status).toBe(401);
    }
  });

  test.each(facts.published)("the publisher updates and deletes $stack's $logicalId", async (resource) => {
    const send = sendEvent.bind(undefined, { serveResource, AdminClient }, gateway.url);
    const declaration = JSON.parse(resource.properties.Declaration);
    const path = `/api/toolkits/${declaration.id}`;
    const policy = `/api/policies/${declaration.id}?stack_changes`;

    const settings = { ...declaration.settings, description: 'Deployed again' };
    const updated = await send('Update', resource, { Declaration: JSON.stringify({ ...declaration, settings }) });
    expect(updated.physicalId).toBe(resource.physicalId);
    const { revision, tools } = oldAnswer(path);
    expect(await admin.get(path)).toMatchObject({ description: 'Deployed again', revision: revision + 1, tools });
    expect(await admin.get(policy)).toMatchObject(oldAnswer(policy));

    await send('Delete', updated);
    expect((await admin.request('GET', path)).status).toBe(404);
  });
});
