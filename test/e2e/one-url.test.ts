/** `/mcp` and `/sse` with no toolkit, and `?discovery=search`, through the official clients. */
import { setTimeout as delay } from 'node:timers/promises';
import { api } from '../../lambda/admin-client/client';
import { FRESH_MS } from '../../lambda/core/limits';
import { APP_HOST, startApp } from '../fixtures/mcp/app';
import { importUpstream } from '../fixtures/mcp/callers';
import { NOTE, startUpstream } from '../fixtures/mcp/upstream';
import { type Connection, TRANSPORTS, textOf } from '../support/clients';
import { eventually } from '../support/eventually';
import { httpTool, uniqueId } from '../support/site';
import { startTarget, type Target } from '../support/target';

let target: Target;
let url: string;
beforeAll(async () => {
  target = await startTarget();
  url = (await target.backend(({ url }) => `ran ${url}`)).url;
});
afterAll(() => target.close());

const READS = { annotations: { readOnlyHint: true } };

async function publish(id: string, fields: object = {}) {
  const tools = [
    httpTool('get_order', `${url}/${id}/get`, { description: 'Shows an order', ...READS }),
    httpTool('refund', `${url}/${id}/refund`, { description: 'Refunds an order' }),
  ];
  await target.admin.put(api`/policies/${id}`, { allowed_targets: [url] });
  await target.admin.put(api`/toolkits/${id}/manifest`, { id, name: id, tools, ...fields });
  return id;
}

async function holderOf(role: object) {
  const id = uniqueId('role');
  const put = (next: object) => target.admin.put(api`/roles/${id}`, next);
  await put(role);
  const { id: keyId, api_key: key } = await target.key(undefined, { roles: [id] });
  return { put, key, keyId };
}

/** Other files' public toolkits are everyone's, and in the rehearsal they share the gateway. */
async function ownNames({ toolNames }: Connection, group: string) {
  return (await toolNames()).filter((name) => name.startsWith(group)).map((name) => name.slice(group.length));
}

describe.each(TRANSPORTS)('over %s', (transport) => {
  test('toolkits join and leave an open session, and no name changes', async () => {
    const group = uniqueId();
    const [a, b] = [await publish(`${group}-a`, { instructions: 'Be kind.' }), `${group}-b`];
    const other = await publish(uniqueId());
    const { key, put } = await holderOf({ allow: [{ toolkit: `${group}-*` }] });
    const caller = await target.connect('', { transport, key, listen: true });
    const isTold = async (change: () => Promise<unknown>, names: string[]) => {
      const before = caller.changes();
      await change();
      await eventually(() => caller.changes() > before);
      expect(await ownNames(caller, group)).toEqual(names);
    };

    expect(caller.client.getInstructions()).toContain(`Tools that begin with ${a}__:\nBe kind.`);
    expect(await ownNames(caller, group)).toEqual(['-a__get_order', '-a__refund']);
    expect(await caller.text(`${a}__refund`)).toBe(`ran /${a}/refund`);
    for (const name of [`${other}__refund`, 'none__refund', 'refund']) {
      await expect(caller.call(name)).rejects.toThrow(new RegExp(`Tool '${name}' not found$`));
    }

    await isTold(() => publish(b), ['-a__get_order', '-a__refund', '-b__get_order', '-b__refund']);
    expect(await caller.text(`${b}__refund`)).toBe(`ran /${b}/refund`);
    await isTold(
      () => put({ allow: [{ toolkit: `${group}-*`, read_only: true }] }),
      ['-a__get_order', '-b__get_order'],
    );
    await isTold(() => target.admin.patch(api`/toolkits/${a}`, { status: 'disabled' }), ['-b__get_order']);
    await expect(caller.call(`${b}__refund`)).rejects.toThrow('not found');
    await caller.close();
  });

  test('?discovery=search finds and runs what the caller may use, on each form of URL', async () => {
    const [a, b] = [await publish(uniqueId('a')), await publish(uniqueId('b'), { discovery: 'search' })];
    const { key } = await holderOf({ allow: [{ toolkit: a }, { toolkit: b, read_only: true }] });
    // A search is a call, and another process may serve it from a list of toolkits that is this old.
    await delay(FRESH_MS);
    const prefixed = [`${a}__get_order`, `${a}__refund`, `${b}__get_order`];
    for (const [named, names, hidden] of [
      ['', prefixed, `${b}__refund`],
      [`${a}+${b}`, prefixed, `${b}__refund`],
      [b, ['get_order'], 'refund'],
    ] as const) {
      const caller = await target.connect(named, { transport, key, query: 'discovery=search' });
      expect(await caller.toolNames()).toEqual(['search_tools', 'call_tool']);
      const { tools } = (await caller.call('search_tools', { query: 'order', limit: 25 })).structuredContent;
      const own = tools.map(({ name }) => name).filter((name) => named || [a, b].includes(name.split('__')[0]));
      expect(own.sort()).toEqual(names);
      expect(await caller.text('call_tool', { name: names.at(-1) })).toBe(`ran /${b}/get`);

      const refusal = async (name: string) => textOf(await caller.call('call_tool', { name }));
      expect(await refusal(hidden)).toBe((await refusal(`${hidden}s`)).replace('refunds', 'refund'));
      expect(await refusal(hidden)).toContain('not found');
      await caller.close();
    }
  });
});

