import { setImmediate as nextTurn } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import fc from 'fast-check';
import { LOCAL_SERVER } from '../../lambda/core/host';
import { ExactNumber, stringifyJson } from '../../lambda/core/json';
import type { Share } from '../../lambda/core/share';
import { Commons } from '../../lambda/fairness/commons';
import { Holding, Ledger } from '../../lambda/fairness/ledger';
import { RequestShare } from '../../lambda/fairness/request-share';
import { Threads } from '../../lambda/fairness/threads';
import { Turns } from '../../lambda/fairness/turns';
import { encodeInTurns } from '../../lambda/protocol/large-reply';

describe('the ledger', () => {
  test('a caller who is over its part waits for its own requests, and no other caller does', async () => {
    const ledger = new Ledger([10, 100]);
    const [first, second, other] = ['a', 'a', 'b'].map((name) => new Holding([name, '']));
    expect(ledger.grow(first, 30)).toBeUndefined();
    const waiting = ledger.grow(second, 1);
    expect(waiting).toBeDefined();
    expect(ledger.grow(other, 30)).toBeUndefined();
    ledger.release(first);
    await waiting;
    expect(second.bytes).toBe(1);
  });

  test('a caller has what it is assured of while others fill the process', () => {
    const ledger = new Ledger([10, 20], 3);
    const [greedy, modest] = ['a', 'b'].map((name) => new Holding([name, '']));
    ledger.grow(greedy, 30);
    expect(ledger.grow(modest, 3)).toBeUndefined();
    expect(ledger.grow(modest, 4)).toBeDefined();
  });

  test('requests that grow in any order all end, and never hold more than a limit and one request', async () => {
    const LIMITS = [10, 25, 40];
    const request = fc.record({
      caller: fc.nat(4),
      toolkit: fc.nat(2),
      steps: fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1, maxLength: 4 }),
    });
    const property = fc.asyncProperty(fc.array(request, { minLength: 20, maxLength: 40 }), async (requests) => {
      const ledger = new Ledger(LIMITS);
      const holdings = requests.map(({ caller, toolkit }) => new Holding([`${caller}`, `${toolkit}`, '']));
      const grown = requests.map(async ({ steps }, at) => {
        const holding = holdings[at];
        for (const step of steps) {
          await ledger.grow(holding, holding.bytes + step);
          for (const [level, limit] of LIMITS.entries()) {
            const fellows = holdings.filter(({ names }) => names[level] === holding.names[level]);
            expect(fellows.reduce((sum, { bytes }) => sum + bytes, 0)).toBeLessThanOrEqual(limit + 16);
          }
        }
        ledger.release(holding);
      });
      expect(await Promise.race([Promise.all(grown), nextTurn('stuck')])).not.toBe('stuck');
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });
});

