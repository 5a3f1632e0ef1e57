import { randomBytes } from 'node:crypto';
import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { usageBy } from '../../lambda/admin/views/usage';
import { HOUR_MS } from '../../lambda/audit/calls/layout';
import { toNoteItem } from '../../lambda/audit/calls/notes';
import { countCallRecords } from '../../lambda/handlers/call-records';
import { ENTRIES_A_SUMMING, sumJournal } from '../../lambda/usage/count';
import { OTHERS } from '../../lambda/usage/fit';
import { DAY_MS } from '../../lambda/usage/periods';
import { readUsage } from '../../lambda/usage/read';
import { figuresOf, Groups, MOST_GROUPS } from '../../lambda/usage/report';
import { startPlatform, type TestPlatform } from '../support/platform';
import { SEEDED } from '../support/properties';
import { callItem, streamRecord } from './stream';

const START = Date.parse('2031-03-01T00:00:00Z');
let platform: TestPlatform;

beforeEach(async () => {
  platform = await startPlatform();
  platform.clock.freeze(START + HOUR_MS);
});
afterEach(() => platform.close());

const deliver = (Records, { store } = platform) => countCallRecords(store, { Records });
const quick = (at: number, fields = {}) => streamRecord(at, callItem(at, fields));
const incompressible = () => randomBytes(1_000).toString('base64');

async function usage(by: string[] = [], scope = {}) {
  const groups = await usageBy(platform, scope, by);
  const items = groups.map(({ names, tally }) => ({ ...names, ...figuresOf(tally) }));
  return items.sort((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));
}

/** The stream records of one call, by the way in which it was recorded. */
function recordsOf(way: string, at: number, fields = {}) {
  const finished = callItem(at, fields);
  const due = at + 30_000;
  const begun = { ...finished, error: false, ms: 250, due };
  const note = (item = begun) => streamRecord(at, toNoteItem(finished.pk.split('#')[0], 0, [item]));
  return {
    once: () => [streamRecord(at, finished)],
    'once, in a note': () => [note(finished)],
    twice: () => [streamRecord(at, begun), streamRecord(at + 2_000, finished, begun)],
    noted: () => [note(), streamRecord(at + 2_000, { ...finished, noted: due })],
    killed: () => [streamRecord(at, begun)],
    'noted and killed': () => [note()],
  }[way]();
}

test('counts are exact however records are repeated, split, raced and interrupted', async () => {
  const call = fc.record({
    way: fc.constantFrom('once', 'once, in a note', 'twice', 'noted', 'killed', 'noted and killed'),
    tool: fc.constantFrom('track', 'refund'),
    caller: fc.constantFrom('key:a', 'key:b', 'key:c'),
    error: fc.boolean(),
    offset: fc.nat(3 * HOUR_MS),
  });
  const calls = fc.sample(call, { ...SEEDED, numRuns: 120 }).sort((a, b) => a.offset - b.offset);
  const dice = fc.sample(fc.noBias(fc.nat(999)), { ...SEEDED, numRuns: 2_000 });
  let rolls = 0;
  const roll = (sides: number) => dice[rolls++ % dice.length] % sides;
  const shards = [[], [], []];
  for (const { way, offset, ...fields } of calls) {
    // A note and its call's record are on different shards.
    for (const record of recordsOf(way, START + offset, fields)) shards[roll(3)].push(record);
  }

  let faults = 0;
  const consume = async (records) => {
    const process = platform.another();
    process.traffic.intercept = async (_request, send) => {
      const fate = roll(30);
      if (fate === 1) await send();
      if (fate > 1) return send();
      faults++;
      throw new Error('Killed');
    };
    const bisecting = (batch) =>
      deliver(batch, process).catch(async () => {
        await bisecting(batch.slice(0, Math.ceil(batch.length / 2)));
        await bisecting(batch.slice(Math.ceil(batch.length / 2)));
      });
    for (let done = 0; done < records.length; ) {
      const end = done + 1 + roll(12);
      await bisecting(records.slice(Math.max(done - roll(5), 0), end));
      if (roll(6) === 0) await sumJournal(process.store).catch(() => {});
      done = end;
    }
  };
  await Promise.all(shards.map(consume));
  expect(faults).toBeGreaterThan(5);

  platform.clock.advance(DAY_MS / 2);
  const expected = ['refund', 'track'].flatMap((tool) =>
    ['key:a', 'key:b', 'key:c'].map((caller) => {
      const own = calls.filter((each) => each.tool === tool && each.caller === caller);
      const killed = ({ way }) => way.endsWith('killed');
      const errors = own.filter((each) => each.error || killed(each)).length;
      return { tool, caller, calls: own.length, errors, unfinished: own.filter(killed).length };
    }),
  );
  const counted = await usage(['tool', 'caller']);
  expect(counted).toMatchObject(expected);
  expect(await usage(['tool', 'caller'], { until: START + 5 * HOUR_MS })).toEqual(counted);

  // A new stack's mapping reads the whole stream again.
  await deliver(shards.flat());
  await sumJournal(platform.store);
  expect(await usage(['tool', 'caller'])).toEqual(counted);
});

