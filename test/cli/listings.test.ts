import { commandFor } from '../support/command';
import { eventually } from '../support/eventually';
import { startGateway } from '../support/gateway';
import { httpTool } from '../support/site';

let gateway: Awaited<ReturnType<typeof startGateway>>;
let cli: ReturnType<typeof commandFor>;
beforeAll(async () => {
  gateway = await startGateway();
  cli = commandFor(gateway.adminUrl);
});
afterAll(() => gateway.close());

test('a listing that is cut short says so on standard error, and a whole one says nothing', async () => {
  const backend = await gateway.backend();
  const kit = await gateway.toolkit({ tools: [httpTool('echo', backend.url)] });
  for (const description of ['a', 'b']) await gateway.admin.patch(`/api/toolkits/${kit.id}`, { description });
  const client = await kit.connect();
  for (let count = 0; count < 51; count++) await client.call('echo');
  await eventually(async () => expect(await cli.json(`calls ${kit.id} --limit 60`)).toHaveLength(51));

  const { stdout, stderr } = await cli.attempt(`calls ${kit.id} --json`);
  expect(JSON.parse(stdout)).toHaveLength(50);
  expect(stderr).toBe('Only the first 50 are shown. Raise --limit to see more.\n');
  for (const [command, all] of Object.entries({ calls: 51, changes: 3, 'toolkit revisions': 3 })) {
    expect((await cli.attempt(`${command} ${kit.id} --limit ${all - 1}`)).stderr).toContain(`first ${all - 1} are`);
    expect(await cli.attempt(`${command} ${kit.id} --limit ${all}`)).toMatchObject({ code: 0, stderr: '' });
  }
});

test("`calls` shows a record's method, and a call that has not finished", async () => {
  const backend = await gateway.backend(() =>
    eventually(async () => {
      const listing = await cli.output(`calls ${kit.id} --state running --method tools/call`);
      expect(listing).toContain('slow');
      return listing;
    }),
  );
  const kit = await gateway.toolkit({ tools: [httpTool('slow', backend.url)] });
  expect(await (await kit.connect()).text('slow')).toMatch(
    /tools\/call +slow +key:\w+ +key-\w+ +- +running +The call has not/,
  );
});
