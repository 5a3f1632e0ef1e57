/** What crosses the bridge in a call, byte for byte, and what an upstream that misbehaves can cause. */
import { LIMITS } from '../../lambda/core/limits';
import { importUpstream } from '../fixtures/mcp/callers';
import { events, rpcError, type Script, startScripted, TOOL } from '../fixtures/mcp/scripted';
import { textOf } from '../support/clients';
import { eventually } from '../support/eventually';
import { startGateway, type TestGateway } from '../support/gateway';

let gateway: TestGateway;
beforeAll(async () => {
  gateway = await startGateway();
});
afterAll(() => gateway.close());

const OK = { content: [{ type: 'text', text: 'ok' }] };
const STATELESS: Script = {
  initialize: (_message, response) => response.writeHead(400).end(),
  'server/discover': () => ({ supportedVersions: ['2026-07-28'], capabilities: { tools: {} } }),
};
const withSession: Script[string] = ({ params }, response) => {
  response.setHeader('mcp-session-id', `session-${Math.random()}`);
  return { protocolVersion: params.protocolVersion, capabilities: {} };
};

async function bridged(script: Script, tool: object = {}) {
  const upstream = gateway.own(await startScripted(script));
  const kit = await gateway.toolkit({
    tools: [{ ...TOOL, endpoint_type: 'mcp-bridge', endpoint_url: upstream.url, ...tool }],
  });
  /** The response's text, to a call with no session. */
  async function post(params = '', headers = {}) {
    const response = await fetch(`${gateway.url}/mcp/${kit.id}`, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        accept: 'application/json',
        'mcp-protocol-version': '2025-11-25',
        authorization: `Bearer ${kit.key}`,
        ...headers,
      },
      body: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"tool"${params}}}`,
    });
    return response.text();
  }
  return { upstream, kit, post, call: async () => JSON.parse(await post()).result };
}

describe('what is relayed', () => {
  test('digits and unknown fields survive both ways', async () => {
    const result =
      '{"content":[],"structuredContent":{"n":9007199254740993},"future":{"__proto__":1},"_meta":{"a/b":1}}';
    const { upstream, post } = await bridged({ 'tools/call': () => result });
    expect(await post(',"arguments":{"n":9007199254740993},"_meta":{"c/d":2}')).toContain(`"result":${result}`);
    const [{ body }] = upstream.received('tools/call');
    expect(body).toContain('"arguments":{"n":9007199254740993}');
    expect(JSON.parse(body).params._meta).toMatchObject({ 'c/d': 2 });
  });

  test('structured content with no content at all is a success', async () => {
    const { call } = await bridged({ 'tools/call': () => ({ structuredContent: { a: 1 } }) });
    expect(await call()).toEqual({ content: [], structuredContent: { a: 1 } });
  });

  test("what describes the upstream's hop is left behind", async () => {
    const _meta = { 'io.modelcontextprotocol/serverInfo': { name: 'inner', version: '1' } };
    const { call } = await bridged({ ...STATELESS, 'tools/call': () => ({ ...OK, resultType: 'complete', _meta }) });
    expect(await call()).toEqual(OK);
  });

  test("the upstream sees the tool's credential and never the caller's, and can't echo it", async () => {
    const { upstream, kit, post } = await bridged(
      { 'tools/call': (_message, response, { headers }) => response.writeHead(500).end(headers.authorization) },
      { config: { auth: 'bearer:marker-of-the-tool' } },
    );
    const answer = await post();
    expect(answer).toContain('HTTP 500');
    expect(answer + JSON.stringify(gateway.logs)).not.toContain('marker-of-the-tool');
    expect(new Set(upstream.requests.map(({ headers }) => headers.authorization))).toEqual(
      new Set(['Bearer marker-of-the-tool']),
    );
    expect(JSON.stringify(upstream.requests)).not.toContain(kit.key);
  });

  test.each([
    ['an older', {}],
    ['a stateless', STATELESS],
  ])('trace context reaches %s upstream in headers and in _meta', async (_era, script) => {
    const trace = { traceparent: '00-0af7651916cd43dd8448eb211c80319c-00f067aa0ba902b7-01', tracestate: 'a=b' };
    const { upstream, post } = await bridged({ ...script, 'tools/call': () => OK });
    await post('', trace);
    await post(`,"_meta":${JSON.stringify(trace)}`);
    const seen = upstream
      .received('tools/call')
      .flatMap(({ headers, body }) => [headers, JSON.parse(body).params._meta]);
    expect(seen).toMatchObject([trace, trace, trace, trace]);
  });

  test('arguments are mirrored in headers, also a fixed one that the listed schema hides', async () => {
    const properties = {
      city: { type: 'string', 'x-mcp-header': 'City' },
      shard: { type: 'integer', 'x-mcp-header': 'Shard' },
    };
    const inputSchema = { type: 'object', properties };
    const { upstream, post } = await bridged(
      {
        ...STATELESS,
        'tools/list': () => ({ tools: [{ name: 'inner', inputSchema }] }),
        'tools/call': ({ id }, response, { headers }) =>
          headers['mcp-param-shard'] ? OK : rpcError(response, 400, id, { code: -32020, message: 'No shard' }),
      },
      { inputSchema, fixed_arguments: { shard: 7 }, config: { tool: 'inner' } },
    );
    expect(JSON.parse(await post(',"arguments":{"city":"北京"}')).result).toEqual(OK);
    expect(upstream.received('tools/call').at(-1).headers).toMatchObject({
      'mcp-name': 'inner',
      'mcp-param-city': '=?base64?5YyX5Lqs?=',
      'mcp-param-shard': '7',
    });
  });

  test("tasks are not offered upstream, and a caller isn't asked what it didn't declare", async () => {
    const { upstream, kit } = await bridged({
      'tools/call': async ({ id }, response) => {
        const send = events(response);
        send({ id: 'q1', method: 'sampling/createMessage', params: { messages: [], maxTokens: 1 } });
        send({ id: 'q2', method: 'ping' });
        send({ method: 'notifications/tools/list_changed' });
        send({ method: 'notifications/progress', params: { progressToken: 'not theirs', progress: 1 } });
        await eventually(() => upstream.requests.filter(({ body }) => /"id":"q\d"/.test(body)).length === 2);
        send({ id, result: OK });
      },
    });
    const caller = await kit.connect({ capabilities: { tasks: { list: {} }, roots: { listChanged: true } } });
    caller.client.removeNotificationHandler('notifications/progress');
    expect(await caller.text('tool')).toBe('ok');
    const sent = upstream.requests.map(({ body }) => JSON.parse(body));
    expect(sent[0].params.capabilities).toEqual({ roots: {} });
    expect(sent.find(({ id }) => id === 'q1').error.code).toBe(-32601);
    expect(sent.find(({ id }) => id === 'q2').result).toEqual({});
    expect(caller.notifications).toEqual([]);
  });
});

describe('an upstream that misbehaves causes a tool error', () => {
  const json = (response, text) => response.writeHead(200, { 'content-type': 'application/json' }).end(text);
  const endless = (response, start: string) => {
    const more = () => response.write('x'.repeat(1 << 20), (error) => error || more());
    response.write(start, more);
  };

  test.each<[string, Script[string], RegExp]>([
    ['HTML', (_m, response) => response.end('<html>'), /not valid JSON/],
    ['JSON that is no message', (_m, response) => json(response, '{"content":[]}'), /not a JSON-RPC message/],
    ['an answer to another id', (_m, response) => json(response, '{"jsonrpc":"2.0","id":0,"result":{}}'), /unknown/],
    ['an error without an id', (_m, response) => rpcError(response, 200, null, { code: 1, message: 'Eh' }), /Eh/],
    ['a result without content', () => ({ answer: 42 }), /not a result of tools\/call/],
    ['a result of an unknown type', () => ({ ...OK, resultType: 'task' }), /not a result of tools\/call/],
    ['202 and nothing', (_m, response) => response.writeHead(202).end(), /outcome is unknown/],
    ['a stream that ends early', (_m, response) => events(response) && response.end(), /outcome is unknown/],
    ['a reset', (_m, response) => response.destroy(), /connection/i],
    ['503', (_m, response) => response.writeHead(503).end('Back soon'), /HTTP 503 .*: Back soon/],
    ['500 with a body that never ends', (_m, response) => void response.writeHead(500).write('Oh'), /HTTP 500/],
    ['401 in JSON-RPC', ({ id }, response) => rpcError(response, 401, id, { code: 1, message: 'Who?' }), /HTTP 401/],
    ['an endless body', (_m, response) => endless(response, '"'), /16 MiB/],
    ['an endless event', (_m, response) => events(response) && endless(response, 'data: '), /16 MiB/],
    [
      'a flood of requests',
      (_m, response) => {
        events(response);
        response.write('data: {"jsonrpc":"2.0","id":1,"method":"ping"}\n\n'.repeat(100));
      },
      /more than 32 requests/,
    ],
  ])('%s', async (_name, answer, expected) => {
    const { upstream, call } = await bridged({ 'tools/call': answer });
    const result = await call();
    expect([result.isError, textOf(result)]).toEqual([true, expect.stringMatching(expected)]);
    expect(upstream.received('tools/call')).toHaveLength(1);
  });

  test('silence, after which the call is cancelled upstream', async () => {
    const { upstream, call } = await bridged({ 'tools/call': () => {} }, { config: { timeout_ms: 2_000 } });
    expect(await call()).toMatchObject({ isError: true });
    await gateway.settle();
    const bodies = (method) => upstream.received(method).map(({ body }) => JSON.parse(body));
    expect(bodies('notifications/cancelled')).toMatchObject([{ params: { requestId: bodies('tools/call')[0].id } }]);
  });

  test('a server that is no MCP server', async () => {
    const { call } = await bridged({ initialize: (_message, response) => response.writeHead(404).end('No such page') });
    expect(textOf(await call())).toMatch(
      /no revision of MCP.*initialize: .*404 Not Found: No such page.*HTTP\+SSE: .*405/s,
    );
  });

  test('a refused handshake, whose reason a silent GET stream does not hide', async () => {
    const { upstream, call } = await bridged({
      initialize: ({ id }, response) => rpcError(response, 200, id, { code: -32602, message: 'Too old' }),
      GET: (_message, response) => void events(response),
    });
    let result: object | undefined;
    void call().then((answer) => (result = answer));
    await eventually(() => upstream.requests.some(({ method }) => method === 'GET'));
    await eventually(() => gateway.clock.advance(5_000) ?? result !== undefined);
    expect(textOf(result)).toMatch(/initialize: Too old.*no message endpoint/s);
  });

  test('a message endpoint on another origin, which gets nothing', async () => {
    const other = await gateway.backend();
    const { call } = await bridged({
      initialize: (_message, response) => response.writeHead(405).end(),
      GET: (_message, response) => void (events(response) && response.write(`event: endpoint\ndata: ${other.url}\n\n`)),
    });
    expect(textOf(await call())).toMatch(/outside its own origin/);
    expect(other.requests).toEqual([]);
  });

  test("input that an older caller can't give", async () => {
    const inputRequests = { who: { method: 'elicitation/create', params: {} } };
    const { call } = await bridged({
      ...STATELESS,
      'tools/call': () => ({ resultType: 'input_required', inputRequests }),
    });
    expect(textOf(await call())).toMatch(/needs input.*elicitation\/create/);
  });
});

describe('recovery', () => {
  test('a subscription that the upstream declines is reported, not left silent', async () => {
    const upstream = await startScripted({
      ...STATELESS,
      'server/discover': () => ({
        supportedVersions: ['2026-07-28'],
        capabilities: { resources: { subscribe: true } },
      }),
      'resources/list': () => ({ resources: [{ uri: 'a://b', name: 'b' }] }),
      'resources/templates/list': () => ({ resourceTemplates: [] }),
      'subscriptions/listen': (_message, response) =>
        void events(response)({ method: 'notifications/subscriptions/acknowledged', params: { notifications: {} } }),
    });
    const caller = await (await importUpstream(gateway, gateway.own(upstream).url)).connect({ listen: true });
    await caller.client.subscribeResource({ uri: 'a://b' });
    await eventually(() => expect(JSON.stringify(gateway.logs)).toContain('declined the subscription'));
    await caller.close();
  });

  test('a result just under the limit arrives whole', async () => {
    const text = 'x'.repeat(LIMITS.resultBytes - 200);
    const { call } = await bridged({
      'tools/call': ({ id }, response) => void events(response)({ id, result: { content: [{ type: 'text', text }] } }),
    });
    expect(textOf(await call())).toHaveLength(text.length);
  });

  test.each(['end', 'destroy'])(
    'a response that stops (%s) after an event id is resumed, not sent again',
    async (stop) => {
      let id: number;
      const { upstream, call } = await bridged({
        'tools/call': (message, response) => {
          id = message.id;
          events(response);
          response.write('id: e1\nretry: 10\ndata:\n\n', () => setTimeout(() => response[stop](), 50));
        },
        GET: (_message, response, { headers }) =>
          void (headers['last-event-id'] === 'e1' && events(response)({ id, result: OK })),
      });
      expect(await call()).toEqual(OK);
      expect(upstream.received('tools/call')).toHaveLength(1);
    },
  );

  test('a session that is refused every time is renewed only once', async () => {
    const { upstream, call } = await bridged({
      initialize: withSession,
      'tools/call': (_message, response) => response.writeHead(404).end(),
    });
    expect(textOf(await call())).toMatch(/HTTP 404/);
    expect([upstream.received('initialize').length, upstream.received('tools/call').length]).toEqual([2, 2]);
  });

  test('a forgotten session is renewed when the server says so with 400', async () => {
    let calls = 0;
    const { upstream, kit } = await bridged({
      initialize: withSession,
      'tools/call': ({ id }, response) =>
        ++calls === 2 ? rpcError(response, 400, id, { code: -32000, message: 'No' }) : OK,
    });
    const caller = await kit.connect();
    expect([await caller.text('tool'), await caller.text('tool')]).toEqual(['ok', 'ok']);
    expect(upstream.received('initialize')).toHaveLength(2);
  });

  test("a forgotten session is renewed when the server says so with a call's error code", async () => {
    let forgotten = false;
    const unlessForgotten = ({ id }, response) =>
      forgotten ? rpcError(response, 400, id, { code: -32602, message: 'Sitzung unbekannt' }) : OK;
    const { upstream, kit } = await bridged({
      initialize: (...exchange) => {
        forgotten = false;
        return withSession(...exchange);
      },
      ping: unlessForgotten,
      'tools/call': unlessForgotten,
    });
    const caller = await kit.connect();
    await caller.text('tool');
    forgotten = true;
    expect(await caller.text('tool')).toBe('ok');
    expect(upstream.received('initialize')).toHaveLength(2);
  });

  test.each([-32602, -32603, 17])("a call's own error %i with status 400 is relayed, not repeated", async (code) => {
    const { upstream, kit } = await bridged({
      initialize: withSession,
      'tools/call': ({ id, params }, response) =>
        params.arguments.fail
          ? rpcError(response, 400, id, { code, message: 'Card declined: the checkout session has expired' })
          : OK,
    });
    const caller = await kit.connect();
    await caller.text('tool');
    await expect(caller.call('tool', { fail: true })).rejects.toMatchObject({ code });
    expect([upstream.received('initialize').length, upstream.received('tools/call').length]).toEqual([1, 2]);
  });

  test('first calls made at once end up in one upstream session', async () => {
    const { upstream, kit } = await bridged({ initialize: withSession, 'tools/call': () => OK });
    const caller = await kit.connect();
    await Promise.all([1, 2, 3, 4].map(() => caller.text('tool')));
    await gateway.settle();
    const sessionsOf = (requests) => new Set(requests.map(({ headers }) => headers['mcp-session-id']));
    const [used, ...others] = sessionsOf(upstream.received('tools/call'));
    const ended = sessionsOf(upstream.requests.filter(({ method }) => method === 'DELETE'));
    expect([others, ended.has(used), ended.size]).toEqual([[], false, upstream.received('initialize').length - 1]);
  });

  test.each([
    ['keeps no sessions', {}],
    ['is stateless', STATELESS],
  ])('a later call to a server that %s is one request', async (_kind, script) => {
    const { upstream, call } = await bridged({ ...script, 'tools/call': () => OK });
    await call();
    const before = upstream.requests.length;
    await call();
    expect(upstream.requests).toHaveLength(before + 1);
  });

  test('a server that changes era between calls is followed', async () => {
    let upgraded = false;
    const refuse = (response) => response.writeHead(400).end();
    const { call } = await bridged({
      ...STATELESS,
      initialize: (_message, response) => (upgraded ? refuse(response) : { protocolVersion: '2025-11-25' }),
      'tools/call': (_message, response, { headers }) => (upgraded === 'mcp-method' in headers ? OK : refuse(response)),
    });
    expect(await call()).toEqual(OK);
    upgraded = true;
    expect(await call()).toEqual(OK);
  });

  test('with retry, a failed handshake is repeated, but not a call that may have run', async () => {
    let handshakes = 0;
    const busy = (response) => response.writeHead(503).end();
    const { upstream, call } = await bridged(
      {
        initialize: (_message, response) => (++handshakes === 1 ? busy(response) : { protocolVersion: '2025-11-25' }),
        'tools/call': (_message, response) => busy(response),
      },
      { config: { retry: 3 } },
    );
    expect(textOf(await call())).toMatch(/HTTP 503/);
    expect([handshakes, upstream.received('tools/call').length]).toEqual([2, 1]);
  });

  test("a stateless server's state comes back to it unchanged, under a new id", async () => {
    const { upstream, call } = await bridged({
      ...STATELESS,
      'tools/call': ({ params }) => (params.requestState ? OK : { resultType: 'input_required', requestState: ' é\n' }),
    });
    expect(await call()).toEqual(OK);
    const [first, second] = upstream.received('tools/call').map(({ body }) => JSON.parse(body));
    expect([second.params.requestState, second.id === first.id]).toEqual([' é\n', false]);
  });
});
