import { bearer, post, rpc } from '../fixtures/plain-requests';
import { eventually } from '../support/eventually';
import { httpTool } from '../support/site';
import { startTarget } from '../support/target';

let target;
beforeAll(async () => {
  target = await startTarget();
});
afterAll(() => target.close());

async function publish(answer, policy = {}) {
  const backend = await target.backend(answer);
  const tools = [httpTool('work', backend.url, { config: { timeout_ms: 8_000 } })];
  const kit = await target.toolkit({ tools }, { allowed_targets: [backend.url], ...policy });
  const message = rpc('tools/call', { name: 'work', arguments: { order: 7, password: 'hunter2' } });
  return {
    backend,
    call: () => post(`${target.mcpUrl}/mcp/${kit.id}`, bearer(kit.key), message).catch(() => {}),
    records: async () => (await target.admin.get('/api/calls', { query: { key: kit.keyId } })).items,
  };
}

test('a call whose process is killed leaves a record, which says that it never finished', async () => {
  const hang = () => new Promise(() => {});
  const [slow, full] = [await publish(hang), await publish(hang, { audit: 'full' })];
  const calls = [slow.call()];
  await eventually(async () => slow.backend.requests.length === 1 && (await slow.records()).length === 1, 30_000);
  await target.rehearsal.kill('gateway');
  calls.push(full.call());
  await eventually(() => full.backend.requests.length === 1, 30_000);
  await target.rehearsal.kill('gateway');
  await Promise.all(calls);

  const record = {
    state: 'unfinished',
    is_error: true,
    arguments: '{"order":7,"password":"[redacted]"}',
    result_text: expect.stringContaining('never finished'),
  };
  for (const { records } of [slow, full]) {
    await eventually(async () => expect(await records()).toMatchObject([record]), 30_000);
  }
}, 120_000);

test('a busy process that is retired has written the metrics of all its calls', async () => {
  const { call } = await publish(() => 'done');
  await target.rehearsal.reset();
  for (let count = 0; count < 10; count++) await call();
  await eventually(async () => (await target.rehearsal.running('gateway')) === 0);
  await target.rehearsal.kill('gateway');

  await eventually(async () => {
    const lines = (await target.rehearsal.logs('gateway')).filter((line) => line.includes('"_aws"'));
    expect(lines.reduce((sum, line) => sum + (JSON.parse(line).Calls ?? 0), 0)).toBe(10);
  });
});
