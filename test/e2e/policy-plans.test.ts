import { operatorCommand } from '../support/signed-command';
import { httpTool } from '../support/site';
import { startTarget, type Target } from '../support/target';

let target: Target;
beforeAll(async () => {
  target = await startTarget();
});
afterAll(() => target.close());

test("a policy's dry run names the tools that it would stop, and changes nothing", async () => {
  const cli = operatorCommand(target);
  const [a, b, c] = ['a', 'b', 'c'].map((name) => `https://${name}.example.com`);
  const { id } = await target.toolkit({ tools: [httpTool('a', a), httpTool('b', b), httpTool('c', c)] });
  await target.admin.put(`/api/policies/${id}`, { allowed_targets: [a, b] });

  expect(await cli.json(`policy set ${id} --disallow ${b} --dry-run`)).toEqual({
    breaking: [{ name: 'b', reason: expect.stringContaining('b.example.com') }],
  });
  expect(await target.admin.get(`/api/policies/${id}`)).toMatchObject({ allowed_targets: [a, b] });
  expect(await cli.output(`policy set ${id} --allow ${c} --dry-run`)).toContain('Nothing would stop working');
  expect((await cli.attempt(`policy set ${id} --disallow ${b}`)).stderr).toContain('b has stopped working');
});
