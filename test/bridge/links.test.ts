import { api } from '../../lambda/admin-client/client';
import { importUpstream } from '../fixtures/mcp/callers';
import { startScripted } from '../fixtures/mcp/scripted';
import { startGateway, type TestGateway } from '../support/gateway';

let gateway: TestGateway;
beforeAll(async () => {
  gateway = await startGateway();
});
afterAll(() => gateway.close());

const link = (uri: string) => ({ type: 'resource_link', uri, name: 'link' });

/** Its tool links to the URIs that it is called with, and it serves any URI. */
async function linking(script = {}) {
  const upstream = await startScripted({
    initialize: () => ({ protocolVersion: '2025-11-25', capabilities: { tools: {}, prompts: {}, resources: {} } }),
    'tools/call': ({ params }) => ({ content: params.arguments.uris.map(link) }),
    'prompts/list': () => ({ prompts: [{ name: 'prompt' }] }),
    'prompts/get': () => ({
      messages: [{ role: 'user', content: { type: 'resource', resource: { uri: 'a://embedded', text: '' } } }],
    }),
    'resources/list': () => ({ resources: [{ uri: 'a://folder', name: 'folder' }] }),
    'resources/templates/list': () => ({ resourceTemplates: [{ uriTemplate: 'a://rows/{id}', name: 'row' }] }),
    'resources/read': ({ params: { uri } }) => ({ contents: [{ uri: uri.replace('folder', 'child'), text: uri }] }),
    ...script,
  });
  const kit = await importUpstream(gateway, gateway.own(upstream).url);
  const caller = await kit.connect();
  const read = async (uri: string) => (await caller.client.readResource({ uri })).contents[0].text;
  return { ...caller, kit, read };
}

const storedLinks = async () => {
  const keys = [];
  for await (const { pk } of gateway.parts.store.scan('sessions')) if (pk.startsWith('link#')) keys.push(pk);
  return keys.length;
};

test("a tool's links, a prompt's resources and a folder's parts can be read once they were given", async () => {
  const { client, call, read } = await linking();
  const many = Array.from({ length: 60 }, (_, at) => `a://made/${at}`);
  const uris = [many[0], many[59], 'a://embedded', 'a://child'];
  for (const uri of uris) await expect(read(uri)).rejects.toMatchObject({ code: -32002 });
  await call('tool', { uris: [...many, ...many] });
  await client.getPrompt({ name: 'prompt' });
  await read('a://folder');
  expect(await Promise.all(uris.map(read))).toEqual(uris);
});

test("nothing is stored for what is listed, or for an operator's call", async () => {
  const { call, kit } = await linking();
  const before = await storedLinks();
  await call('tool', { uris: ['a://folder', 'a://rows/1'] });
  const tried = await gateway.admin.post(api`/toolkits/${kit.id}/tools/tool/call`, { arguments: { uris: ['a://x'] } });
  expect(JSON.stringify(tried)).toContain('resource_link');
  expect(await storedLinks()).toBe(before);
  await call('tool', { uris: ['a://x'] });
  expect(await storedLinks()).toBe(before + 1);
});

test('a resource that only the other era lists is read from its server', async () => {
  const { client, read } = await linking({
    'server/discover': () => ({ supportedVersions: ['2026-07-28'], capabilities: { tools: {}, resources: {} } }),
    'resources/list': (_message, _response, { headers }) => ({
      resources: headers['mcp-method'] ? [{ uri: 'a://new', name: 'new' }] : [],
    }),
  });
  expect([(await client.listResources()).resources, await read('a://new')]).toEqual([[], 'a://new']);
});

test('a link lasts a week', async () => {
  const { call, kit } = await linking();
  await call('tool', { uris: ['a://x'] });
  const read = async () => (await kit.connect({ transport: 'stateless' })).client.readResource({ uri: 'a://x' });
  await gateway.clock.advance(6 * 24 * 3_600_000);
  expect((await read()).contents).toHaveLength(1);
  await gateway.clock.advance(2 * 24 * 3_600_000);
  await expect(read()).rejects.toThrow('not found');
});