test('calls that ended in one note count as they would alone, and share the price of its write', async () => {
  const calls = (toolkit: string) =>
    [{ ms: 7, sent: 30 }, { ms: 90, error: true }, { cached: true }, { rule: 'deny' }].map((fields) =>
      callItem(START, { ...fields, toolkit }),
    );
  await deliver([
    ...calls('alone').map((item) => streamRecord(START, item)),
    streamRecord(START, toNoteItem('any', 0, calls('noted'))),
  ]);
  const groups = await usageBy(platform, {}, ['toolkit']);
  const [alone, noted] = ['alone', 'noted'].map(
    (id) => groups.find(({ names }) => Object.values(names)[0] === id).tally,
  );
  expect(alone).toMatchObject({ calls: 3, errors: 1, cached: 1, refused: 1 });
  expect(noted).toEqual({ ...alone, nanodollars: alone.nanodollars - 4 * 625 + 4 * 156 });
});

test.each(['twice', 'noted'])('a call recorded %s counts while it runs, and fails only while overdue', async (way) => {
  const [begun, finished] = recordsOf(way, platform.clock.now(), { ms: 2_000 });
  await deliver([begun]);
  expect(await usage()).toMatchObject([{ calls: 1, errors: 0, unfinished: 0, mean_ms: null }]);
  await sumJournal(platform.store);
  platform.clock.advance(60_000);
  expect(await usage()).toMatchObject([{ calls: 1, errors: 1, unfinished: 1 }]);
  await deliver([finished]);
  expect(await usage()).toMatchObject([{ calls: 1, errors: 0, unfinished: 0, mean_ms: 2_000 }]);
});

test.each(['twice', 'noted'])('a call recorded %s counts once if only its end is seen', async (way) => {
  await deliver([recordsOf(way, START)[1]]);
  expect(await usage()).toMatchObject([{ calls: 1, errors: 0 }]);
});

test('refusals, held calls and unknown names are told apart, and other items are ignored', async () => {
  await deliver([
    quick(START, { error: true, rule: 'support#deny[0]' }),
    quick(START, { error: true, held: 'needs_approval' }),
    quick(START, { cached: true }),
    quick(START, { error: true, tool: undefined }),
    quick(START, { error: true, tool: 'my password', unknown: true }),
    streamRecord(START, { pk: 'changes', sk: '1', toolkit: 'orders', operator: 'local' }),
    { eventName: 'REMOVE', dynamodb: { OldImage: quick(START).dynamodb.NewImage } },
  ]);
  expect(await usage(['tool'])).toMatchObject([
    { tool: 'track', calls: 2, errors: 0, held: 1, cached: 1, refused: 1 },
    { tool: null, calls: 1, errors: 1, refused: 1 },
  ]);
});

test('latency, bytes and cost add up', async () => {
  await deliver(Array.from({ length: 1_000 }, (_, at) => quick(START, { ms: at + 1, mb: 512 })));
  await deliver([quick(START, { tool: 'web', ms: 5_000 })]);
  const [classic, web] = await usage(['tool']);
  expect(classic).toMatchObject({ mean_ms: 501, max_ms: 1_000, request_bytes: 20_000, response_bytes: 300_000 });
  expect(classic.p50_ms).toBe(511);
  expect(classic.p95_ms).toBe(1_000);
  // For a million: the request, half a GB for 520.5 ms, a write unit, 0.4 read units and 320 bytes of log.
  expect(classic.cost_usd * 1_000).toBeCloseTo(0.2 + 3.47 + 0.625 + 0.05 + 0.149, 2);
  expect(web.cost_usd * 1e6).toBeCloseTo(0.3 + 0.111 + 0.625 + 0.05 + 0.149, 2);
});

