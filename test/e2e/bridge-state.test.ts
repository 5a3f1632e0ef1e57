/** What outlasts one bridged request: upstream sessions, subscriptions, and imported lists. */
import { api } from '../../lambda/admin-client/client';
import { importUpstream } from '../fixtures/mcp/callers';
import { NOTE, startUpstream } from '../fixtures/mcp/upstream';
import { TRANSPORTS, textOf } from '../support/clients';
import { eventually } from '../support/eventually';
import { startTarget, type Target } from '../support/target';

let target: Target;
beforeAll(async () => {
  target = await startTarget();
});
afterAll(() => target.close());

async function imported(hosting) {
  const upstream = target.own(await startUpstream(hosting));
  return { upstream, kit: await importUpstream(target, upstream.url) };
}

test('each client session has an upstream session of its own, which outlives the process', async () => {
  const { kit } = await imported('sessions');
  const [first, second] = [await kit.connect(), await kit.connect()];
  expect([await first.text('count'), await first.text('count'), await second.text('count')]).toEqual(['1', '2', '1']);
  await target.rehearsal?.kill('gateway');
  expect([await first.text('count'), await second.text('count')]).toEqual(['3', '2']);
});

test('callers without a session share nothing, even with one key, and leave no session behind', async () => {
  const { upstream, kit } = await imported('sessions');
  const caller = await kit.connect({ transport: 'stateless' });
  expect([await caller.text('count'), await caller.text('count')]).toEqual(['1', '1']);
  const result = await target.admin.post(api`/toolkits/${kit.id}/tools/count/call`, { arguments: {} });
  expect(textOf(result)).toBe('1');
  await eventually(() => expect(upstream.sessions.size).toBe(0));
});

test('when the upstream has forgotten a session, another is opened and the call runs once', async () => {
  const { upstream, kit } = await imported('sessions');
  const caller = await kit.connect();
  await caller.text('count');
  upstream.sessions.clear();
  expect([await caller.text('count'), await caller.text('count')]).toEqual(['1', '2']);
});

describe.each(['http-sse', 'sessions', 'stateless'])('an upstream (%s) with a resource that changes', (hosting) => {
  test.each(TRANSPORTS)('a subscriber on %s hears of that resource and no other', async (transport) => {
    const { upstream, kit } = await imported(hosting);
    const caller = await kit.connect({ transport, listen: transport === 'streamable' });
    if (transport === 'stateless') await caller.client.listen({ resourceSubscriptions: [NOTE] });
    else await caller.client.subscribeResource({ uri: NOTE });

    const updates = () => caller.notifications.filter(({ method }) => method === 'notifications/resources/updated');
    await eventually(async () => {
      await upstream.touch('notes://day/monday');
      await upstream.touch(NOTE);
      return updates().length > 0;
    });
    expect(new Set(updates().map(({ params }) => params.uri))).toEqual(new Set([NOTE]));
    await caller.close();
  });
});

test("an upstream's new prompt reaches clients when the source is refreshed, and not before", async () => {
  const { upstream, kit } = await imported('sessions');
  const caller = await kit.connect({ listen: true });
  const names = async () => (await caller.client.listPrompts()).prompts.map(({ name }) => name);
  upstream.prompts.push({ name: 'fresh' });
  await target.admin.post(api`/toolkits/${kit.id}/sources/mcp/refresh`, {}, { query: { dry_run: true } });
  expect(await names()).toEqual(['hello', 'personal']);

  await target.admin.post(api`/toolkits/${kit.id}/sources/mcp/refresh`);
  await eventually(() => caller.changes('prompts') > 0);
  expect(await names()).toEqual(['hello', 'personal', 'fresh']);
});
