import { importUpstream } from '../fixtures/mcp/callers';
import { NOTE, startUpstream } from '../fixtures/mcp/upstream';
import { startTarget, type Target } from '../support/target';

let target: Target;
beforeAll(async () => {
  target = await startTarget();
});
afterAll(() => target.close());

test('a URI that two toolkits serve is listed once, for the one that a read reaches', async () => {
  const { url } = target.own(await startUpstream('sessions', '2025-11-25'));
  const [first, second] = [await importUpstream(target, url), await importUpstream(target, url)];
  const { api_key: key } = await target.key([first.id, second.id]);
  const { client } = await target.connect(`${first.id}+${second.id}`, { key });

  expect((await client.listResources()).resources).toEqual([{ uri: NOTE, name: `${first.id}__today` }]);
  expect((await client.listResourceTemplates()).resourceTemplates.map(({ name }) => name)).toEqual([
    `${first.id}__day`,
  ]);
});
