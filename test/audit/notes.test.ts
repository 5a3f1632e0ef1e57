import fc from 'fast-check';
import { type CallItem, HOUR_MS, hourOf } from '../../lambda/audit/calls/layout';
import { findCall, findCalls } from '../../lambda/audit/calls/search';
import { createAudit } from '../../lambda/audit/create-audit';
import { classicFunction } from '../../lambda/core/host';
import { textResult } from '../../lambda/mcp/rpc';
import { startPlatform, type TestPlatform } from '../support/platform';
import { callFacts } from './facts';

let platform: TestPlatform;
beforeAll(async () => {
  platform = await startPlatform({ metrics: true });
  platform.clock.freeze(hourOf(Date.now()));
});
afterAll(() => platform.close());

function startProcess() {
  const process = platform.another();
  const audit = createAudit(process);
  const facts = callFacts({ callee: { inputSchema: { properties: { word: { writeOnly: true } } }, timeoutMs: 5_000 } });
  const { incarnation } = facts.toolkit;
  const pass = async (ms: number) => {
    await new Promise(setImmediate);
    platform.clock.advance(ms);
    await new Promise(setImmediate);
    await process.background.settle();
  };
  return {
    ...process,
    facts,
    pass,
    start(n: number, rest = {}) {
      const call = { end: undefined, identify: undefined };
      const answered = audit.call({ ...facts, arguments: { n, word: 'hunter2' }, ...rest }, (_trace, identify) => {
        call.identify = identify;
        return new Promise((resolve) => {
          call.end = () => {
            resolve(textResult(`done ${n}`));
            return answered;
          };
        });
      });
      return call;
    },
    records: async (search = {}) => (await findCalls(platform, { limit: 99, ...search }, incarnation)).items,
    record: (id: string) => findCall(platform, incarnation, id),
  };
}

const numberOf = (record) => JSON.parse(record.arguments).n;

test('one write begins the records of all the slow calls to a toolkit, and each is completed by itself', async () => {
  const { start, pass, records, record, traffic } = startProcess();
  const calls = [];
  for (let n = 0; n < 5; n++) {
    calls.push(start(n));
    await pass(50);
  }
  await pass(1_000);
  expect(traffic.requests).toHaveLength(1);
  const begun = await records();
  expect(begun).toMatchObject(
    [4, 3, 2, 1, 0].map((n) => ({ state: 'running', arguments: `{"n":${n},"word":"[redacted]"}` })),
  );
  expect(await record(begun[3].id)).toEqual(begun[3]);

  await calls[1].end();
  await pass(20_000);
  const states = ['unfinished', 'unfinished', 'unfinished', 'finished', 'unfinished'];
  expect((await records()).map(({ state }) => state)).toEqual(states);
  expect((await records({ state: 'unfinished' })).map(numberOf)).toEqual([4, 3, 2, 0]);
  expect(await record(begun[3].id)).toMatchObject({ state: 'finished', result_text: 'done 1' });
  expect(await record(begun[3].id.replace(/-..../, '-ffff'))).toBeUndefined();
});

test("a call to another toolkit, or to a tool that isn't known to be slow, is left out", async () => {
  const { start, pass, records } = startProcess();
  start(0);
  await pass(100);
  const other = callFacts();
  start(1, { toolName: 'quick' });
  start(2, other);
  await pass(150);
  expect((await records()).map(numberOf)).toEqual([0]);
  expect((await findCalls(platform, { limit: 9, caller: other.caller.id })).items).toEqual([]);
  await pass(100);
  expect((await records()).map(numberOf)).toEqual([1, 0]);
});

test('what is learnt of a call after its note is recorded by its own 250 ms', async () => {
  const { start, pass, records } = startProcess();
  start(0);
  await pass(200);
  const young = start(1);
  await pass(50);
  await young.identify({ approver: 'operator:ann' });
  await pass(200);
  expect((await records()).map((each) => each.approved_by)).toEqual(['operator:ann', undefined]);
});

test("a note that the table doesn't take goes to the log, and its younger calls try again", async () => {
  const { start, pass, records, traffic } = startProcess();
  start(0, { requestId: 'lost-note' });
  await pass(200);
  start(1, { requestId: 'lost-note' });
  traffic.intercept = () => Promise.reject(new Error('The network is down'));
  await pass(50);
  expect(platform.logs.filter((line) => line.request_id === 'lost-note').map(({ call }) => numberOf(call))).toEqual([
    0, 1,
  ]);
  traffic.intercept = (_request, send) => send();
  await pass(200);
  expect((await records()).map(numberOf)).toEqual([1]);
});

