import fc from 'fast-check';
import { callsIn } from '../../lambda/audit/calls/notes';
import { findCall, findCalls } from '../../lambda/audit/calls/search';
import { createAudit } from '../../lambda/audit/create-audit';
import { textResult } from '../../lambda/mcp/rpc';
import { eventually } from '../support/eventually';
import { startPlatform, type TestPlatform } from '../support/platform';
import { callFacts, itemOf } from './facts';

let platform: TestPlatform;
beforeAll(async () => {
  platform = await startPlatform({ metrics: true });
  platform.clock.freeze();
});
afterAll(() => platform.close());

const answer = async () => textResult('done');

async function everyPage(search: object, incarnation?: string) {
  const items = [];
  for (let cursor: string | undefined; cursor !== null; ) {
    const page = await findCalls(platform, { limit: 7, ...search, cursor }, incarnation);
    items.push(...page.items);
    cursor = page.next_cursor;
  }
  return items;
}

test('by default a record is one write unit, whole characters, and marked exactly when it is cut', () => {
  const text = fc.tuple(fc.string({ unit: 'binary' }), fc.nat(60)).map(([part, times]) => part.repeat(times));
  const property = fc.property(text, text, fc.integer({ min: 1, max: 128 }), (sent, result, nameLength) => {
    const method = nameLength % 2 ? 'tools/call' : 'resources/read';
    const item = {
      ...itemOf(callFacts({ method, arguments: { sent }, toolName: 't'.repeat(nameLength) }), result),
      format: 1,
    };
    // As DynamoDB counts: a number is a byte for two digits and one more.
    const sizeOf = (value) =>
      typeof value === 'string' ? Buffer.byteLength(value) : Math.ceil(`${+value}`.length / 2) + 1;
    expect(
      Object.entries(item)
        .flat()
        .reduce((sum, part) => sum + sizeOf(part), 0),
    ).toBeLessThanOrEqual(1_024);
    expect(item.args?.isWellFormed() && item.result?.isWellFormed()).toBe(true);
    expect(item.cut).toBe(item.args !== JSON.stringify({ sent }) || item.result !== result);
    expect(item.cut).toBe([JSON.parse(item.args).sent, item.result].some((kept) => kept.endsWith('…[cut]')));
  });
  fc.assert(property, { seed: 5, numRuns: 300 });
});

test('a result is kept as its text, with binary blocks named', () => {
  const content = [
    { type: 'text', text: 'A chart' },
    { type: 'image', mimeType: 'image/png', data: 'AAAA' },
  ];
  expect(itemOf(callFacts(), { content }).result).toBe('A chart\n[image image/png]');
  expect(itemOf(callFacts(), { content: [], structuredContent: { total: 3 } }).result).toBe('{"total":3}');
});

test('an embedded resource is kept with its text', () => {
  const content = [
    { type: 'resource', resource: { uri: 'file:///a.txt', mimeType: 'text/plain', text: 'Dear Ada' } },
    { type: 'resource', resource: { uri: 'file:///b.png', blob: 'AAAA' } },
  ];
  expect(itemOf(callFacts(), { content }).result).toBe('[resource file:///a.txt]\nDear Ada\n[resource file:///b.png]');
});

test.each([
  ['t'.repeat(128), 't'.repeat(128)],
  [`t${'😀'.repeat(100)}`, `t${'😀'.repeat(29)}…[cut]`],
  [`sk-${'1'.repeat(16)}-${'2'.repeat(48)}`, `sk-${'1'.repeat(16)}-*`],
])("a tool's name is cut between characters, marked, and holds no key (%#)", (toolName, kept) => {
  expect(itemOf(callFacts({ toolName })).tool).toBe(kept);
});

test('a call too large for an item is still recorded in full mode, and its pages stay within a response', async () => {
  const [audit, text] = [createAudit(platform), '語'.repeat(200_000)];
  const facts = callFacts({ arguments: { text } }, { audit: 'full' });
  for (let each = 0; each < 12; each++) await audit.call(facts, async () => textResult(text));
  await platform.background.settle();

  const page = await findCalls(platform, { limit: 100 }, facts.toolkit.incarnation);
  expect(Buffer.byteLength(JSON.stringify(page))).toBeLessThan(2.5 * 2 ** 20);
  expect(await everyPage({ limit: 100 }, facts.toolkit.incarnation)).toHaveLength(12);
});

test("an unexpected error is recorded without its message, which isn't ours to show", async () => {
  const facts = callFacts();
  await expect(createAudit(platform).call(facts, () => Promise.reject(new Error('Bearer hunter2')))).rejects.toThrow(
    'hunter2',
  );
  await platform.background.settle();
  expect(await everyPage({}, facts.toolkit.incarnation)).toMatchObject([
    { is_error: true, result_text: 'Internal error' },
  ]);
});