test("a change of role, or of a key's roles, is announced only to the callers and for the lists that it affects", async () => {
  const [id, marker] = [await publish(uniqueId()), await publish(uniqueId())];
  const [changed, unchanged] = [
    await holderOf({ allow: [{ toolkit: id, read_only: true }] }),
    await holderOf({ allow: [{ toolkit: id }] }),
  ];
  const told = await target.connect(id, { key: changed.key, listen: true });
  const bystander = await target.connect('', { key: unchanged.key, listen: true });

  await changed.put({ allow: [{ toolkit: id, tools: ['refund'] }] });
  await eventually(() => told.changes() > 0);
  expect([await told.toolNames(), told.changes('prompts')]).toEqual([['refund'], 0]);
  expect(bystander.changes()).toBe(0);

  await target.admin.patch(api`/keys/${unchanged.keyId}`, { toolkit_ids: [marker] });
  await eventually(() => bystander.changes() > 0);
  expect([await ownNames(bystander, marker), told.changes()]).toEqual([['__get_order', '__refund'], 1]);
  await Promise.all([told.close(), bystander.close()]);
});

test('prompts, completion, resources and subscriptions reach their toolkit, until a role takes them away', async () => {
  const upstream = target.own(await startUpstream('sessions', '2025-11-25'));
  const { id } = await importUpstream(target, upstream.url);
  const { key, put } = await holderOf({ allow: [{ toolkit: id }] });
  const caller = await target.connect('', { key, listen: true });
  const { client, notifications } = caller;
  const updates = () => notifications.filter(({ method }) => method === 'notifications/resources/updated').length;

  const name = `${id}__hello`;
  expect((await client.listPrompts()).prompts.map((prompt) => prompt.name)).toContain(name);
  expect((await client.getPrompt({ name, arguments: { name: 'Ada' } })).messages[0].content.text).toBe('Hello, Ada');
  const completed = await client.complete({
    ref: { type: 'ref/prompt', name },
    argument: { name: 'name', value: 'A' },
  });
  expect(completed.completion.values).toEqual(['hello:A']);
  expect((await client.readResource({ uri: NOTE })).contents[0].text).toBe(`Text of ${NOTE}`);
  await client.subscribeResource({ uri: NOTE });
  await eventually(async () => {
    await upstream.touch(NOTE);
    return updates() > 0;
  });

  await put({ allow: [{ toolkit: id, tools: ['echo'] }] });
  await eventually(() => caller.changes('resources') > 0);
  await expect(client.readResource({ uri: NOTE })).rejects.toThrow('not found');
  const [before, changes] = [updates(), caller.changes()];
  await upstream.touch(NOTE);
  // What follows on the same stream shows that no update is still on its way.
  await put({ allow: [{ toolkit: id, tools: ['count'] }] });
  await eventually(() => caller.changes() > changes);
  expect(updates()).toBe(before);
  await caller.close();
});

test.each(['', 'discovery=search'])(
  "at /mcp?%s, an app's view loads and calls its tools by its own names",
  async (query) => {
    const app = target.own(await startApp('map'));
    const { id, key } = await target.toolkit(
      { sources: [{ type: 'mcp', url: app.url }] },
      { allowed_targets: [new URL(app.url).origin] },
    );
    const host = await target.connect('', { key, query, capabilities: APP_HOST });
    const { tools } = await host.client.listTools();
    const { resourceUri: uri } = tools.find(({ name }) => name === `${id}__show_map`)._meta.ui;
    expect((await host.client.readResource({ uri })).contents[0].text).toBe('map serves ui://map/view.html');
    expect(tools.map(({ name }) => name)).toContain('refresh_map');
    expect(await host.text('refresh_map')).toBe('ran refresh_map');
  },
);
