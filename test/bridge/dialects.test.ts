/** What real servers write, in any revision, reaches the official clients in terms that they accept. */
import { REVISIONS, TRAITS } from '../../lambda/mcp/revisions';
import { importUpstream } from '../fixtures/mcp/callers';
import { events, rpcError, type Script, startScripted } from '../fixtures/mcp/scripted';
import { type ConnectOptions, TRANSPORTS, textOf } from '../support/clients';
import { eventually } from '../support/eventually';
import { startGateway, type TestGateway } from '../support/gateway';

let gateway: TestGateway;
beforeAll(async () => {
  gateway = await startGateway();
});
afterAll(() => gateway.close());

const OK = { content: [{ type: 'text', text: 'ok' }] };
const capabilities = { tools: {}, prompts: {}, resources: {}, completions: {} };
const OFFERINGS: Script = {
  initialize: ({ params }) => ({ protocolVersion: params.protocolVersion, capabilities }),
  'prompts/list': () => ({ prompts: [{ name: 'prompt' }] }),
  'resources/list': () => ({ resources: [{ uri: 'a://b', name: 'b' }] }),
  'resources/templates/list': () => ({ resourceTemplates: [] }),
  'tools/call': () => OK,
};
const STATELESS: Script = {
  initialize: (_message, response) => response.writeHead(400).end(),
  'server/discover': () => ({ supportedVersions: ['2026-07-28'], capabilities }),
};
const failing =
  (error: object): Script[string] =>
  ({ id }, response) =>
    rpcError(response, 200, id, error);

async function bridged(script: Script, options: ConnectOptions = {}) {
  const upstream = gateway.own(await startScripted({ ...OFFERINGS, ...script }));
  return { upstream, ...(await (await importUpstream(gateway, upstream.url)).connect(options)) };
}

/** A client that gives every elicitation this action, and notes it in `asked`. */
function eliciting(elicitation: object, transport, action = 'accept') {
  const asked = [];
  const answer = async ({ params }) => asked.push(params) && { action };
  const prepare = (client) =>
    transport === 'stateless'
      ? client.setRequestHandler('elicitation/create', answer)
      : Object.assign(client, { fallbackRequestHandler: answer });
  return { asked, transport, capabilities: { elicitation, sampling: {} }, prepare };
}

describe.each(TRANSPORTS)('unset fields, for a caller on %s', (transport) => {
  const unset = { annotations: null, _meta: null };
  const link = { type: 'resource_link', uri: 'a://b', name: 'b' };

  test('are left out of each kind of result, and nulls in data are kept', async () => {
    const data = { structuredContent: { title: null, content: [{ _meta: null }] }, future: null };
    const { client, call } = await bridged(
      {
        'tools/call': () => ({
          content: [
            { type: 'text', text: 'ok', ...unset },
            { type: 'text', annotations: { audience: null, priority: 1 }, _meta: [] },
            { ...link, title: null, size: null, mimeType: null, icons: [{ src: 'a://i', sizes: null }] },
            { type: 'resource', resource: { uri: 'a://b', text: 'b', blob: null, mimeType: null, _meta: null } },
          ],
          isError: null,
          ...data,
        }),
        'prompts/get': () => ({ description: null, messages: [{ role: 'user', content: { ...link, ...unset } }] }),
        'resources/read': () => ({ contents: [{ uri: 'a://b', text: null, blob: 'AA==', mimeType: null }] }),
        'completion/complete': () => ({ completion: { values: null, total: null, hasMore: null } }),
      },
      { transport },
    );
    const { _meta, ...result } = await call('tool');
    expect(result).toEqual({
      content: [
        { type: 'text', text: 'ok' },
        { type: 'text', text: '', annotations: { priority: 1 } },
        { ...link, icons: [{ src: 'a://i' }] },
        { type: 'resource', resource: { uri: 'a://b', text: 'b' } },
      ],
      ...data,
    });
    expect((await client.getPrompt({ name: 'prompt' })).messages).toEqual([{ role: 'user', content: link }]);
    expect((await client.readResource({ uri: 'a://b' })).contents).toEqual([{ uri: 'a://b', blob: 'AA==' }]);
    const completing = { ref: { type: 'ref/prompt', name: 'prompt' }, argument: { name: 'a', value: '' } };
    expect((await client.complete(completing)).completion).toEqual({ values: [] });
  });

  test.each([{}, { content: null }, { content: [], structuredContent: null }])('%j is empty', async (empty) => {
    const { content, structuredContent, isError } = await (
      await bridged({ 'tools/call': () => empty }, { transport })
    ).call('tool');
    expect([content, structuredContent, isError]).toEqual([[], undefined, undefined]);
  });
});

test('a keep-alive event, progress with nulls and an id given back as text lose nothing', async () => {
  const { client, notifications } = await bridged({
    'tools/call': ({ id }, response) => {
      const send = events(response);
      response.write('data: ping\n\n');
      send({ method: 'notifications/progress', params: { progressToken: 7, progress: 1, total: null, message: null } });
      send({ id: `${id}`, result: OK });
    },
  });
  client.removeNotificationHandler('notifications/progress');
  expect(await client.callTool({ name: 'tool', _meta: { progressToken: 7 } })).toEqual(OK);
  expect(notifications.map(({ params }) => params)).toEqual([{ progressToken: 7, progress: 1 }]);
});