describe("a busy toolkit's records", () => {
  const CALLS = 1_200;

  async function flood(facts) {
    const busy = platform.another();
    const audit = createAudit(busy);
    const written = [];
    let mostAhead = 0;
    busy.traffic.intercept = ({ input }, send) => {
      const items = input.RequestItems[busy.store.names.audit].map((each) => each.PutRequest.Item);
      for (const { pk, calls } of items.filter(({ pk }) => pk.S.startsWith(facts.toolkit.incarnation))) {
        written.push({ pk: pk.S, calls: calls ? callsIn({ calls: Buffer.from(calls.B, 'base64') }).length : 1 });
      }
      return send();
    };
    for (let n = 0; n < CALLS; n++) {
      await audit.call({ ...facts, arguments: { n } }, answer);
      mostAhead = Math.max(mostAhead, n - written.reduce((sum, { calls }) => sum + calls, 0));
      if (n % 20 === 0) await new Promise(setImmediate);
    }
    await busy.background.settle();
    expect(mostAhead).toBeLessThanOrEqual(400);
    expect(busy.traffic.requests.length).toBeLessThan(CALLS / 16);
    return written;
  }

  test('share notes, are each found there, and hold up calls before they pile up', async () => {
    const facts = callFacts();
    const { incarnation } = facts.toolkit;
    expect((await flood(facts)).length).toBeLessThan(50);
    const found = await everyPage({ limit: 190 }, incarnation);
    expect(found.map((each) => JSON.parse(each.arguments).n)).toEqual([...Array(CALLS).keys()].reverse());
    expect(found[400]).toMatchObject({ state: 'finished', result_text: 'done', caller: facts.caller.id });
    expect(await findCall(platform, incarnation, found[400].id)).toEqual(found[400]);
    expect(await everyPage({ limit: 190, caller: facts.caller.id })).toEqual(found);
  });

  test("spread over partitions, an item each, if they may be large: as with 'audit: full'", async () => {
    const written = await flood(callFacts({}, { audit: 'full' }));
    expect(written).toHaveLength(CALLS);
    expect(new Set(written.map(({ pk }) => pk)).size).toBe(16);
  });
});

test("records that can't be written go to the log and are counted, and the next is found as usual", async () => {
  const cut = platform.another();
  const [audit, facts] = [createAudit(cut), callFacts()];
  const mend = cut.traffic.cut();
  expect(await audit.call(facts, answer)).toEqual(textResult('done'));
  await audit.change({ action: 'key.revoke', operator: 'ada', requestId: 'change' });
  await cut.background.settle();

  expect(platform.logs).toContainEqual(
    expect.objectContaining({ request_id: facts.requestId, call: expect.objectContaining({ result_text: 'done' }) }),
  );
  expect(platform.logs.find((line) => line.change)?.change).toMatchObject({ action: 'key.revoke', operator: 'ada' });
  expect(platform.logs.reduce((sum, line) => sum + (line.AuditFailures ?? 0), 0)).toBe(2);

  mend();
  await audit.call(facts, answer);
  await eventually(async () => expect(await everyPage({ caller: facts.caller.id })).toHaveLength(1));
});

test('any range of time is found across toolkits, processes and hours, newest first, until it expires', async () => {
  platform.clock.advance(86_400_000 - (platform.clock.now() % 3_600_000));
  const [toolkits, audits] = [
    [callFacts(), callFacts(), callFacts()],
    [createAudit(platform), createAudit(platform)],
  ];
  const calls = [];
  for (const [at, step] of fc
    .sample(fc.constantFrom(1, 1_799_999, 1_800_000, 7_200_000), { seed: 2, numRuns: 40 })
    .entries()) {
    platform.clock.advance(step);
    await audits[at % 2].call({ ...toolkits[at % 3], requestId: `${at}` }, answer);
    calls.unshift({ at, time: platform.clock.now() });
  }
  await platform.background.settle();

  const edge = fc
    .tuple(fc.constantFrom(...calls), fc.integer({ min: 0, max: 1 }))
    .map(([call, off]) => call.time + off);
  const property = fc.asyncProperty(edge, edge, fc.option(fc.nat(2)), async (a, b, only) => {
    const [since, until] = [Math.min(a, b), Math.max(a, b)];
    const expected = calls.filter(
      ({ at, time }) => time >= since && time <= until && (only === null || at % 3 === only),
    );
    const found = await everyPage({ since, until }, toolkits[only]?.toolkit.incarnation);
    expect(found.map((record) => Number(record.request_id))).toEqual(expected.map(({ at }) => at));
  });
  await fc.assert(property, { seed: 4, numRuns: 8, examples: [[calls[0].time, calls[39].time, null]] });

  const { incarnation } = toolkits[0].toolkit;
  const [{ id }] = await everyPage({}, incarnation);
  platform.clock.advance(30 * 86_400_000 + 1_000);
  expect(await everyPage({}, incarnation)).toEqual([]);
  expect(await findCall(platform, incarnation, id)).toBeUndefined();
});
