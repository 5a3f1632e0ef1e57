import { findCalls } from '../../lambda/audit/calls/search';
import { createAudit } from '../../lambda/audit/create-audit';
import { textResult } from '../../lambda/mcp/rpc';
import { eventually } from '../support/eventually';
import { startPlatform, type TestPlatform } from '../support/platform';
import { callFacts } from './facts';

let platform: TestPlatform;
beforeAll(async () => {
  platform = await startPlatform();
  platform.clock.freeze();
});
afterAll(() => platform.close());

const inputSchema = { properties: { word: { writeOnly: true } } };
const args = { word: 'hunter2', city: 'Bern' };
const MASKED = '{"word":"[redacted]","city":"Bern"}';

function gate() {
  let open: () => void;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

function startProcess(policy = {}, rest = {}) {
  const process = platform.another();
  const facts = callFacts({ arguments: args, callee: { inputSchema, timeoutMs: 30_000 }, ...rest }, policy);
  const audit = createAudit(process);
  return {
    ...process,
    call: (run) => audit.call(facts, run),
    /** Found across toolkits, which takes the note of activity too. */
    records: async (search = {}) => (await findCalls(platform, { limit: 9, caller: facts.caller.id, ...search })).items,
    operations: () => process.traffic.requests.map(({ operation }) => operation),
    async pass(ms: number) {
      platform.clock.advance(ms);
      await new Promise(setImmediate);
    },
  };
}

test('a call of 249 ms makes one request, after its result', async () => {
  const { call, pass, operations, background } = startProcess();
  await call(() => pass(249).then(() => textResult('done')));
  expect(operations()).toEqual([]);
  await pass(1_000);
  await background.settle();
  expect(operations()).toEqual(['BatchWriteItem']);
  expect(platform.clock.sleeping).toBe(0);
});

test('a call of 250 ms has a record, which is completed later', async () => {
  const { call, pass, records, background } = startProcess();
  const backend = gate();
  const answered = call(() => backend.opened.then(() => textResult('done')));
  await pass(250);
  await background.settle();
  const [early] = await records();
  expect(early).toMatchObject({ state: 'running', is_error: false, arguments: MASKED, duration_ms: 250 });
  expect([await records({ errors: true }), await records({ errors: false })]).toEqual([[], []]);

  await pass(750);
  backend.open();
  await answered;
  await background.settle();
  expect(await records()).toEqual([{ ...early, state: 'finished', result_text: 'done', duration_ms: 1_000 }]);
});

test('a record that is never completed reads as an error once its call is out of time', async () => {
  const { call, pass, records, background } = startProcess({ audit: 'metadata' });
  void call(() => new Promise(() => {}));
  await pass(250);
  await background.settle();
  await pass(30_000);
  expect(await records({ state: 'unfinished' })).toEqual([]);
  await pass(10_000);
  const result_text = expect.stringContaining('never finished');
  expect(await records({ errors: true })).toMatchObject([{ state: 'unfinished', result_text, arguments: null }]);
});

test('an early record that arrives late leaves the completed one alone', async () => {
  const { call, pass, records, background, traffic, operations } = startProcess();
  const network = gate();
  traffic.intercept = ({ operation }, send) => (operation === 'PutItem' ? network.opened.then(send) : send());
  await call(async () => {
    await pass(250);
    await eventually(() => operations().includes('PutItem'));
    return textResult('done');
  });
  await eventually(async () => expect(await records()).toMatchObject([{ state: 'finished' }]));
  network.open();
  await background.settle();
  expect(await records()).toMatchObject([{ state: 'finished', result_text: 'done' }]);
});

test("an early record that the table doesn't take goes to the log, masked, and the call goes on", async () => {
  const { call, pass, background, traffic } = startProcess({}, { requestId: 'unwritten' });
  traffic.cut();
  const result = await call(async () => {
    await pass(250);
    await background.settle();
    return textResult('hunter2 is wrong');
  });
  await background.settle();
  expect(result).toEqual(textResult('hunter2 is wrong'));
  expect(platform.logs.filter((line) => line.request_id === 'unwritten').map((line) => line.call)).toMatchObject([
    { state: 'running', arguments: MASKED },
    { state: 'finished', arguments: MASKED, result_text: '[redacted] is wrong' },
  ]);
});

describe('under `audit: full`', () => {
  const identified = (run) => (_trace, identify) => identify({ callee: { inputSchema } }).then(run);

  test('the record comes before the call', async () => {
    const { call, records } = startProcess({ audit: 'full' });
    const seen = await call(identified(async () => ({ records: await records() })));
    expect(seen.records).toMatchObject([{ state: 'running', arguments: MASKED }]);
  });

  test.each(['request', 'answer'])("a call doesn't run if its record's %s is lost", async (lost) => {
    const { call, records, traffic, background } = startProcess({ audit: 'full' });
    traffic.intercept = async ({ operation }, send) => {
      if (operation !== 'PutItem') return send();
      if (lost === 'answer') await send();
      throw new Error('The network is down');
    };
    const run = jest.fn();
    await expect(call(identified(run))).rejects.toMatchObject({ code: 'unavailable' });
    expect(run).not.toHaveBeenCalled();
    await background.settle();
    const result_text = expect.stringContaining('was not made');
    expect(await records()).toMatchObject([{ state: 'finished', is_error: true, result_text }]);
  });

  test('a schema that is found late brings the arguments into the record before the backend is called', async () => {
    const { call, records } = startProcess({ audit: 'full' }, { callee: undefined });
    const seen = await call(identified(async () => ({ records: await records() })));
    expect(seen.records).toMatchObject([{ arguments: MASKED }]);
  });
});

test('by default a schema that is found late costs no request', async () => {
  const { call, records, background, operations } = startProcess({}, { callee: undefined });
  await call((_trace, found) => found({ callee: { inputSchema } }).then(() => textResult('done')));
  await background.settle();
  expect(operations()).toEqual(['BatchWriteItem']);
  expect(await records()).toMatchObject([{ arguments: MASKED }]);
});
