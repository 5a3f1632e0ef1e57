import { bearer, post, rpc } from '../fixtures/plain-requests';
import { TRANSPORTS } from '../support/clients';
import { eventually } from '../support/eventually';
import { httpTool, uniqueId } from '../support/site';
import { startTarget, type Target } from '../support/target';

let target: Target;
let backend: Awaited<ReturnType<Target['backend']>>;

beforeAll(async () => {
  target = await startTarget();
  backend = await target.backend(({ url, body, headers }, response) => {
    if (url === '/fail') return response.writeHead(500).end(`Refused ${headers.authorization}`);
    return body;
  });
});
afterAll(() => target.close());

function newToolkit(policy = {}, config = {}) {
  const tools = [httpTool('echo', backend.url), httpTool('fail', `${backend.url}/fail`, { config })];
  return target.toolkit({ tools }, { allowed_targets: [backend.url], ...policy });
}

async function everyPage(path: string, query = {}) {
  const items = [];
  for (let cursor: string | undefined; cursor !== null; ) {
    const page = await target.admin.get(path, { query: { limit: 150, ...query, cursor } });
    items.push(...page.items);
    cursor = page.next_cursor;
  }
  return items;
}

/** Records are completed after the reply. */
function recordsOf(id: string, count: number) {
  return eventually(async () => {
    const records = await everyPage(`/api/toolkits/${id}/calls`, { state: 'finished' });
    expect(records.length).toBe(count);
    return records;
  });
}

test.each(TRANSPORTS)('a call on %s is recorded, whether it works, fails or names no tool', async (transport) => {
  const kit = await newToolkit();
  const session = await kit.connect({ transport });
  await session.call('echo', { city: 'Zürich' });
  await session.call('fail');
  await session.call('absent').catch(() => {});

  const [absent, failed, echoed] = await recordsOf(kit.id, 3);
  expect(echoed).toEqual({
    id: expect.any(String),
    called_at: expect.stringMatching(/^\d{4}-.*Z$/),
    toolkit_id: kit.id,
    revision: 1,
    method: 'tools/call',
    tool_name: 'echo',
    caller: `key:${kit.keyId}`,
    key_name: (await target.admin.get(`/api/keys/${kit.keyId}`)).name,
    session_id: transport === 'stateless' ? null : expect.any(String),
    request_id: expect.any(String),
    arguments: '{"city":"Zürich"}',
    result_text: '{"city":"Zürich"}',
    state: 'finished',
    is_error: false,
    duration_ms: expect.any(Number),
    truncated: false,
  });
  expect(failed).toMatchObject({ tool_name: 'fail', is_error: true, result_text: expect.stringContaining('500') });
  expect(absent).toMatchObject({
    tool_name: 'absent',
    is_error: true,
    result_text: expect.stringContaining('not found'),
  });
  expect(await target.admin.get(`/api/toolkits/${kit.id}/calls/${echoed.id}`)).toEqual(echoed);
});

test('1,000 calls, 20 at a time, leave 1,000 records, and each filter finds them across pages', async () => {
  const kit = await newToolkit();
  const other = await target.key([kit.id]);
  const plan = Array.from({ length: 1_000 }, (_, n) => ({ n, name: n % 4 ? 'echo' : 'fail', byOther: n % 3 === 0 }));
  const run = (calls: typeof plan) =>
    Promise.all(
      Array.from({ length: 20 }, async () => {
        for (let call = calls.shift(); call; call = calls.shift()) {
          const message = rpc('tools/call', { name: call.name, arguments: { n: call.n } });
          const key = call.byOther ? other.api_key : kit.key;
          expect((await post(`${target.mcpUrl}/mcp/${kit.id}`, bearer(key), message)).status).toBe(200);
        }
      }),
    );
  await run(plan.slice(0, 600));
  await target.admin.patch(`/api/toolkits/${kit.id}`, { description: 'Second revision' });
  const middle = new Date().toISOString();
  // A process may serve the old revision for up to a second.
  await eventually(() => Date.now() > Date.parse(middle) + 1_000);
  await run(plan.slice(600));

  const times = (await recordsOf(kit.id, 1_000)).map((record) => record.called_at);
  expect(times).toEqual(times.toSorted().reverse());
  const filters: [object, (call: (typeof plan)[number]) => boolean][] = [
    [{}, () => true],
    [{ tool: 'echo' }, ({ name }) => name === 'echo'],
    [{ key: other.id }, ({ byOther }) => byOther],
    [{ revision: 2 }, ({ n }) => n >= 600],
    [{ errors: true }, ({ name }) => name === 'fail'],
    [{ since: middle }, ({ n }) => n >= 600],
    [
      { until: middle, errors: false, key: kit.keyId },
      ({ n, name, byOther }) => n < 600 && name === 'echo' && !byOther,
    ],
  ];
  const numbers = (records) => records.map((record) => JSON.parse(record.arguments).n).sort((a, b) => a - b);
  for (const [query, keep] of filters) {
    expect(numbers(await everyPage(`/api/toolkits/${kit.id}/calls`, query))).toEqual(
      plan.filter(keep).map(({ n }) => n),
    );
  }
  expect(numbers(await everyPage('/api/calls', { key: other.id }))).toEqual(
    plan.filter(({ byOther }) => byOther).map(({ n }) => n),
  );
}, 600_000);

