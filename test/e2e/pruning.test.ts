import { refusal } from '../admin/admin-app';
import { operatorCommand } from '../support/signed-command';
import { uniqueId } from '../support/site';
import { startTarget, type Target } from '../support/target';

let target: Target;
let cli: ReturnType<typeof operatorCommand>;
beforeAll(async () => {
  target = await startTarget();
  cli = operatorCommand(target);
});
afterAll(() => target.close());

const tool = (name: string) => ({ name, endpoint_url: 'weather_query' });
const apply = (id: string, names: string[]) =>
  target.admin.put(`/api/toolkits/${id}/manifest`, { name: id, tools: names.map(tool) });
const revisions = async (id: string) => (await cli.json(`toolkit revisions ${id}`)).map(({ revision }) => revision);

test('old revisions go only when asked, and what stays can be served and rolled back to', async () => {
  const { id, connect } = await target.toolkit({ tools: [tool('a')] });
  for (const names of [['b'], ['b', 'c'], ['d']]) await apply(id, names);

  const plan = await cli.json(`toolkit prune ${id} --keep 2 --dry-run`);
  expect(plan).toMatchObject({ dry_run: true, before: 3, revisions: 2 });
  expect(await cli.attempt(`toolkit prune ${id} --keep 2`)).toMatchObject({ code: 1 });
  expect(await revisions(id)).toEqual([4, 3, 2, 1]);

  expect(await cli.json(`toolkit prune ${id} --keep 2 --yes`)).toEqual({ ...plan, dry_run: false });
  expect(await cli.output(`toolkit prune ${id} --keep 2`)).toContain('nothing to prune');
  const at = `/api/toolkits/${id}`;
  expect(await target.admin.get(`${at}/revisions?limit=2`)).toMatchObject({ items: { length: 2 }, next_cursor: null });
  expect(await refusal(target.admin.post(`${at}/rollback`, { revision: 2 }))).toMatch(/^404 Revision 2 .* pruned/);
  const { items } = await target.admin.get<{ items: { action: string }[] }>(`${at}/changes`);
  expect(items.filter(({ action }) => action === 'revisions.prune')).toMatchObject([
    { subject: 'before 3', operator: target.operator, revision: 4 },
  ]);

  await target.admin.post(`${at}/rollback`);
  expect(await (await connect()).toolNames()).toEqual(['b', 'c']);
});

test.each([
  [{}, "400 Give either 'keep' or 'before'"],
  [{ keep: 1, before: 1 }, "400 Give either 'keep' or 'before'"],
  [{ keep: 0 }, "400 'keep'"],
  [{ before: 2 }, "400 'before' is past the present revision"],
])('pruning refuses %j', async (body, message) => {
  const { id } = await target.toolkit();
  expect(await refusal(target.admin.post(`/api/revisions/${id}/prune`, body))).toContain(message);
});

test('a tool that is put first, and then rolled back, leaves a few items behind', async () => {
  const names = Array.from({ length: 100 }, (_, at) => `tool_${at}`);
  const { id } = await target.toolkit({ tools: names.map(tool) });
  await apply(id, ['first', ...names]);
  await target.admin.post(`/api/toolkits/${id}/rollback`);
  // Two revisions, the tool, and the three items of the index that led to it.
  expect(await cli.json(`toolkit prune ${id} --keep 1 --dry-run`)).toMatchObject({ revisions: 2, items: 6 });
});

test('a shortened name is called on a connection to two toolkits', async () => {
  const name = `${'long_'.repeat(20)}name`;
  const ids = [uniqueId(), uniqueId()];
  for (const id of ids) await apply(id, [name]);
  await target.admin.patch(`/api/toolkits/${ids[0]}/tools/${name}`, { status: 'disabled' });
  const client = await target.connect(ids.join('+'), { key: (await target.key(ids)).api_key });
  const [shown, ...others] = await client.toolNames();
  expect([shown.length, others]).toEqual([64, []]);
  expect(JSON.stringify(await client.call(shown, { city: 'Beijing' }))).toContain('Sunny');
});