test('a month is read from its sums, to the hour, and the journal keeps only what can be repeated', async () => {
  for (let batch = 0; batch < ENTRIES_A_SUMMING; batch++) {
    const at = START + batch * 12 * HOUR_MS;
    await deliver([...Array.from({ length: 30 }, () => quick(at)), quick(at, { incarnation: 'earlier' })]);
  }
  platform.clock.advance(32 * DAY_MS);
  const journal = await platform.store.partition('usage', 'journal');
  expect(journal.map(({ sk }) => Number(sk))).toEqual([62, 63, 64]);

  platform.traffic.requests.length = 0;
  const incarnation = 'a'.repeat(32);
  const march = await usage(['day'], { incarnation, since: START, until: START + 31 * DAY_MS - 1 });
  expect(march.map(({ calls }) => calls)).toEqual(Array(31).fill(60));
  expect(platform.traffic.requests).toHaveLength(2 + 31);
  expect(JSON.stringify(platform.traffic.requests)).not.toContain(platform.store.names.audit);

  const between = async (from: number, to: number) =>
    (await usage([], { since: START + from * HOUR_MS, until: START + to * HOUR_MS }))[0]?.calls;
  expect([await between(12.9, 48), await between(13, 47.9), await between(1, 11)]).toEqual([4 * 31, 2 * 31, undefined]);
});

test('more callers than an item holds keep exact counts, and the busiest their names', async () => {
  // Each of these falls in the same part of the sum.
  const callers: string[] = [];
  while (callers.length < 450) {
    const name = `token:${incompressible()}`;
    if (crc32(name) % 8 === 0) callers.push(name);
  }
  await deliver([...callers, callers[449]].map((caller) => quick(START, { caller })));
  expect((await platform.store.partition('usage', 'journal')).length).toBeGreaterThan(1);
  await sumJournal(platform.store);

  const items = await usage(['caller']);
  expect(await usage(['tool'])).toMatchObject([{ tool: 'track', calls: 451 }]);
  expect(items).toContainEqual(expect.objectContaining({ caller: callers[449], calls: 2 }));
  expect(items).toContainEqual(expect.objectContaining({ caller: OTHERS, calls: 451 - items.length }));
});

test('more tools than an item holds are still summed', async () => {
  await deliver(Array.from({ length: 450 }, () => quick(START, { tool: incompressible() })));
  await sumJournal(platform.store);
  const items = await usage(['tool']);
  expect(items).toContainEqual(expect.objectContaining({ tool: OTHERS, calls: 451 - items.length }));
});

test('more unfinished calls than an item holds are still summed, and a running one finds its end', async () => {
  const caller = 'key:a';
  const killed = Array.from({ length: 450 }, () => recordsOf('killed', START, { caller, tool: incompressible() }));
  const [begun, finished] = recordsOf('twice', START + 2 * HOUR_MS, { caller });
  await deliver([...killed.flat(), begun]);
  await sumJournal(platform.store);
  await deliver([finished]);
  platform.clock.advance(2 * HOUR_MS);
  expect(await usage()).toMatchObject([{ calls: 451, errors: 450, unfinished: 450 }]);
});

test("resources count together, since a URI may be its caller's own text", async () => {
  await deliver(['mail://ann', 'mail://bob'].map((tool) => quick(START, { method: 'resources/read', tool })));
  expect(await usage(['tool'])).toMatchObject([{ tool: null, method: 'resources/read', calls: 2 }]);
});

test("a question that isn't about callers reads no row for each of them", async () => {
  const [begun, finished] = recordsOf('twice', START, { caller: 'key:7' });
  await deliver([begun, ...Array.from({ length: 400 }, (_, at) => quick(START, { caller: `key:${at}` }))]);
  await sumJournal(platform.store);
  await deliver([finished]);
  let read = 0;
  await readUsage(platform, {}, (rows) => {
    read += rows.length;
  });
  expect(read).toBeLessThan(10);
  expect(await usage(['tool'])).toMatchObject([{ calls: 401, errors: 0 }]);
  expect(await usage(['caller'])).toHaveLength(400);
});

test('a question that is too large for time or memory is refused, with what to do', async () => {
  await deliver([quick(START)]);
  await expect(usage([], { deadline: platform.clock.now() - 1 })).rejects.toThrow(/in time. Ask for a shorter period/);
  const groups = new Groups();
  for (let count = 0; count < MOST_GROUPS; count++) groups.add({ caller: `${count}` }, {});
  expect(() => groups.add({ caller: 'another' }, {})).toThrow('over 250,000 items');
});
