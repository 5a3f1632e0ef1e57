import { operatorCommand } from '../support/signed-command';
import { startTarget, type Target } from '../support/target';

let target: Target;
let cli: ReturnType<typeof operatorCommand>;
beforeAll(async () => {
  target = await startTarget();
  cli = operatorCommand(target);
});
afterAll(() => target.close());

const deletedIds = () => target.admin.get<string[]>('/api/toolkits?deleted=true');

test('a deleted toolkit is listed until it is restored, or its id is used again', async () => {
  const { id } = await target.toolkit({ name: 'Old', tools: [{ name: 'a', endpoint_url: 'weather_query' }] });
  expect(await deletedIds()).not.toContain(id);
  await target.admin.delete(`/api/toolkits/${id}`);
  const [listed] = await cli.json('toolkit list --deleted');
  expect(listed).toMatchObject({ id, name: 'Old', revision: 1, tool_count: 1 });
  expect((Date.parse(listed.restorable_until) - Date.now()) / 86_400_000).toBeCloseTo(7, 1);

  await cli.json(`toolkit restore ${id}`);
  expect(await deletedIds()).not.toContain(id);

  await target.admin.delete(`/api/toolkits/${id}`);
  expect(await cli.attempt(`toolkit create ${id}`)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('ends it for good'),
  });
  expect(await deletedIds()).not.toContain(id);
});
