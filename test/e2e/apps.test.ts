import { APP_HOST, startApp, UI } from '../fixtures/mcp/app';
import { textOf } from '../support/clients';
import { startTarget, type Target } from '../support/target';

let target: Target;
beforeAll(async () => {
  target = await startTarget();
});
afterAll(() => target.close());

async function appToolkit(name: string, { prefix, discovery, resources }: Record<string, unknown> = {}) {
  const upstream = target.own(await startApp(name, resources));
  const { url } = upstream;
  const manifest = { discovery, sources: [{ type: 'mcp', url, prefix }] };
  const reads = () => upstream.received('resources/read').map(({ params }) => params.uri);
  return { ...(await target.toolkit(manifest, { allowed_targets: [new URL(url).origin] })), reads };
}

async function connectTo(kits: { id: string }[], options: object = {}) {
  const ids = kits.map(({ id }) => id);
  return target.connect(ids.join('+'), { key: (await target.key(ids)).api_key, ...options });
}

const isFor = (user: string) => (tool) => tool._meta?.ui?.visibility?.includes(user) ?? true;
const read = async ({ client }, uri: string) => (await client.readResource({ uri })).contents[0].text;

test.each([
  ['nothing', {}, false],
  ['a prefix', { prefix: 'p_' }, false],
  ['search', { discovery: 'search' }, false],
  ['a+b', {}, true],
])('behind %s, a view loads and calls its tools by its own names', async (_what, settings, isJoined) => {
  const kits = [...(isJoined ? [await appToolkit('other')] : []), await appToolkit('map', settings)];
  for (const transport of ['streamable', 'stateless']) {
    const host = await connectTo(kits, { transport, capabilities: APP_HOST });
    expect(host.client.getServerCapabilities().extensions).toHaveProperty([UI]);
    const { tools } = await host.client.listTools();
    expect(new Set(tools.map(({ name }) => name)).size).toBe(tools.length);

    const forModel = tools.filter(isFor('model'));
    expect(forModel.filter(({ name }) => name.includes('refresh'))).toEqual([]);
    const showing = forModel.filter(({ name }) => name.endsWith('show_map'));
    expect(showing).toHaveLength(1);
    expect(await read(host, showing[0]._meta.ui.resourceUri)).toBe('map serves ui://map/view.html');

    for (const name of ['show_map', 'refresh_map']) {
      expect(tools.filter(isFor('app')).map((tool) => tool.name)).toContain(name);
      expect(await host.text(name)).toBe(`ran ${name}`);
    }
  }
  if (isJoined) expect(kits[0].reads()).toEqual([]);
});

test('a client without apps gets the plain tools, and its calls by any name still run', async () => {
  const { client, text } = await (await appToolkit('map', { prefix: 'p_' })).connect();
  const { tools } = await client.listTools();
  expect(tools.map(({ name, _meta }) => [name, _meta])).toEqual([
    ['p_show_map', undefined],
    ['p_link', undefined],
  ]);
  expect([await text('p_refresh_map'), await text('refresh_map')]).toEqual(['ran refresh_map', 'ran refresh_map']);
});

test("the model can neither find nor run an app's own tool", async () => {
  const { call } = await (await appToolkit('map', { discovery: 'search', prefix: 'p_' })).connect({
    capabilities: APP_HOST,
  });
  const found = await call('search_tools', { query: 'refresh the dashboard' });
  expect(found.structuredContent.tools.map(({ name }) => name)).toEqual(['p_show_map']);
  for (const name of ['p_refresh_map', 'refresh_map'])
    expect(textOf(await call('call_tool', { name }))).toMatch(/not found/);
});

test('a name that two apps have runs neither, and says why', async () => {
  const host = await connectTo([await appToolkit('one'), await appToolkit('two')], { capabilities: APP_HOST });
  expect(await host.toolNames()).not.toContain('link');
  await expect(host.call('link')).rejects.toThrow(/could mean '.*__link' or '.*__link'/);
});

test('a toolkit without apps declares no extension', async () => {
  const { client } = await (await target.toolkit()).connect({ capabilities: APP_HOST });
  expect(client.getServerCapabilities().extensions).toBeUndefined();
});

describe('a URI that is in no list', () => {
  const listing = (name: string) => ({ resources: [{ uri: `${name}://listed`, name }] });

  test.each(['streamable', 'stateless'])('is read on %s from the toolkit that linked to it', async (transport) => {
    const kits = [await appToolkit('one', listing('two')), await appToolkit('two')];
    const caller = await connectTo(kits, { transport });
    const { content } = await caller.call(`${kits[1].id}__link`);
    await target.rehearsal?.kill('gateway');
    expect(await read(caller, content[0].uri)).toBe('two serves two://made');
    expect(kits[0].reads()).toEqual([]);
  });

  test('goes to no server unless this caller was given it', async () => {
    const kits = [await appToolkit('one', listing('one')), await appToolkit('two', listing('two'))];
    const [given, other] = [await connectTo(kits), await connectTo(kits)];
    await given.call(`${kits[1].id}__link`);
    await expect(read(given, 'two://guessed')).rejects.toMatchObject({ code: -32002 });
    await expect(read(other, 'two://made')).rejects.toMatchObject({ code: -32002 });
    expect(kits.flatMap((kit) => kit.reads())).toEqual([]);
  });
});
