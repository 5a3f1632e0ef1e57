/** One gateway, and two callers of which one takes all that it can. */

import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { connect, Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { api } from '../../lambda/admin-client/client';
import { LOCAL_SERVER } from '../../lambda/core/host';
import { Threads } from '../../lambda/fairness/threads';
import { Turns } from '../../lambda/fairness/turns';
import { Incoming } from '../../lambda/transport/incoming';
import { eventually } from '../support/eventually';
import { startGateway, type TestGateway } from '../support/gateway';
import { httpTool, uniqueId } from '../support/site';

const MiB = 1024 * 1024;
const LARGE = 'x'.repeat(12 * MiB);
const SOME = 'x'.repeat(MiB);
const RUNAWAY = `${'a'.repeat(40)}!`;

let gateway: TestGateway;
let backend: Awaited<ReturnType<TestGateway['backend']>>;
let open = (): void => {};
let opened = Promise.resolve();

beforeAll(async () => {
  // A caller may have 12 requests in flight, and 4 that wait.
  gateway = await startGateway({ requireKeys: true, host: { ...LOCAL_SERVER, maxRequests: 16 } });
  backend = await gateway.backend(async ({ url, body }) => {
    if (url === '/held') await opened;
    if (url === '/some') return SOME;
    if (url === '/rows') return Array.from({ length: 3_000 }, (_, n) => n);
    return url === '/large' ? LARGE : url === '/size' ? `${body.length}` : body;
  });
});
afterAll(() => gateway.close());

function hold() {
  opened = new Promise((resolve) => {
    open = resolve;
  });
}

function toolkit(echo: object = {}, policy: object = {}) {
  const tools = ['held', 'large', 'size', 'rows'].map((name) =>
    httpTool(name, `${backend.url}/${name}`, { config: { selectable: name === 'rows' } }),
  );
  const allowed = { allowed_targets: [backend.url], ...policy };
  return gateway.toolkit({ tools: [...tools, httpTool('echo', backend.url, echo)] }, allowed);
}

/** Resolves with the headers. Nothing of the body is read until it is asked for. */
async function send({ id, key }, name: string, args: object | string = {}): Promise<IncomingMessage> {
  const params = `{"name":"${name}","arguments":${typeof args === 'string' ? args : JSON.stringify(args)}}`;
  const headers = { authorization: `Bearer ${key}`, accept: 'application/json' };
  const sent = request(`${gateway.url}/mcp/${id}`, { method: 'POST', headers, agent: false });
  sent.end(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`);
  return (await once(sent, 'response'))[0];
}

const textOf = async (response: IncomingMessage) => JSON.parse(await text(response)).result.content[0].text;
const call = (...args: Parameters<typeof send>) => send(...args).then(textOf);
const reached = (path: string) => backend.requests.filter(({ url }) => url === path).length;
beforeEach(() => void backend.requests.splice(0));

test('a caller at its cap is shed before the backend, and recorded once, while another is served', async () => {
  const greedy = await toolkit();
  const other = { id: greedy.id, key: (await gateway.key([greedy.id])).api_key };
  const overSse = await greedy.connect({ transport: 'sse' });
  hold();
  const running = Array.from({ length: 12 }, () => call(greedy, 'held'));
  await eventually(() => expect(reached('/held')).toBe(12));

  const shed = await send(greedy, 'echo');
  expect([shed.statusCode, shed.headers['retry-after']]).toEqual([503, '1']);
  expect(JSON.parse(await text(shed)).error).toMatchObject({
    message: expect.stringMatching(/limit of 12 requests in flight.*did not run/),
    data: { code: 'unavailable', retry_after_seconds: 1 },
  });
  await expect(overSse.client.callTool({ name: 'echo', arguments: {} })).rejects.toThrow(/did not run/);
  await overSse.client.ping();
  expect(reached('/')).toBe(0);
  expect(await call(other, 'echo', { n: 1 })).toBe('{"n":1}');

  open();
  await Promise.all(running);
  expect(await call(greedy, 'echo')).toBe('{}');
  await eventually(async () => {
    const records = JSON.stringify(await gateway.admin.get(api`/toolkits/${greedy.id}/calls`));
    expect(records.match(/requests in flight/g)).toHaveLength(1);
  });
});

test("a caller who doesn't read holds up only its own large results, and loses none that has run", async () => {
  const greedy = await toolkit();
  const other = { id: greedy.id, key: (await gateway.key([greedy.id])).api_key };
  const unread = await send(greedy, 'large');
  let begun = 0;
  const waiting = Array.from({ length: 4 }, () =>
    send(greedy, 'large').then((response) => {
      begun++;
      return textOf(response);
    }),
  );
  await eventually(() => expect(reached('/large')).toBe(5));

  expect((await call(other, 'large')) === LARGE).toBe(true);
  const shed = await send(greedy, 'large');
  expect([shed.statusCode, await text(shed)]).toEqual([503, expect.stringContaining('wait for memory')]);
  expect([begun, reached('/large')]).toEqual([0, 6]);

  const texts = await Promise.all([textOf(unread), ...waiting]);
  expect(texts.map((each) => each === LARGE)).toEqual(Array(5).fill(true));
});

test("waiting for room doesn't count against timeout_ms, and a backend's own time still does", async () => {
  const config = { timeout_ms: 1_500 };
  const tools = [
    httpTool('large', `${backend.url}/large`),
    ...['some', 'held'].map((name) => httpTool(name, `${backend.url}/${name}`, { config })),
  ];
  const kit = await gateway.toolkit({ tools }, { allowed_targets: [backend.url] });
  const unread = await send(kit, 'large');
  hold();
  const waiting = call(kit, 'some');
  await eventually(() => expect(reached('/some')).toBe(1));
  expect(await call(kit, 'held')).toContain('timed out after 1500 ms');
  open();
  unread.destroy();
  expect((await waiting) === SOME).toBe(true);
});

test('a caller who hangs up on a large result leaves its room to the next', async () => {
  const greedy = await toolkit();
  const unread = await send(greedy, 'large');
  const next = call(greedy, 'large');
  unread.destroy();
  expect((await next) === LARGE).toBe(true);
});

test("a stranger's large body is refused unparsed, and a caller's waits for room and is then shed", async () => {
  const greedy = await toolkit();
  const stranger = await send({ id: greedy.id, key: `sk-${'0'.repeat(65)}` }, 'size', { pad: 'x'.repeat(3 * MiB) });
  expect([stranger.statusCode, JSON.parse(await text(stranger)).id]).toEqual([401, null]);

  // Each list takes many times its two bytes once it is parsed, so two of these fill a caller's part.
  const lists = `{"pad":"${'[]'.repeat(0.75 * MiB)}"}`;
  hold();
  const running = [];
  for (const count of [1, 2]) {
    running.push(call(greedy, 'held', lists));
    await eventually(() => expect(reached('/held')).toBe(count));
  }
  let shed: IncomingMessage | undefined;
  void send(greedy, 'size', lists).then((response) => {
    shed = response;
  });
  expect(await call(await toolkit(), 'size', lists)).toBe(`${lists.length}`);
  await eventually(() => {
    gateway.clock.advance(10_000);
    expect(shed?.statusCode).toBe(503);
  });
  expect(await text(shed)).toContain('no room for another large request');
  open();
  await Promise.all(running);
  expect(await call(greedy, 'size', lists)).toBe(`${lists.length}`);
});

test('a caller who stops reading for 30 s is cut off, and its room goes to its next call', async () => {
  const kit = await toolkit();
  const timed = jest.spyOn(Socket.prototype, 'setTimeout');
  const unread = await send(kit, 'large');
  const socket = await eventually(() => timed.mock.contexts.findLast((each) => each.timeout === 30_000) ?? false);
  timed.mockRestore();
  const next = call(kit, 'large');
  socket.emit('timeout');
  expect((await next).length).toBe(LARGE.length);
  await expect(text(unread)).rejects.toThrow('aborted');
});

test('requests that arrive together share one read of the store', async () => {
  const kits = [await toolkit(), await toolkit(), await toolkit()];
  const sockets = kits.map(() => connect(Number(new URL(gateway.url).port), '127.0.0.1'));
  const ask = (socket: Socket, { id, key }) => {
    const body = '{"jsonrpc":"2.0","id":1,"method":"tools/list"}';
    const headers = `host: 127.0.0.1\r\nx-api-key: ${key}\r\ncontent-length: ${body.length}`;
    socket.write(`POST /mcp/${id} HTTP/1.1\r\n${headers}\r\n\r\n${body}`);
    return once(socket, 'data');
  };
  await Promise.all(sockets.map((socket, at) => ask(socket, kits[at])));
  gateway.traffic.requests.length = 0;
  const answers = await Promise.all(sockets.map((socket, at) => ask(socket, kits[at])));
  for (const socket of sockets) socket.destroy();

  for (const [answer] of answers) expect(`${answer}`).toContain('200 OK');
  const keysRead = gateway.traffic.requests.flatMap(
    ({ input }) => input.RequestItems?.[gateway.parts.store.names.keys] ?? [],
  );
  expect(keysRead.map(({ Keys }) => Keys.length)).toContain(3);
});

describe('large payloads count against their caller', () => {
  const spies = [];
  const spyOn = (owner, name: string) => spies[spies.push(jest.spyOn(owner, name)) - 1];
  afterEach(() => {
    for (const spy of spies.splice(0)) spy.mockRestore();
  });

  test('a body is parsed inside the turn that is timed for it', async () => {
    const kit = await toolkit();
    const order = [];
    const { charge } = Turns.prototype;
    const { envelope } = Incoming.prototype;
    spyOn(Turns.prototype, 'charge').mockImplementation(function (pace, startedAt, isLong) {
      if (isLong) order.push('charged');
      charge.call(this, pace, startedAt, isLong);
    });
    spyOn(Incoming.prototype, 'envelope').mockImplementation(function () {
      order.push('parsed');
      return envelope.call(this);
    });
    await call(kit, 'size', { pad: SOME + SOME });
    expect(order.slice(0, 2)).toEqual(['parsed', 'charged']);
  });

  test('a body and a result each count once, by their size', async () => {
    const charged = spyOn(Turns.prototype, 'chargePayload');
    await call(await toolkit(), 'large', { pad: SOME + SOME });
    expect(charged.mock.calls.reduce((sum, [, bytes]) => sum + bytes / MiB, 0)).toBeCloseTo(14, 0);
  });
});

describe('slow work leaves the event loop, and has the outcome that it would have had there', () => {
  const moved = jest.spyOn(Threads.prototype, 'run');
  beforeEach(() => void moved.mockClear());
  const jobs = () => moved.mock.calls.map(([, name]) => name);

  test("a schema's pattern", async () => {
    const properties = { name: { pattern: '^(a+)+$' }, id: { const: 9007199254740992 } };
    const kit = await toolkit({ inputSchema: { type: 'object', properties } });
    const other = { id: kit.id, key: (await gateway.key([kit.id])).api_key };
    const order = [];
    const slow = [1, 2, 3].map(() => call(kit, 'echo', { name: RUNAWAY }).then((answer) => order.push(answer)));
    await eventually(() => expect(jobs()).toEqual(Array(3).fill('findFaults')));
    order.push(await call(other, 'echo', { name: 'a' }));
    await Promise.all(slow);
    expect(order).toContain('{"name":"a"}');
    expect(order[3]).toContain('took too long');
    // Its next checks go straight to a thread.
    expect(await call(kit, 'echo', { name: 'aa' })).toBe('{"name":"aa"}');
    expect(await call(kit, 'echo', '{"id":9007199254740993}')).toContain("'id' must be");
  });

  test("the caller's _select", async () => {
    const kit = await toolkit();
    const _select = `${'[@,@]|'.repeat(30)}@`;
    expect(await call(kit, 'rows', { _select })).toMatch(/_select failed: (its value is over|it takes over)/);
    expect(jobs()).toEqual(['selectFrom']);
    expect(await call(kit, 'rows', { _select: '[?@==`7`]' })).toBe('[7]');
  });

  test("a mask's pattern", async () => {
    const kit = await toolkit({}, { audit: 'metadata', mask: ['email', { pattern: '(?<=#)(\\d*)*\\d{60}x' }] });
    expect(await call(kit, 'echo', { n: `#${'1'.repeat(200)}` })).toContain('The call did run');
    expect(jobs()).toEqual(['mask']);
    expect(await call(kit, 'echo', { to: 'ann@example.com' })).not.toContain('ann@');
  });

  test("a mask's pattern in a record and in a listed schema", async () => {
    const slow = `#${'1'.repeat(200)}`;
    const outputSchema = { type: 'object', properties: { n: { const: slow } } };
    const kit = await toolkit({ outputSchema }, { mask: ['email', { pattern: '(?<=#)(\\d*)*\\d{60}x' }] });
    const records = async () =>
      (await gateway.admin.get(api`/toolkits/${kit.id}/calls`)).items.map((each) => each.arguments);
    await call(kit, 'size', { n: slow });
    await eventually(async () => expect(await records()).toEqual(['{"[redacted]":null}']));
    expect(jobs()).toContain('maskTexts');
    await call(kit, 'size', { to: 'ann@example.com', n: 1 });
    await eventually(async () => expect(await records()).toContain('{"to":"[redacted]","n":1}'));

    const { tools } = await (await kit.connect()).client.listTools();
    expect(tools.find(({ name }) => name === 'echo')).not.toHaveProperty('outputSchema');
    expect(jobs()).toContain('maskSchemas');
  });

  test("a role's condition", async () => {
    const { id } = await toolkit();
    const role = uniqueId('role');
    const when = 'args.xs.all(a, args.xs.all(b, args.xs.all(c, a + b + c >= 0)))';
    await gateway.admin.put(api`/roles/${role}`, { allow: [{ toolkit: id, when }] });
    const kit = { id, key: (await gateway.key([], { roles: [role] })).api_key };
    expect(await call(kit, 'echo', { xs: Array(500).fill(1) })).toContain('took more than the 250 ms');
    expect(jobs()).toEqual(['rule']);
    expect(await call(kit, 'echo', { xs: [1] })).toBe('{"xs":[1]}');
  });
});
