import { CallWatch } from '../../lambda/transport/call-watch';
import { notification, rpc, Wire } from '../fixtures/wire';
import { eventually } from '../support/eventually';
import { startGateway, type TestGateway } from '../support/gateway';
import { httpTool } from '../support/site';

let gateway: TestGateway;
let backend;
let kit;
let hanging = 0;
beforeAll(async () => {
  gateway = await startGateway();
  backend = await gateway.backend((_request, response) => {
    hanging++;
    response.on('close', () => hanging--);
  });
  kit = await gateway.toolkit({ tools: [httpTool('hang', backend.url, { config: { timeout_ms: 60_000 } })] });
});
afterAll(() => gateway.close());

async function startSession(calls: number) {
  const wire = new Wire(gateway.url, kit.id, kit.key);
  await wire.initialize();
  const before = hanging;
  const replies = Array.from({ length: calls }, (_, id) => wire.post(rpc('tools/call', { name: 'hang' }, id)));
  await eventually(() => hanging === before + calls);
  const cancel = (requestId: number) => wire.post(notification('notifications/cancelled', { requestId }));
  const end = () => fetch(`${gateway.url}/mcp/${kit.id}`, { method: 'DELETE', headers: wire.headers });
  return { wire, replies, cancel, end };
}

const keysRead = () =>
  gateway.traffic.requests
    .filter(({ operation }) => operation === 'BatchGetItem')
    .flatMap(({ input }) => Object.values(input.RequestItems).flatMap(({ Keys }) => Keys.map(({ pk }) => pk.S)));

async function pollsFromNow(count: number) {
  gateway.traffic.requests.length = 0;
  await eventually(() => keysRead().filter((pk) => pk === 'bell').length >= count);
}

test("one read watches all of a process's calls, and a cancellation or a session's end stops only its own", async () => {
  const [one, two] = [await startSession(4), await startSession(4)];
  await pollsFromNow(1);
  await pollsFromNow(1);
  expect(new Set(keysRead())).toEqual(new Set(['bell']));

  for (const id of [2, 3]) {
    await one.cancel(id);
    expect((await one.replies[id]).json.error.data.code).toBe('cancelled');
  }
  await eventually(() => hanging === 6);
  await two.end();
  await Promise.all(two.replies);
  await eventually(() => hanging === 2);

  // A cancellation that overtakes its call.
  await one.cancel(9);
  expect((await one.wire.post(rpc('tools/call', { name: 'hang' }, 9))).json.error.data.code).toBe('cancelled');

  // One whose ring is lost.
  gateway.traffic.intercept = ({ input }, send) =>
    input.Key?.pk.S === 'bell' ? Promise.reject(new Error('The network is down')) : send();
  expect((await one.cancel(1)).status).toBe(202);
  gateway.traffic.intercept = undefined;
  gateway.clock.advance(30_000);
  expect((await one.replies[1]).json.error.data.code).toBe('cancelled');

  await one.end();
  await one.replies[0];
  await eventually(() => hanging === 0);
}, 20_000);

test('a call is stopped in time while the store has yet to answer a look', async () => {
  const watch = new CallWatch(gateway.parts, new AbortController().signal);
  let answer: (couldSay: boolean) => void;
  const look = jest.fn(
    () =>
      new Promise<boolean>((resolve) => {
        answer = resolve;
      }),
  );
  const checkTime = jest.fn();
  const call = {
    startedAt: gateway.clock.now(),
    channel: 'channel',
    stopped: new AbortController().signal,
    checkTime,
    look,
  };
  watch.add(call);
  checkTime.mockClear();
  await eventually(() => expect(checkTime).toHaveBeenCalled());
  expect(look).toHaveBeenCalledTimes(1);
  watch.remove(call);
  answer(true);
});
