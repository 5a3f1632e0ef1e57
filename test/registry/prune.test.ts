import { shortenedName } from '../../lambda/core/shown-name';
import { createRegistry } from '../../lambda/registry/dynamo/registry';
import type { ToolkitRegistry } from '../../lambda/registry/registry';
import { createSecretStore } from '../../lambda/secrets/secret-store';
import { refusal, startAdmin } from '../admin/admin-app';
import { startPlatform, type TestPlatform } from '../support/platform';
import { uniqueId } from '../support/site';
import type { DynamoRequest } from '../support/traffic';
import { create, record, revising, switching, write } from './contract/changes';

const LONG = 'long_'.repeat(20);
const sourcesOf = (letter: string) => [{ type: 'openapi', name: 'api', document: letter.repeat(300_000) }];
const first = () => revising(['b', record('a'), record(LONG)], { sources: sourcesOf('x') });
const FIRST = { names: ['a', LONG], document: 'x' };
const SECOND = { names: ['b', LONG], document: 'y' };

let platform: TestPlatform;
/** It has written both revisions, and remembers that. */
let warm: ToolkitRegistry;
let id: string;

beforeAll(async () => {
  platform = await startPlatform();
});
afterAll(() => platform.close());
beforeEach(async () => {
  [id, warm] = [uniqueId(), createRegistry(platform.another())];
  await create(warm, id, [record('a'), record(LONG)], { sources: sourcesOf('x') });
  await write(warm, id, revising(['a', record('b')], { sources: sourcesOf('y') }));
});

async function prune(registry = createRegistry(platform.another()), options = {}) {
  const toolkit = await registry.get(id);
  // The writes' stamps are fixed, so put the clock past the moment in which others may still be reading.
  platform.clock.advance(Math.max(Date.parse(toolkit.updated.at) - platform.clock.now(), 0) + 5_000);
  return registry.prune(toolkit, { oldest: toolkit.revision, dryRun: false, deadline: Infinity, ...options });
}

/** Every revision that can be found, newest first, read whole by a process that remembers nothing. */
async function history() {
  const registry = createRegistry(platform.another());
  const toolkit = await registry.get(id);
  expect(await toolkit.unshortened(shortenedName(id, LONG))).toBe(LONG);
  return Promise.all(
    (await registry.revisions(toolkit, toolkit.revision, 100)).map(async (revision) => {
      await revision.section('settings');
      const names = (await revision.tools()).map(({ definition }) => definition.mcp.name).sort();
      return { names, document: (await revision.section('sources'))[0].document[0] };
    }),
  );
}

async function itemsOf(toolkitId: string) {
  const { incarnation } = await warm.get(toolkitId);
  const keys = [];
  for await (const { pk, sk } of platform.store.scan('tools'))
    if (pk.includes(incarnation) && sk !== 'epoch') keys.push(sk);
  return keys;
}

/** A process that waits for `act` before the first request that matches. */
function pausing(matches: (request: DynamoRequest) => boolean, act: () => Promise<unknown>) {
  const own = platform.another();
  let acted: Promise<unknown>;
  own.traffic.intercept = async (request, send) => {
    if (!matches(request)) return send();
    acted ??= act();
    await acted;
    return send();
  };
  return createRegistry(own);
}
const is = (operation: string) => (request: DynamoRequest) => request.operation === operation;