test('pages, in one toolkit or across all, hold each call once and in order, also around the hour', async () => {
  const calls = fc.array(fc.record({ gapMs: fc.nat(200), ends: fc.boolean() }), { minLength: 8, maxLength: 12 });
  const property = fc.asyncProperty(calls, fc.integer({ min: 2, max: 5 }), async (calls, limit) => {
    const { start, pass, facts } = startProcess();
    platform.clock.freeze(hourOf(platform.clock.now()) + 2 * HOUR_MS - 400);
    const since = platform.clock.now();
    const started = [];
    for (const [n, { gapMs }] of calls.entries()) {
      started.push(start(n));
      await pass(gapMs);
    }
    await pass(250);
    for (const [n, { ends }] of calls.entries()) if (ends) await started[n].end();
    await pass(0);

    const expected = calls.map(({ ends }, n) => [n, ends ? 'finished' : 'running']).reverse();
    for (const incarnation of [facts.toolkit.incarnation, undefined]) {
      const found = [];
      let cursor: string;
      do {
        const page = await findCalls(platform, { limit, since, cursor }, incarnation);
        found.push(...page.items.map((each) => [numberOf(each), each.state]));
        cursor = page.next_cursor ?? undefined;
      } while (cursor);
      expect(found).toEqual(expected);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 4 });
}, 30_000);

test('calls that end together are each found once, whatever their toolkit, age and hour', async () => {
  const burst = fc.record({ gapMs: fc.nat(150), toolkit: fc.nat(1), size: fc.constantFrom(1, 8) });
  const property = fc.asyncProperty(fc.array(burst, { minLength: 10, maxLength: 14 }), async (bursts) => {
    const calls = bursts.flatMap((each) => [each, ...Array(each.size - 1).fill({ ...each, gapMs: 0 })]);
    const { start, pass } = startProcess();
    platform.clock.freeze(hourOf(platform.clock.now()) + 2 * HOUR_MS - 400);
    const since = platform.clock.now();
    const toolkits = [callFacts().toolkit, callFacts().toolkit];
    // Nothing runs in between, as in a process that is held up, so none has its record begun.
    const ends = calls.map(({ gapMs, toolkit }, n) => {
      platform.clock.advance(gapMs);
      return start(n, { toolkit: toolkits[toolkit] }).end();
    });
    await Promise.all(ends);
    await pass(0);

    for (const scope of [0, 1, undefined]) {
      const found = [];
      let cursor: string;
      do {
        const page = await findCalls(platform, { limit: 11, since, cursor }, toolkits[scope]?.incarnation);
        found.push(...page.items.map((each) => each.result_text));
        cursor = page.next_cursor ?? undefined;
      } while (cursor);
      const own = calls.flatMap(({ toolkit }, n) => ((scope ?? toolkit) === toolkit ? `done ${n}` : []));
      expect(found).toEqual(own.reverse());
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 4 });
}, 30_000);

test("a call whose record was begun is completed in that record's place, though others end with it", async () => {
  const { start, pass, records } = startProcess();
  const slow = start(0);
  await pass(250);
  const quick = [1, 2, 3, 4, 5, 6, 7, 8];
  await Promise.all([slow, ...quick.map((n) => start(n))].map((call) => call.end()));
  await pass(0);
  expect((await records()).map((each) => each.result_text)).toEqual([0, ...quick].map((n) => `done ${n}`).reverse());
});

test.each([
  [7, false],
  [8, true],
])('%i calls that end together give a search across toolkits notes to ask for: %s', async (count, hasNotes) => {
  const { start, pass } = startProcess();
  platform.clock.freeze(hourOf(platform.clock.now()) + 2 * HOUR_MS);
  const since = platform.clock.now();
  await Promise.all(Array.from({ length: count }, (_, n) => start(n).end()));
  await pass(0);
  const searcher = platform.another();
  expect((await findCalls(searcher, { limit: 10, since })).items).toHaveLength(count);
  expect(JSON.stringify(searcher.traffic.requests).includes('+#')).toBe(hasNotes);
});

test('calls that overlap share a line of metrics, for ten seconds or until the last has ended', async () => {
  const { start, pass } = startProcess();
  await pass(10_000);
  await pass(0);
  const from = platform.logs.length;
  const counts = () => platform.logs.slice(from).flatMap((line) => line.Calls ?? []);
  const calls = [0, 1, 2, 3].map((n) => start(n));
  await pass(0);
  for (const call of calls.slice(0, 2)) await call.end().then(() => pass(4_000));
  expect(counts()).toEqual([]);
  await pass(2_000);
  expect(counts()).toEqual([2]);
  for (const call of calls.slice(2)) await call.end().then(() => pass(1));
  expect(counts()).toEqual([2, 2]);
});

test('a record tells usage the sizes of its call, and of a name that matched nothing', async () => {
  const { start, pass, facts } = startProcess();
  const args = { list: [1, 'é', null, {}], none: [], nested: { yes: true } };
  const call = start(7, { arguments: args, callee: undefined });
  await pass(0);
  await call.end();
  await pass(0);
  expect(await platform.store.partition('audit', `${facts.toolkit.incarnation}#0`)).toMatchObject([
    { sent: Buffer.byteLength(JSON.stringify(args)), got: 'done 7'.length, unknown: true },
  ]);
});

test.each([
  [512, 512],
  [Infinity, undefined],
])('a classic function with %d MB of memory writes its record, with %s for usage', async (memoryMb, mb) => {
  const process = platform.another();
  const audit = createAudit({ ...process, settings: { ...process.settings, host: classicFunction(memoryMb) } });
  const facts = callFacts();
  await audit.call(facts, async () => textResult('done'));
  await process.background.settle();
  const items = await platform.store.partition<CallItem>('audit', `${facts.toolkit.incarnation}#0`);
  expect(items.map((item) => item.mb)).toEqual([mb]);
});
