import { api } from '../../lambda/admin-client/client';
import { importUpstream } from '../fixtures/mcp/callers';
import { ERA_LISTS, startTwoEras } from '../fixtures/mcp/two-eras';
import { startUpstream } from '../fixtures/mcp/upstream';
import { textOf } from '../support/clients';
import { startTarget, type Target } from '../support/target';

let target: Target;
let url: string;
beforeAll(async () => {
  target = await startTarget();
  url = target.own(await startTwoEras()).url;
});
afterAll(() => target.close());

const manifestOf = (id: string) => api`/toolkits/${id}/manifest`;
const ERAS = [
  { era: 'handshake', transport: 'streamable', own: 'old', args: { id: 1 }, foreign: { key: 'a' } },
  { era: 'stateless', transport: 'stateless', own: 'new', args: { key: 'a' }, foreign: { id: 1 } },
] as const;

test("each caller lists and calls its era's, also in a toolkit made from the export", async () => {
  const imported = await importUpstream(target, url);
  const { id: _id, ...exported } = await target.admin.get(manifestOf(imported.id));
  const copy = await target.toolkit(exported, { allowed_targets: [new URL(url).origin] });
  expect(await target.admin.post(api`/toolkits/${copy.id}/sources/mcp/refresh`)).toMatchObject({ has_changes: false });

  for (const kit of [imported, copy]) {
    for (const { era, transport, own, args, foreign } of ERAS) {
      const { client, text, call } = await kit.connect({ transport });
      expect((await client.listTools()).tools).toEqual(ERA_LISTS[era].tools);
      expect((await client.listPrompts()).prompts).toEqual(ERA_LISTS[era].prompts);
      expect((await client.listResources()).resources).toEqual(ERA_LISTS[era].resources);
      expect(await text(`${own}_only`)).toBe(`${era} ${own}_only {}`);
      expect(await text('lookup', args)).toBe(`${era} lookup ${JSON.stringify(args)}`);
      expect(await call('lookup', foreign)).toMatchObject({ isError: true });
      await expect(call(own === 'old' ? 'new_only' : 'old_only')).rejects.toThrow(/not found/);
      const { messages } = await client.getPrompt({ name: `${own}_prompt` });
      expect(messages[0].content.text).toBe(`${era} ${own}_prompt`);
    }
  }
  const called = await target.admin.post(api`/toolkits/${imported.id}/tools/new_only/call`, {});
  expect(textOf(called)).toBe('stateless new_only {}');
});

test("each caller searches its era's", async () => {
  const kit = await target.toolkit(
    { discovery: 'search', sources: [{ type: 'mcp', url }] },
    { allowed_targets: [new URL(url).origin] },
  );
  for (const { transport, own } of ERAS) {
    const found = await (await kit.connect({ transport })).call('search_tools', { query: 'weather' });
    expect(found.structuredContent.tools.map(({ name }) => name)).toEqual([`${own}_only`]);
  }
});

test('an override holds in both eras, and a fixed argument is shown in neither', async () => {
  const overrides = { lookup: { description: 'Ours', fixed_arguments: { key: 'k' } } };
  const kit = await importUpstream(target, url, { overrides });
  for (const { transport } of ERAS) {
    const { tools } = await (await kit.connect({ transport })).client.listTools();
    const lookup = tools.find(({ name }) => name === 'lookup');
    expect(lookup.description).toBe('Ours');
    expect(lookup.inputSchema.properties).not.toHaveProperty('key');
  }
});

test('a server that lists the same in both eras stores nothing about them', async () => {
  const same = target.own(await startUpstream('both'));
  const kit = await importUpstream(target, same.url);
  expect(same.received('tools/list')).toHaveLength(2);
  expect(JSON.stringify(await target.admin.get(manifestOf(kit.id)))).not.toMatch(/hidden_from|variants|extensions/);
});
