/** What a small job costs in a large toolkit, in items and bytes. Every request is made by a cold process. */

import { shortenedName } from '../../lambda/core/shown-name';
import { readPointer, swapPointer } from '../../lambda/registry/dynamo/pointer';
import { createRegistry } from '../../lambda/registry/dynamo/registry';
import { type AdminApp, startAdmin } from '../admin/admin-app';
import { startPlatform, type TestPlatform } from '../support/platform';
import { uniqueId } from '../support/site';
import type { Traffic } from '../support/traffic';
import { create, namesIn, record, revising, switching, write } from './contract/changes';

let platform: TestPlatform;
beforeAll(async () => {
  platform = await startPlatform();
});
afterAll(() => platform.close());

function requestsTo({ requests }: Traffic, operation: string) {
  const table = platform.store.names.tools;
  return requests
    .filter((each) => each.operation === operation)
    .flatMap(({ input }) => input.RequestItems[table] ?? []);
}

async function written(act: (admin: AdminApp['admin']) => Promise<unknown>) {
  const { admin, traffic, close } = await startAdmin(platform);
  await act(admin).finally(close);
  const items = requestsTo(traffic, 'BatchWriteItem');
  return { items: items.length, bytes: JSON.stringify(items).length };
}

test('a tool inserted at the top of 1,000 writes five items, and its rollback no more', async () => {
  const id = uniqueId();
  const names = Array.from({ length: 1_000 }, (_, at) => `tool_${at}`);
  const apply = (names: string[]) =>
    written((admin) =>
      admin.put(`/api/toolkits/${id}/manifest`, {
        tools: names.map((name) => ({ name, endpoint_url: 'weather_query' })),
      }),
    );
  const listed = async () => namesIn(await createRegistry(platform.another()).get(id));
  await apply(names);
  expect((await apply(['first', ...names])).items).toBe(5);
  expect(await listed()).toEqual(['first', ...names]);
  for (const expected of [names, ['first', ...names]]) {
    expect((await written((admin) => admin.post(`/api/toolkits/${id}/rollback`))).items).toBeLessThanOrEqual(5);
    expect(await listed()).toEqual(expected);
  }
}, 60_000);

test('an inline document is written once, whatever else changes in the sources', async () => {
  const at = `/api/toolkits/${uniqueId()}`;
  const document = JSON.stringify({
    openapi: '3.1.0',
    info: { title: 'Pets', version: '1', 'x-notes': 'x'.repeat(600_000) },
    servers: [{ url: 'https://pets.example.com' }],
    paths: { '/pets': { get: { operationId: 'pets', responses: {} } } },
  });
  const source = (prefix: string) => ({ type: 'openapi', name: prefix, document, prefix });
  const apply = (...sources: object[]) => written((admin) => admin.put(`${at}/manifest`, { sources }));
  expect((await apply(source('a'))).bytes).toBeGreaterThan(600_000);

  const later = [await apply(source('b')), await apply(source('b'), source('c'))];
  platform.clock.advance(60_000);
  await written((admin) => admin.post(`${at.replace('toolkits', 'revisions')}/prune`, { keep: 2 }));
  later.push(await written((admin) => admin.post(`${at}/rollback`)));
  expect(later.filter(({ bytes }) => bytes > 10_000)).toEqual([]);

  await written(async (admin) => {
    const exported = await admin.get(`${at}/manifest`);
    expect(exported).toMatchObject({ sources: [source('b')] });
    expect(await admin.put(`${at}/manifest`, exported)).toMatchObject({ has_changes: false });
  });
});

describe('a shortened name', () => {
  const long = (at: number) => `${'long_'.repeat(15)}${at}`;
  const tools = (count: number) =>
    Array.from({ length: count }, (_, at) => record(long(at), { description: 'marker' }));

  async function locating(id: string) {
    const own = platform.another();
    const toolkit = await createRegistry(own).get(id);
    return async (name: string) => {
      own.traffic.requests.length = 0;
      const found = await toolkit.unshortened(shortenedName(id, name));
      const reads = requestsTo(own.traffic, 'BatchGetItem').flatMap(({ Keys }) => Keys);
      return { found: found === name, reads };
    };
  }

  test('is found in three items when cold and none when warm, and follows its tool', async () => {
    const [id, registry] = [uniqueId(), createRegistry(platform)];
    await create(registry, id, tools(500));
    const locate = await locating(id);
    expect(await locate(long(7))).toMatchObject({ found: true, reads: { length: 3 } });
    expect(await locate(long(7))).toEqual({ found: true, reads: [] });
    expect((await locate(long(999))).reads.length).toBeLessThanOrEqual(2);

    await write(registry, id, revising([long(1), record(long(999)), record(long(3))]));
    await write(registry, id, switching('disabled', long(2)));
    const next = await locating(id);
    const found = await Promise.all([1, 2, 3, 999].map(async (at) => (await next(long(at))).found));
    expect(found).toEqual([false, false, true, true]);
  });

  test('is found from the names alone in a revision with no index, which the next one has', async () => {
    const [id, registry] = [uniqueId(), createRegistry(platform)];
    await create(registry, id, tools(50));
    const pointer = await readPointer(platform.store, id);
    const { live } = pointer.state;
    const state = { ...pointer.state, live: { ...live, head: { ...live.head, shortened: undefined } } };
    await swapPointer(platform.store, id, pointer, state);

    const locate = await locating(id);
    const { found, reads } = await locate(long(7));
    const items = await Promise.all(reads.map(({ pk, sk }) => platform.store.get('tools', { pk: pk.S, sk: sk.S })));
    expect([found, JSON.stringify(items).includes('marker')]).toEqual([true, false]);
    expect(await locate(long(8))).toEqual({ found: true, reads: [] });

    await write(registry, id, revising([record('short')]));
    expect(await (await locating(id))(long(9))).toMatchObject({ found: true, reads: { length: 3 } });
  });
});
