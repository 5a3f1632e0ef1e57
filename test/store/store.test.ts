import { randomUUID } from 'node:crypto';
import { Store } from '../../lambda/store/store';
import { FORMAT_VERSION, isExpired, toTtl } from '../../lambda/store/tables';
import { type EmbeddedDynamo, startDynamo } from '../../local/dynamo/embedded';
import { clientConfig, createMissingTables, gatewayTables, tableNames } from '../../local/dynamo/tables';
import { ManualClock } from '../support/clock';
import { EXTERNAL_DYNAMODB } from '../support/platform';
import { type Meddler, processOnly, startProxy } from './proxy';

const names = tableNames(`store-${randomUUID()}`);
const clock = new ManualClock();
const closers: (() => unknown)[] = [];
let embedded: EmbeddedDynamo | undefined;
let endpoint: string;
let store: Store;
let pk: string;

beforeAll(async () => {
  embedded = EXTERNAL_DYNAMODB ? undefined : await startDynamo({ tables: [] });
  endpoint = embedded?.endpoint ?? String(EXTERNAL_DYNAMODB);
  await createMissingTables(clientConfig(endpoint), gatewayTables(names));
  store = new Store(names, clock, clientConfig(endpoint));
  clock.freeze();
});

beforeEach(() => {
  pk = randomUUID();
});

afterAll(async () => {
  for (const close of closers) await close();
  store.close();
  await embedded?.close();
});

async function behindProxy(meddle: Meddler = (_, input, forward) => forward(input)) {
  const proxy = await startProxy(endpoint, meddle);
  const proxied = new Store(names, clock, clientConfig(proxy.url));
  closers.push(() => proxied.close(), proxy.close);
  return { store: proxied, operations: proxy.operations };
}

function numbered(count: number, fields: object = {}) {
  return Array.from({ length: count }, (_, n) => ({ pk, sk: String(n).padStart(4, '0'), ...fields }));
}

const sortKeys = (items: ({ sk: string } | undefined)[]) => items.map((item) => item?.sk);

describe('single items', () => {
  test('what is put comes back, with the format version', async () => {
    const item = { pk, sk: 'a', text: 'é€😀', empty: '', list: [1, null], nested: { on: true } };
    await store.put('tools', { ...item, absent: undefined });
    expect(await store.get('tools', item)).toEqual({ ...item, format: FORMAT_VERSION });
    expect(await store.get('keys', item)).toBeUndefined();
  });

  test('a failed condition is an answer, and changes nothing', async () => {
    const key = { pk, sk: 'a' };
    const ifAbsent = { ConditionExpression: 'attribute_not_exists(pk)' };
    expect(await store.put('tools', { ...key, n: 1 }, ifAbsent)).toBe(true);
    expect(await store.put('tools', { ...key, n: 2 }, ifAbsent)).toBe(false);
    expect(await store.update('tools', key, { UpdateExpression: 'REMOVE n', ...ifAbsent })).toBeUndefined();
    expect(await store.delete('tools', key, ifAbsent)).toBe(false);
    expect(await store.get('tools', key)).toMatchObject({ n: 1 });

    const add = { UpdateExpression: 'ADD n :one', ExpressionAttributeValues: { ':one': 1 } };
    expect(await store.update('tools', key, add)).toMatchObject({ n: 2 });
    expect(await store.delete('tools', key)).toBe(true);
    expect(await store.get('tools', key)).toBeUndefined();
  });

  test('an expired item is still read, until TTL gets to it, and `isExpired` tells', async () => {
    const item = { pk, sk: 'a', ttl: toTtl(clock.now() + 5_000) };
    await store.put('sessions', item);
    expect(isExpired(item, clock.now())).toBe(false);

    await clock.advance(6_000);
    const found = [
      await store.get<typeof item>('sessions', item),
      ...(await store.partition<typeof item>('sessions', pk)),
    ];
    expect(found.map((each) => each && isExpired(each, clock.now()))).toEqual([true, true]);
  });
});

describe('the item limit counts UTF-8 bytes', () => {
  // Three bytes each: 140,000 of them are far below the limit in characters, and above it in bytes.
  const euros = (count: number) => '€'.repeat(count);
  const tooLarge = { code: 'unavailable', cause: { message: expect.stringMatching(/size.*exceeded/i) } };

  test('an item just below it is stored', async () => {
    await store.put('tools', { pk, sk: 'a', text: euros(133_000) });
    expect(await store.get('tools', { pk, sk: 'a' })).toMatchObject({ text: euros(133_000) });
  });

  test('one above it is refused, however it is written', async () => {
    const item = { pk, sk: 'a', text: euros(140_000) };
    await expect(store.put('tools', item)).rejects.toMatchObject(tooLarge);
    await expect(store.putMany('tools', [item])).rejects.toMatchObject(tooLarge);
    expect(await store.get('tools', item)).toBeUndefined();

    await store.put('tools', { ...item, text: euros(70_000) });
    const growth = { UpdateExpression: 'SET more = :more', ExpressionAttributeValues: { ':more': euros(70_000) } };
    await expect(store.update('tools', item, growth)).rejects.toMatchObject(tooLarge);
  });
});