describe('turns', () => {
  test('callers alternate, however much one has asked for', async () => {
    const turns = new Turns();
    const paces = { a: { restedAt: 0, longStepAt: 0 }, b: { restedAt: 0, longStepAt: 0 } };
    const order = [];
    await Promise.all([...'aaaabb'].map((name) => turns.take(paces[name]).then(() => order.push(name))));
    expect(order.join('')).toBe('ababaa');
  });

  test("a caller's next long step waits after a stall, and its short ones pass it", async () => {
    const turns = new Turns();
    const [heavy, light] = [0, 1].map(() => ({ restedAt: 0, longStepAt: 0 }));
    turns.noteRequest(light);
    turns.charge(heavy, performance.now() - 10, true);
    expect(heavy.longStepAt).toBeGreaterThan(heavy.restedAt + 1_000);
    Object.assign(heavy, { restedAt: 0, longStepAt: Infinity });
    const order = [];
    const long = turns.take(heavy, 2 ** 24).then(() => order.push('long'));
    await turns.take(heavy).then(() => order.push('short'));
    heavy.longStepAt = 0;
    await Promise.all([long, turns.take(light)]);
    expect(order).toEqual(['short', 'long']);
  });

  test("a payload's later steps don't wait out a stall, and don't end the wait of the next", async () => {
    const turns = new Turns();
    const heavy = { restedAt: 0, longStepAt: Infinity };
    turns.noteRequest({ restedAt: 0, longStepAt: 0 });
    await turns.take(heavy, 2 ** 24, 'later');
    turns.charge(heavy, performance.now(), true);
    expect(heavy.longStepAt).toBe(Infinity);
  });

  test('a caller rests in proportion to its payloads, while another is about', () => {
    const turns = new Turns();
    const [heavy, light] = [0, 1].map(() => ({ restedAt: -Infinity, longStepAt: 0 }));
    turns.chargePayload(heavy, 2 ** 24);
    expect(heavy.restedAt).toBe(-Infinity);
    turns.noteRequest(light);
    turns.chargePayload(heavy, 2 ** 19);
    expect(heavy.restedAt).toBeLessThan(performance.now());
    turns.chargePayload(heavy, 2 ** 30);
    const before = heavy.restedAt;
    turns.chargePayload(heavy, 2 ** 20);
    expect(heavy.restedAt - before).toBeCloseTo(60);
  });

  test("payloads that wait their turn don't put off the first of them", async () => {
    const commons = new Commons(LOCAL_SERVER);
    const tenant = commons.tenant('heavy');
    commons.turns.noteRequest(commons.tenant('light'));
    const held = [0, 1, 2, 3].map(() => new RequestShare(commons, tenant).hold(2 ** 20));
    expect(tenant.restedAt).toBe(0);
    await held[0];
    expect(tenant.restedAt).toBeGreaterThan(0);
    await Promise.all(held);
  });

  test('a caller rests after long work only while another is about', () => {
    const turns = new Turns();
    const [heavy, light] = [
      { restedAt: -Infinity, longStepAt: 0 },
      { restedAt: -Infinity, longStepAt: 0 },
    ];
    turns.noteRequest(heavy);
    turns.charge(heavy, performance.now() - 60_000);
    expect(heavy.restedAt).toBe(-Infinity);
    turns.noteRequest(light);
    turns.charge(heavy, performance.now() - 60_000);
    expect(heavy.restedAt).toBeGreaterThan(performance.now());
  });
});

test('a thread that dies, at work or idle, costs at most its own job', async () => {
  const threads = new Threads(Infinity);
  const posted = jest.spyOn(Worker.prototype, 'postMessage');
  const run = () => threads.run({}, 'maskTexts', [['email'], 900, ['a']], async () => {});
  const last = () => posted.mock.contexts.at(-1) as Worker;
  const doomed = run();
  await nextTurn();
  void last().terminate();
  await expect(doomed).rejects.toThrow('The gateway failed to check');
  expect((await run()).value).toMatchObject({ shown: ['a'] });

  const idle = last();
  idle.emit('error', new Error('out of memory'));
  threads.close();
  expect((await run()).value).toMatchObject({ shown: ['a'] });
  expect(last()).not.toBe(idle);
}, 60_000);

test('a job is ended when its process is nearly out of memory, and the next runs once there is room', async () => {
  const threads = new Threads(2 ** 30);
  const run = (text: string) =>
    threads.run({}, 'findFaults', [{ type: 'string', pattern: '^(a+)+$' }, text], async () => {});
  const rss = jest.spyOn(process.memoryUsage, 'rss').mockReturnValue(2 ** 40);
  const failure = await run(`${'a'.repeat(40)}!`).catch((error) => error);
  rss.mockRestore();
  expect(failure.cause.message).toContain('nearly out of memory');
  expect((await run('a')).value).toEqual([]);
  threads.close();
}, 60_000);

describe('a reply that is written in turns', () => {
  let turns = 0;
  const share = { hold: async () => {}, turn: async () => void turns++ } as Partial<Share> as Share;
  const rows = Array.from({ length: 9_000 }, (_, n) => ({ n, id: new ExactNumber('9007199254740993'), é: 'é"' }));
  const text = '😀"\n'.repeat(70_000);

  test.each([0, 1, 2, 3])('is the same text, wherever a slice ends (%i)', async (shift) => {
    const value = { none: undefined, content: [{ text: 'x'.repeat(shift) + text }, [], text, rows], rows, last: null };
    turns = 0;
    expect(Buffer.concat(await encodeInTurns(value, share, Infinity)).toString() === stringifyJson(value)).toBe(true);
    expect(turns).toBeGreaterThan(5);
  });

  test('is given up one byte past the limit', async () => {
    const bytes = Buffer.byteLength(stringifyJson({ text }));
    expect(await encodeInTurns({ text }, share, bytes)).toBeDefined();
    expect(await encodeInTurns({ text }, share, bytes - 1)).toBeUndefined();
  });
});
