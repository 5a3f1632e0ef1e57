import { REVISIONS } from '../../lambda/mcp/revisions';
import { startScripted } from '../fixtures/mcp/scripted';
import { schemaChecker } from '../fixtures/published-schemas';
import { rpc, STATELESS, Wire } from '../fixtures/wire';
import { eventually } from '../support/eventually';
import { startGateway } from '../support/gateway';

const AUDIO = { type: 'audio', data: 'AAAA', mimeType: 'audio/wav' };
const LINK = { type: 'resource_link', uri: 'file:///a.txt', name: 'a' };
const EVERY_BLOCK = [{ type: 'image', data: 'AAAA', mimeType: 'image/png' }, AUDIO, LINK, { type: 'hologram' }];
const RESULTS = {
  blocks: { content: EVERY_BLOCK },
  object: { content: [], structuredContent: { a: 1 } },
  list: { content: [{ type: 'text', text: 'Found one' }], structuredContent: [1] },
};
const TOOLS = [
  {
    name: 'blocks',
    inputSchema: { type: 'object', properties: { any: true, never: false } },
    icons: [{ src: 'https://a.example/i.png' }],
  },
  { name: 'object', inputSchema: { type: 'object' }, outputSchema: { type: 'object' } },
  { name: 'list', inputSchema: { type: 'object' }, outputSchema: { type: 'array' } },
];

let gateway;
let upstream;
beforeAll(async () => {
  gateway = await startGateway();
  const capabilities = { tools: {}, prompts: {}, resources: {}, completions: {} };
  upstream = gateway.own(
    await startScripted({
      initialize: ({ params }) => ({ protocolVersion: params.protocolVersion, capabilities }),
      'tools/list': () => ({ tools: TOOLS }),
      'tools/call': ({ params }) => RESULTS[params.name],
      'prompts/list': () => ({ prompts: [{ name: 'p' }] }),
      'prompts/get': () => ({ messages: EVERY_BLOCK.map((content) => ({ role: 'user', content })) }),
      'resources/list': () => ({ resources: [{ uri: 'file:///a.txt', name: 'a' }] }),
      'resources/templates/list': () => ({ resourceTemplates: [{ uriTemplate: 'db://{id}', name: 'row' }] }),
      'resources/read': ({ params }) => ({ contents: [{ uri: params.uri, text: 'a' }] }),
      'completion/complete': () => ({ completion: { values: ['a'] } }),
    }),
  );
});
afterAll(() => gateway.close());

describe.each(REVISIONS)('a client of %s', (revision) => {
  const stateless = revision === STATELESS;
  let faults;
  let wire: Wire;
  let greeting;
  const ask = async (method: string, params?: object) =>
    (await (stateless ? wire.stateless(method, params) : wire.post(rpc(method, params)))).json;

  beforeAll(async () => {
    faults = schemaChecker(revision);
    const { id } = await gateway.toolkit();
    await gateway.admin.post(`/api/toolkits/${id}/import`, { type: 'mcp', url: upstream.url });
    wire = new Wire(gateway.url, id);
    greeting = stateless ? await ask('server/discover') : (await wire.initialize(revision)).json;
  });

  test('is greeted as its schema says, and that schema can refuse', () => {
    expect(faults(stateless ? 'DiscoverResult' : 'InitializeResult', greeting.result)).toEqual([]);
    expect(faults('CallToolResult', { resultType: 'complete', content: EVERY_BLOCK })).not.toEqual([]);
  });

  test.each([
    ['tools/list', {}, 'ListToolsResult'],
    ['tools/call', { name: 'blocks' }, 'CallToolResult'],
    ['tools/call', { name: 'object' }, 'CallToolResult'],
    ['tools/call', { name: 'list' }, 'CallToolResult'],
    ['prompts/list', {}, 'ListPromptsResult'],
    ['prompts/get', { name: 'p' }, 'GetPromptResult'],
    ['resources/list', {}, 'ListResourcesResult'],
    ['resources/templates/list', {}, 'ListResourceTemplatesResult'],
    ['resources/read', { uri: 'db://7' }, 'ReadResourceResult'],
    [
      'completion/complete',
      { ref: { type: 'ref/prompt', name: 'p' }, argument: { name: 'x', value: '' } },
      'CompleteResult',
    ],
  ])('can read the answer to %s %j', async (method, params, type) => {
    const response = await ask(method, params);
    expect([response.error, response.result.isError]).toEqual([undefined, undefined]);
    expect([...faults('JSONRPCMessage', response), ...faults(type, response.result)]).toEqual([]);
  });

  test('gets newer content in a form that keeps what it said', async () => {
    const { content } = (await ask('tools/call', { name: 'blocks' })).result;
    const embedded = { type: 'resource', resource: { uri: 'attachment:audio', mimeType: 'audio/wav', blob: 'AAAA' } };
    expect(content.slice(1)).toEqual([
      revision >= '2025-03-26' ? AUDIO : embedded,
      revision >= '2025-06-18' ? LINK : { type: 'text', text: 'a: file:///a.txt' },
      { type: 'text', text: '{"type":"hologram"}' },
    ]);
    const asText = (text: string) => [{ type: 'text', text }];
    expect((await ask('tools/call', { name: 'object' })).result.content).toEqual(
      revision >= '2025-06-18' ? [] : asText('{"a":1}'),
    );
    expect((await ask('tools/call', { name: 'list' })).result.content).toEqual([
      ...asText('Found one'),
      ...(stateless ? [] : asText('[1]')),
    ]);
  });

  test('is told of an unknown resource with its revision’s code', async () => {
    const response = await ask('resources/read', { uri: 'file:///etc/passwd' });
    expect([response.error.code, faults('JSONRPCMessage', response)]).toEqual([stateless ? -32602 : -32002, []]);
  });

  test('can read the notifications', async () => {
    const all = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };
    const stream = gateway.own(await (stateless ? wire.listen(all) : wire.get()));
    await gateway.admin.put(`/api/toolkits/${wire.toolkit}/manifest`, { id: wire.toolkit, name: 'emptied' });
    await eventually(() =>
      expect(stream.methods().filter((method) => method.endsWith('list_changed'))).toHaveLength(3),
    );
    expect(stream.messages.flatMap((message) => faults('ServerNotification', message))).toEqual([]);
  });
});