describe("an older upstream's errors", () => {
  const page = { mode: 'url', url: 'https://example.com/connect', message: 'Connect your account' };
  const mustVisit = {
    code: -32042,
    message: 'Not connected',
    data: { elicitations: [{ ...page, elicitationId: 'e' }] },
  };

  test('-32042 is a request for input to a stateless caller, whose retry then runs', async () => {
    const caller = eliciting({ url: {} }, 'stateless');
    const { call } = await bridged(
      { 'tools/call': (...exchange) => (caller.asked.length > 0 ? OK : failing(mustVisit)(...exchange)) },
      caller,
    );
    expect(await call('tool')).toMatchObject(OK);
    expect(caller.asked).toEqual([page]);
  });

  test('a link that the user declines ends the call', async () => {
    const caller = eliciting({ url: {} }, 'stateless', 'decline');
    const { upstream, call } = await bridged({ 'tools/call': failing(mustVisit) }, caller);
    expect(textOf(await call('tool'))).toContain('declined');
    expect(upstream.received('tools/call')).toHaveLength(1);
  });

  test('-32042 is a tool error with the link for a stateless caller that takes only forms', async () => {
    const { call } = await bridged({ 'tools/call': failing(mustVisit) }, eliciting({}, 'stateless'));
    const result = await call('tool');
    expect([result.isError, textOf(result)]).toEqual([true, expect.stringContaining(`${page.message}: ${page.url}`)]);
  });

  test.each([
    [-32042, 'streamable', -32042],
    [-32002, 'streamable', -32002],
    [-32002, 'stateless', -32602],
    [-32001, 'stateless', -32001],
  ])('%i reaches a caller on %s as %i', async (code, transport, expected) => {
    const fail = failing({ ...mustVisit, code });
    const { client, call } = await bridged({ 'tools/call': fail, 'prompts/get': fail }, { transport });
    await expect(call('tool')).rejects.toMatchObject({ code: expected, data: mustVisit.data });
    await expect(client.getPrompt({ name: 'prompt' })).rejects.toMatchObject({ code: expected });
  });
});

describe.each([
  [{}, 'elicitation/create', { mode: 'url', url: 'https://example.com', message: 'Go' }, { elicitation: { url: {} } }],
  [{ url: {} }, 'elicitation/create', { message: 'Who?', requestedSchema: {} }, { elicitation: { form: {} } }],
  [{}, 'sampling/createMessage', { messages: [], tools: [{ name: 'a' }] }, { sampling: { tools: {} } }],
])('a caller with elicitation %j is not sent %s %j', (elicitation, method, params, requiredCapabilities) => {
  const asking = {
    ...STATELESS,
    'tools/call': () => ({ resultType: 'input_required', inputRequests: { q: { method, params } } }),
  };

  test('by an older upstream, which is told why', async () => {
    const caller = eliciting(elicitation, 'streamable');
    const { upstream, text } = await bridged(
      {
        async 'tools/call'({ id }, response) {
          const send = events(response);
          send({ id: 'q', method, params });
          await eventually(() => answer() !== undefined);
          send({ id, result: OK });
        },
      },
      caller,
    );
    const answer = () => upstream.requests.map(({ body }) => JSON.parse(body || '{}')).find(({ id }) => id === 'q');
    expect([await text('tool'), answer().error?.code, caller.asked]).toEqual(['ok', -32602, []]);
  });

  test('by a stateless upstream', async () => {
    const [older, stateless] = [eliciting(elicitation, 'streamable'), eliciting(elicitation, 'stateless')];
    expect(textOf(await (await bridged(asking, older)).call('tool'))).toContain('did not declare');
    const refused = (await bridged(asking, stateless)).call('tool');
    await expect(refused).rejects.toMatchObject({ code: -32021, data: { requiredCapabilities } });
    expect([older.asked, stateless.asked]).toEqual([[], []]);
  });
});

describe.each(REVISIONS)('an upstream that speaks only %s', (only) => {
  const message = 'Unsupported protocol version';
  const greeting = { protocolVersion: only, capabilities };
  const strict = (status: number, data?: object) => ({
    initialize: ({ id, params }, response) =>
      params.protocolVersion === only ? greeting : rpcError(response, status, id, { code: -32602, message, data }),
  });
  const ways: [string, Script][] = TRAITS[only].stateless
    ? [
        [
          'lists it',
          { ...STATELESS, 'server/discover': () => ({ supportedVersions: ['2099-01-01', only], capabilities }) },
        ],
      ]
    : [
        ['answers with it', { initialize: () => greeting }],
        ['names it in an error', strict(200, { supported: [only] })],
        ['refuses any other', strict(400)],
      ];

  test.each(ways)('and %s serves both eras', async (_way, script) => {
    for (const transport of ['streamable', 'stateless']) {
      const { upstream, text } = await bridged(script, { transport });
      expect(await text('tool')).toBe('ok');
      expect(upstream.received('tools/call').map(({ headers }) => headers['mcp-protocol-version'])).toEqual([only]);
    }
  });
});
