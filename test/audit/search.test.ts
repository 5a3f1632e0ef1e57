import { findCalls } from '../../lambda/audit/calls/search';
import { createAudit } from '../../lambda/audit/create-audit';
import { textResult } from '../../lambda/mcp/rpc';
import { startPlatform, type TestPlatform } from '../support/platform';
import { callFacts } from './facts';

const HOUR = 3_600_000;
const SHARDS = 16;

let platform: TestPlatform;
beforeEach(async () => {
  platform = await startPlatform();
  platform.clock.freeze(500_000 * HOUR);
});
afterEach(() => platform.close());

async function callInTurn(toolkits, rounds: number, gapMs: number) {
  const audits = [createAudit(platform), createAudit(platform)];
  for (let round = 0; round < rounds; round++) {
    for (const facts of toolkits) {
      platform.clock.advance(gapMs);
      await audits[round % 2].call(facts, async () => textResult('done'));
    }
  }
  await platform.background.settle();
}

async function newest() {
  const reader = platform.another();
  const { items } = await findCalls(reader, { limit: 1 });
  return { caller: items[0].caller, queries: reader.traffic.requests.length };
}

test('the newest call costs a query for each toolkit called in its hour, and none for the others', async () => {
  const toolkits = Array.from({ length: 60 }, () => callFacts());
  await callInTurn(toolkits, 16, 1);
  expect(await newest()).toEqual({ caller: toolkits[59].caller.id, queries: SHARDS + 60 });

  platform.clock.advance(HOUR);
  await callInTurn(toolkits.slice(0, 2), 2, 1);
  expect(await newest()).toEqual({ caller: toolkits[1].caller.id, queries: SHARDS + 2 });
});

test('a toolkit with steady, light use stays in one partition', async () => {
  await callInTurn([callFacts()], 600, 1_000);
  expect((await newest()).queries).toBe(SHARDS + 1);
});

test("the first release's records, in any shard, are found among later ones", async () => {
  const [facts, hour] = [callFacts(), platform.clock.now()];
  const { incarnation } = facts.toolkit;
  const ttl = hour / 1_000 + 86_400;
  const items = Array.from({ length: SHARDS }, (_, shard) => [
    { pk: `active#${shard}`, sk: `${hour}-${incarnation}`, ttl },
    {
      ...{ pk: `${incarnation}#${shard}`, sk: `${hour + shard}-000000000000000${shard.toString(16)}`, ttl },
      ...{ toolkit: 'orders', revision: 1, tool: 'old', caller: 'anonymous', request: `${shard}` },
      ...{ ms: 5, error: false, args: '{}', result: 'done', cut: false },
    },
  ]);
  await platform.store.putMany('audit', items.flat());
  await callInTurn([facts], 1, 100);

  const old = items.map((_, shard) => ({ request_id: `${shard}`, method: 'tools/call', state: 'finished' })).reverse();
  for (const only of [undefined, incarnation]) {
    expect((await findCalls(platform, { limit: 50 }, only)).items).toMatchObject([{ tool_name: 'track' }, ...old]);
  }
});