test('leaves as many items as a toolkit that never had the old revisions, and its secrets and switches', async () => {
  await write(warm, id, switching('disabled', 'gone'));
  const toolkit = await write(warm, id, switching('disabled', 'b'));
  await createSecretStore(platform).put(toolkit, 'token', 'value');
  const before = await itemsOf(id);
  const plan = await prune(undefined, { dryRun: true });
  expect(await itemsOf(id)).toEqual(before);

  expect(await prune()).toEqual({ ...plan, revisions: 1, complete: true });
  const left = await itemsOf(id);
  expect(left).toHaveLength(before.length - plan.items);
  expect(await history()).toEqual([SECOND]);
  expect(await (await createRegistry(platform.another()).get(id)).disabledTools()).toEqual(new Set(['gone', 'b']));

  const twin = await create(warm, uniqueId(), [record('b'), record(LONG)], { sources: sourcesOf('y') });
  await createSecretStore(platform).put(
    await write(warm, twin.id, switching('disabled', 'gone', 'b')),
    'token',
    'value',
  );
  expect(await itemsOf(twin.id)).toHaveLength(left.length);
});

test('a process that remembers writing what was freed writes it again, after each pruning', async () => {
  for (let round = 0; round < 2; round++) {
    await prune();
    await write(warm, id, first());
    expect(await history()).toEqual([FIRST, SECOND]);
    await write(warm, id, revising(['a', record('b')], { sources: sourcesOf('y') }));
  }
});

test.each(['UpdateItem', 'PutItem', 'Query', 'BatchWriteItem'])(
  "a publish of old content before the pruning's first %s is whole",
  async (operation) => {
    await prune(pausing(is(operation), () => write(warm, id, first())));
    expect(await history()).toEqual([FIRST, SECOND]);
  },
);

test.each(['BatchWriteItem', 'PutItem'])("a pruning before a publish's first %s leaves it whole", async (operation) => {
  await write(pausing(is(operation), prune), id, first());
  expect(await history()).toEqual([FIRST, SECOND]);
});

test('what a publish has written in the new epoch stays, though nothing leads to it yet', async () => {
  const [written, swept] = [0, 1].map(() => {
    let resolve: () => void;
    return Object.assign(new Promise<void>((done) => (resolve = done)), { resolve });
  });
  let publish: Promise<unknown>;
  const writer = pausing(is('PutItem'), async () => {
    written.resolve();
    await swept;
  });
  await prune(
    pausing(is('Query'), () => {
      publish = write(writer, id, first());
      return written;
    }),
  );
  swept.resolve();
  await publish;
  expect(await history()).toEqual([FIRST, SECOND]);
});

test('a pruning that stalls deletes nothing that a later pruning and publish have kept', async () => {
  const meanwhile = async () => {
    await write(warm, id, first());
    await prune();
  };
  await prune(pausing(is('BatchWriteItem'), meanwhile));
  expect(await history()).toEqual([FIRST]);
});

test.each([0, 1, 3])(
  'cut off after %i deletions, it leaves whole revisions and the next one finishes',
  async (allowed) => {
    const [{ items }, { length }] = [await prune(undefined, { dryRun: true }), await itemsOf(id)];
    const own = platform.another();
    let deletions = 0;
    own.traffic.intercept = (request, send) =>
      is('BatchWriteItem')(request) && ++deletions > allowed ? Promise.reject(new Error('Killed')) : send();
    await expect(prune(createRegistry(own))).rejects.toMatchObject({ code: 'unavailable' });
    expect(await history()).toEqual(allowed ? [SECOND] : [SECOND, FIRST]);
    await prune();
    expect(await itemsOf(id)).toHaveLength(length - items);
  },
);

test('it stops at its deadline, and says so', async () => {
  expect(await prune(undefined, { deadline: 0 })).toEqual({ revisions: 0, items: 0, complete: false });
  expect(await history()).toEqual([SECOND, FIRST]);
});

test('a rollback whose revision is pruned under it is refused, and changes nothing', async () => {
  const { admin, traffic, close } = await startAdmin(platform);
  traffic.intercept = async (request, send) => {
    const answer = await send();
    if (is('Query')(request)) await prune();
    return answer;
  };
  expect(await refusal(admin.post(`/api/toolkits/${id}/rollback`)).finally(close)).toMatch(
    /^409 Revision 1 was pruned/,
  );
  expect(await history()).toEqual([SECOND]);
});