test.each([
  ['metadata', { arguments: null, result_text: null, truncated: true }],
  [undefined, { arguments: expect.stringMatching(/^\{"text":"é+…\[cut\]"\}$/), truncated: true }],
  ['full', { arguments: `{"text":"${'é'.repeat(5_000)}"}`, truncated: false }],
])("the policy's audit level %s chooses what is kept", async (audit, kept) => {
  const kit = await newToolkit({ audit });
  await (await kit.connect()).call('echo', { text: 'é'.repeat(5_000) });
  expect(await recordsOf(kit.id, 1)).toMatchObject([kept]);
});

test("neither a backend's credential nor a caller's key reaches a record, an error, a log or a metric", async () => {
  const marker = uniqueId('marker');
  const kit = await newToolkit({ audit: 'full' }, { auth: `bearer:${marker}` });
  const call = (apiKey: string, name: string) =>
    post(`${target.mcpUrl}/mcp/${kit.id}?apiKey=${apiKey}`, {}, rpc('tools/call', { name }));
  const answers = [await call(kit.key, 'fail'), await call(kit.key, 'absent'), await call(marker, 'fail')];
  await (await kit.connect()).call('echo', { pasted: kit.key });
  expect(backend.requests.some(({ headers }) => headers.authorization === `Bearer ${marker}`)).toBe(true);

  const records = [await recordsOf(kit.id, 3), await everyPage(`/api/toolkits/${kit.id}/changes`)];
  const everything = JSON.stringify([answers, records]) + (await target.logText());
  expect(everything).not.toContain(marker);
  expect(everything).not.toContain(kit.key.slice(20));
});

test("a new toolkit with an old id has none of its records, which the gateway's operators still see", async () => {
  const kit = await newToolkit();
  await (await kit.connect()).call('echo');
  const [record] = await recordsOf(kit.id, 1);
  await target.admin.delete(`/api/toolkits/${kit.id}`);
  await target.admin.post('/api/toolkits', { id: kit.id, name: 'again' });

  expect(await everyPage(`/api/toolkits/${kit.id}/calls`)).toEqual([]);
  await expect(target.admin.get(`/api/toolkits/${kit.id}/calls/${record.id}`)).rejects.toMatchObject({ status: 404 });
  expect(await everyPage(`/api/toolkits/${kit.id}/changes`)).toMatchObject([{ action: 'toolkit.create' }]);
  expect(await everyPage('/api/calls', { key: kit.keyId, since: record.called_at })).toEqual([record]);
});

test("a deleted toolkit's records say that it has been deleted", async () => {
  const kit = await newToolkit();
  await target.admin.delete(`/api/toolkits/${kit.id}`);
  for (const path of ['calls', 'calls/any', 'changes']) {
    await expect(target.admin.get(`/api/toolkits/${kit.id}/${path}`)).rejects.toMatchObject({
      status: 404,
      message: expect.stringContaining('has been deleted'),
    });
  }
});

test('`errors` with no value means true, as every flag in a query does', async () => {
  const kit = await newToolkit();
  const client = await kit.connect();
  await client.call('echo');
  await client.call('fail');
  await recordsOf(kit.id, 2);
  expect(await everyPage(`/api/toolkits/${kit.id}/calls`, { errors: '' })).toMatchObject([{ tool_name: 'fail' }]);
});

test('every admin change records who made it', async () => {
  const since = new Date().toISOString();
  const kit = await newToolkit();
  const [toolkit, key] = [`/api/toolkits/${kit.id}`, `/api/keys/${kit.keyId}`];
  await target.admin.put(`${toolkit}/secrets/token`, { value: 'a secret value' });
  await target.admin.delete(`${toolkit}/tools/fail`);
  await target.admin.post(`${toolkit}/rollback`);
  await target.admin.patch(key, { name: 'renamed' });
  await target.admin.post(`${key}/rotate`);
  await target.admin.delete(key);

  const all = await everyPage('/api/changes', { since, limit: 3 });
  const changes = all.filter(({ toolkit_id, subject }) => toolkit_id === kit.id || subject === kit.keyId).reverse();
  const actions =
    'policy.put manifest.apply key.create secret.put tool.remove rollback key.update key.rotate key.revoke';
  expect(changes).toMatchObject(actions.split(' ').map((action) => ({ action, operator: target.operator })));
  expect((await everyPage(`${toolkit}/changes`)).reverse()).toEqual(changes.filter(({ toolkit_id }) => toolkit_id));
});
