/** An upstream behind a load balancer that routes by cookie. */
import { randomUUID } from 'node:crypto';
import { importUpstream } from '../fixtures/mcp/callers';
import { events, type Script, startScripted, TOOL } from '../fixtures/mcp/scripted';
import { eventually } from '../support/eventually';
import { startTarget, type Target } from '../support/target';

let target: Target;
beforeAll(async () => {
  target = await startTarget();
});
afterAll(() => target.close());

const say = (text: string) => ({ content: [{ type: 'text', text }] });

/** Each session counts its calls. A request without its session's latest cookie gets 404. */
async function balanced({ ids = true, rotates = false }, source = {}) {
  const sessions = new Map<string, { id?: string; calls: number }>();
  function issue(response, session) {
    const route = randomUUID();
    sessions.set(route, session);
    response.setHeader('set-cookie', [`route=${route}; Path=/; HttpOnly`, 'old=1; Max-Age=0', 'far=1; Path=/other']);
  }
  const routed =
    (answer): Script[string] =>
    ({ params }, response, { headers }) => {
      const route = /route=([^;]+)/.exec(headers.cookie ?? '')?.[1];
      const session = sessions.get(route);
      if (!session || session.id !== headers['mcp-session-id']) return response.writeHead(404).end();
      if (rotates && sessions.delete(route)) issue(response, session);
      return answer(session, response, params?.arguments?.echo && route);
    };
  const upstream = await startScripted({
    initialize({ params }, response) {
      const id = ids ? randomUUID() : undefined;
      if (id) response.setHeader('mcp-session-id', id);
      issue(response, { id, calls: 0 });
      return { protocolVersion: params.protocolVersion, capabilities: { tools: {} } };
    },
    'notifications/initialized': routed((_session, response) => response.writeHead(202).end()),
    'tools/list': routed(() => ({ tools: [{ ...TOOL, inputSchema: { type: 'object', properties: { echo: {} } } }] })),
    'tools/call': routed((session, _response, echo) => say(echo ?? `${++session.calls}`)),
    DELETE: routed((session, response) => {
      session.ended = true;
      return response.writeHead(200).end();
    }),
  });
  return { upstream, sessions, kit: await importUpstream(target, target.own(upstream).url, source) };
}

test.each([
  ['beside a session id', {}],
  ['in place of a session id', { ids: false }],
  ['that every response replaces', { rotates: true }],
  ['that every response replaces, with no session id', { ids: false, rotates: true }],
])('a cookie %s stays with one caller, in any process', async (_name, kind) => {
  const { upstream, kit } = await balanced(kind);
  const [first, second] = [await kit.connect(), await kit.connect()];
  expect([await first.text('tool'), await first.text('tool'), await second.text('tool')]).toEqual(['1', '2', '1']);
  await target.rehearsal?.kill('gateway');
  const passing = await kit.connect({ transport: 'stateless' });
  expect([await passing.text('tool'), await passing.text('tool')]).toEqual(['1', '1']);
  expect([await first.text('tool'), await second.text('tool')]).toEqual(['3', '2']);
  expect(upstream.received('initialize').filter(({ headers }) => headers.cookie)).toEqual([]);
});

test('every session that is not kept is ended with its own cookie', async () => {
  const { sessions, kit } = await balanced({});
  const caller = await kit.connect();
  const counts = await Promise.all([1, 2, 3].map(() => caller.text('tool')));
  expect(counts.sort()).toEqual(['1', '2', '3']);
  await eventually(() => expect([...sessions.values()].filter(({ ended }) => !ended)).toMatchObject([{ calls: 3 }]));
});

test.each([true, false])('a route that is gone is replaced (session ids: %s)', async (ids) => {
  const { sessions, kit } = await balanced({ ids });
  const caller = await kit.connect();
  await caller.text('tool');
  sessions.clear();
  expect([await caller.text('tool'), await caller.text('tool')]).toEqual(['1', '2']);
});

test("only live cookies for that path are sent, after the configured ones, and a caller can't read them", async () => {
  const { upstream, kit } = await balanced({}, { config: { headers: { cookie: 'lang=en' } } });
  const echoed = await (await kit.connect()).text('tool', { echo: true });
  const [, route] = /^lang=en; route=([^;]+)$/.exec(upstream.received('tools/call')[0].headers.cookie);
  expect(echoed).not.toContain(route);
});

test('a cookie from an HTTP+SSE stream goes with its messages', async () => {
  let send: (message: object) => void;
  const routed =
    (result: object): Script[string] =>
    ({ id }, response, { headers }) => {
      if (headers.cookie !== 'node=7') return response.writeHead(404).end();
      send({ id, result });
      return response.writeHead(202).end();
    };
  const upstream = await startScripted({
    GET(_message, response) {
      send = events(response.setHeader('set-cookie', 'node=7'));
      response.write('event: endpoint\ndata: /messages\n\n');
    },
    initialize: routed({ protocolVersion: '2024-11-05', capabilities: { tools: {} } }),
    'tools/list': routed({ tools: [TOOL] }),
    'tools/call': routed(say('routed')),
  });
  const kit = await importUpstream(target, target.own(upstream).url);
  expect(await (await kit.connect()).text('tool')).toBe('routed');
});
