import { collectExpired } from '../../lambda/registry/dynamo/collect';
import { createRegistry } from '../../lambda/registry/dynamo/registry';
import type { StoredToolkit, ToolkitRegistry } from '../../lambda/registry/registry';
import { createSecretStore } from '../../lambda/secrets/secret-store';
import { startPlatform, type TestPlatform } from '../support/platform';
import { uniqueId } from '../support/site';
import { create, namesIn, record } from './contract/changes';

let platform: TestPlatform;
let registry: ToolkitRegistry;
beforeAll(async () => {
  platform = await startPlatform();
  registry = createRegistry(platform);
});
afterAll(() => platform.close());

async function filled(id = uniqueId()) {
  const sources = [{ type: 'openapi', name: 'api', document: 'x'.repeat(400_000) }];
  const toolkit = await create(registry, id, [record('a'), record('b')], { sources });
  await createSecretStore(platform).put(toolkit, 'token', 'value');
  return toolkit;
}

/** Deletes the toolkit, and gives the tombstone that this made. */
async function remove(id: string) {
  const before = (await platform.store.partition('toolkits', id)).map(({ sk }) => sk);
  await registry.delete(await registry.get(id));
  return (await platform.store.partition('toolkits', id)).find(({ sk }) => !before.includes(sk));
}

async function itemsOf({ incarnation }: StoredToolkit) {
  let count = 0;
  for await (const { pk } of platform.store.scan('tools')) count += Number(pk.includes(incarnation));
  return count;
}

const namesNow = async (id: string) => namesIn(await createRegistry(platform.another()).get(id));

test("a tombstone's expiry removes every item of that incarnation, and none of the next", async () => {
  const old = await filled();
  const tombstone = await remove(old.id);
  const next = await filled(old.id);
  const count = await itemsOf(next);
  expect(await itemsOf(old)).toBe(count);

  await collectExpired(platform, tombstone);
  await collectExpired(platform, tombstone);
  expect([await itemsOf(old), await itemsOf(next), await namesNow(old.id)]).toEqual([0, count, ['a', 'b']]);
});

test('what was collected cannot be restored, and its id stays deleted', async () => {
  const { id } = await filled();
  await collectExpired(platform, await remove(id));
  expect([await registry.restore(id), (await registry.slot(id)).deleted]).toEqual([undefined, true]);
});

test('the tombstone of a deletion that was undone removes nothing, even if the toolkit is deleted again', async () => {
  const toolkit = await filled();
  const count = await itemsOf(toolkit);
  const first = await remove(toolkit.id);
  await registry.restore(toolkit.id);
  await collectExpired(platform, first);
  expect(await namesNow(toolkit.id)).toEqual(['a', 'b']);

  const second = await remove(toolkit.id);
  await collectExpired(platform, first);
  expect(await itemsOf(toolkit)).toBe(count);
  await collectExpired(platform, second);
  expect(await itemsOf(toolkit)).toBe(0);
});
