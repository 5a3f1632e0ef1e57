/** A batch in a function of the default size, where its requests run one at a time. */
import { setTimeout as delay } from 'node:timers/promises';
import { notification, rpc, Wire } from '../fixtures/wire';
import { eventually } from '../support/eventually';
import { httpTool } from '../support/site';

let gateway;
beforeAll(async () => {
  process.env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE = '512';
  gateway = await (await import('../fixtures/lambda-like')).startLambdaLike();
});
afterAll(() => gateway.close());

/** Sends three calls in a batch, and resolves when the first has reached a backend that waits for `finish`. */
async function begin(answer = 'done') {
  let finish: () => void;
  const finished = new Promise<string>((resolve) => (finish = () => resolve(answer)));
  const backend = await gateway.backend(() => finished);
  const { id } = await gateway.toolkit({ tools: [httpTool('tool', backend.url)] });
  const wire = new Wire(gateway.lambdaUrl, id);
  await wire.initialize('2025-03-26');
  const calls = [0, 1, 2].map((n) => rpc('tools/call', { name: 'tool', arguments: { n } }, n));
  const response = wire.send('POST', `/mcp/${id}`, calls);
  await eventually(() => backend.requests.length > 0);
  return { id, wire, response, finish, ran: () => backend.requests.map(({ body }) => JSON.parse(body).n) };
}

test('a request that is cancelled while it waits its turn never runs', async () => {
  const { wire, response, finish, ran } = await begin();
  await wire.post(notification('notifications/cancelled', { requestId: 1 }));
  gateway.clock.advance(10_000);
  finish();
  const replies = await (await response).json();
  expect([ran(), replies.map(({ error }) => error?.data.code)]).toEqual([
    [0, 2],
    [undefined, 'cancelled', undefined],
  ]);
});

test('the next request waits until the client has read the last large reply', async () => {
  const { response, finish, ran } = await begin('"'.repeat(15 * 2 ** 20));
  finish();
  const unread = await response;
  await delay(500);
  expect(ran()).toEqual([0]);
  expect((await unread.json()).map(({ id }) => id)).toEqual([0, 1, 2]);
});

describe.each(['/mcp', '/sse'])('on %s, a request that has waited its turn', (route) => {
  const revoke = ({ keyId }) => gateway.admin.request('DELETE', `/api/keys/${keyId}`);
  const switchOff = ({ id }) => gateway.admin.patch(`/api/toolkits/${id}/tools/tool`, { status: 'disabled' });

  test.each([
    ['runs if nothing has changed', async () => {}, 2],
    ["doesn't run once its key is revoked", revoke, 1],
    ["doesn't run once its tool is switched off", switchOff, 1],
  ])('%s', async (_, change, runs) => {
    let finish: (answer: string) => void;
    const finished = new Promise<string>((resolve) => (finish = resolve));
    const backend = await gateway.backend(() => finished);
    const toolkit = await gateway.toolkit({ tools: [httpTool('tool', backend.url)] });
    const wire = new Wire(gateway.lambdaUrl, toolkit.id, toolkit.key);
    const calls = [0, 1].map((n) => rpc('tools/call', { name: 'tool' }, n));
    const stream = route === '/sse' ? gateway.own(await wire.sse()) : undefined;
    const sent = (stream ?? wire).post(calls, { 'mcp-protocol-version': '2025-03-26' });
    await eventually(() => backend.requests.length > 0);

    await change(toolkit);
    gateway.clock.advance(1_000);
    finish('done');
    const { json } = await sent;
    const second = json?.[1] ?? (await stream.reply(1));
    // A revoked key's stream may end before the invocation that has the batch does.
    await delay(300);
    expect([backend.requests.length, 'error' in second]).toEqual([runs, runs === 1]);
  });
});