describe('pages', () => {
  test('a partition of more than 1 MB is read to its end, in order', async () => {
    const items = numbered(9, { text: 'x'.repeat(300_000) });
    await store.putMany('tools', items.toReversed());
    const watched = await behindProxy();
    expect(sortKeys(await watched.store.partition('tools', pk))).toEqual(sortKeys(items));
    expect(watched.operations.length).toBeGreaterThan(1);
  });

  test('a query fetches a page only when the loop reaches it', async () => {
    await store.putMany('tools', numbered(30));
    const watched = await behindProxy();
    const query = { KeyConditionExpression: 'pk = :pk', ExpressionAttributeValues: { ':pk': pk }, Limit: 4 };
    for await (const { sk } of watched.store.query('tools', query)) if (sk === '0005') break;
    expect(watched.operations).toEqual(['Query', 'Query']);
  });

  test('pages that a filter has emptied are not the end', async () => {
    await store.putMany('audit', [...numbered(12), { pk, sk: 'last', wanted: pk }]);
    const filter = { FilterExpression: 'wanted = :pk', ExpressionAttributeValues: { ':pk': pk }, Limit: 3 };
    const found = [];
    for await (const item of store.query('audit', { KeyConditionExpression: 'pk = :pk', ...filter })) found.push(item);
    for await (const item of store.scan('audit', filter)) found.push(item);
    expect(sortKeys(found)).toEqual(['last', 'last']);
  });
});

describe('batches', () => {
  test('reads in one turn share a request, across tables and with repeats', async () => {
    await store.put('keys', { pk, sk: 'key' });
    await store.put('sessions', { pk, sk: 'session' });
    const watched = await behindProxy();
    const reads = [
      ['keys', 'key'],
      ['sessions', 'session'],
      ['keys', 'session'],
      ['keys', 'key'],
    ] as const;
    const found = await Promise.all(reads.map(([table, sk]) => watched.store.get(table, { pk, sk })));
    expect(sortKeys(found)).toEqual(['key', 'session', undefined, 'key']);
    expect(watched.operations).toEqual(['BatchGetItem']);
  });

  test('unprocessed items are sent again until every write, read and delete is done', async () => {
    const items = numbered(130);
    const { store: throttled } = await behindProxy(processOnly(11));
    await throttled.putMany('tools', items);
    expect(sortKeys(await store.partition('tools', pk))).toEqual(sortKeys(items));
    expect(sortKeys(await Promise.all(items.map((item) => throttled.get('tools', item))))).toEqual(sortKeys(items));
    await throttled.deleteMany('tools', items);
    expect(await store.partition('tools', pk)).toEqual([]);
  });

  test.each(['ProvisionedThroughputExceededException', 'ThrottlingException', 'RequestLimitExceeded'])(
    'a batch that is refused whole with %s is sent again too',
    async (name) => {
      let requests = 0;
      const refusal = { status: 400, body: { __type: `com.amazonaws.dynamodb.v20120810#${name}` } };
      const proxy = await startProxy(endpoint, async (_, input, forward) =>
        ++requests % 3 ? refusal : forward(input),
      );
      // With the SDK's own attempts used up.
      const throttled = new Store(names, clock, { ...clientConfig(proxy.url), maxAttempts: 1 });
      closers.push(() => throttled.close(), proxy.close);
      const items = numbered(2);
      await throttled.putMany('tools', items);
      expect(await throttled.get('tools', items[1])).toMatchObject(items[1]);
      expect(requests).toBe(6);
    },
  );

  test('a batch that makes no headway fails, and is never taken for done or for absent', async () => {
    const { store: stalled } = await behindProxy(processOnly(0));
    const outcomes = await Promise.allSettled([
      stalled.putMany('tools', numbered(2)),
      stalled.get('tools', { pk, sk: 'a' }),
    ]);
    expect(outcomes).toMatchObject(Array(2).fill({ status: 'rejected', reason: { code: 'unavailable' } }));
  });
});

describe('recent reads', () => {
  test("are reused until they are too old, or until this process's own write", async () => {
    const key = { pk, sk: 'a' };
    const { store: other } = await behindProxy();
    await store.put('keys', { ...key, n: 1 });
    expect(await store.get('keys', key, 750)).toMatchObject({ n: 1 });

    await other.put('keys', { ...key, n: 2 });
    await clock.advance(749);
    expect(await store.get('keys', key, 750)).toMatchObject({ n: 1 });
    await clock.advance(1);
    expect(await store.get('keys', key, 750)).toMatchObject({ n: 2 });

    await store.put('keys', { ...key, n: 3 });
    expect(await store.get('keys', key, 750)).toMatchObject({ n: 3 });
  });

  test('do not include a failure', async () => {
    let down = true;
    const { store: flaky } = await behindProxy(async (_, input, forward) => (down ? undefined : forward(input)));
    await store.put('keys', { pk, sk: 'a' });
    await expect(flaky.get('keys', { pk, sk: 'a' }, 750)).rejects.toMatchObject({ code: 'unavailable', status: 503 });
    down = false;
    expect(await flaky.get('keys', { pk, sk: 'a' }, 750)).toBeDefined();
  });
});

test('an item that is asked for on both sides of a full batch leaving is read once', async () => {
  const items = numbered(101);
  await store.putMany('sessions', items);
  const reads = [];
  const read = (n: number) => reads.push(store.get('sessions', items[n]));
  await new Promise<void>((resolve) => {
    // The loader sends a batch from a tick of its own, which this one is ahead of.
    process.nextTick(() => {
      read(100);
      queueMicrotask(() => resolve(void read(100)));
    });
    for (let n = 0; n < 100; n++) read(n);
  });
  expect(sortKeys(await Promise.all(reads))).toEqual([...sortKeys(items), '0100']);
});
