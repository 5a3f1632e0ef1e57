import { textOf } from '../support/clients';
import { httpTool } from '../support/site';
import { startTarget, type Target } from '../support/target';

let target: Target;
beforeAll(async () => {
  target = await startTarget();
});
afterAll(() => target.close());

test('a choice among 5,000 titled constants takes the last of them, and no other value', async () => {
  const backend = await target.backend();
  const oneOf = Array.from({ length: 5_000 }, (_, at) => ({ const: `c${at}`, title: `City ${at}` }));
  const inputSchema = { type: 'object', properties: { city: { oneOf } } };
  const tools = [httpTool('go', backend.url, { inputSchema })];
  const caller = await (await target.toolkit({ tools }, { allowed_targets: [backend.url] })).connect();

  expect(textOf(await caller.call('go', { city: 'c5000' }))).toContain('\'city\' must be one of "c0", "c1"');
  expect(backend.requests).toEqual([]);
  await caller.text('go', { city: 'c4999' });
  expect(backend.requests.map(({ body }) => `${body}`)).toEqual(['{"city":"c4999"}']);
});
