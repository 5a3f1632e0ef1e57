/** Toolkits that lead back to themselves, and chains that don't. */
import { api } from '../../lambda/admin-client/client';
import { LIMITS } from '../../lambda/core/limits';
import { NOTE, startUpstream } from '../fixtures/mcp/upstream';
import { rpc } from '../fixtures/wire';
import { TRANSPORTS, textOf } from '../support/clients';
import { eventually } from '../support/eventually';
import { httpTool, uniqueId } from '../support/site';
import { IN_REHEARSAL, startTarget, type Target } from '../support/target';

jest.setTimeout(180_000);

const LOOP = `a loop: the request has already passed the limit of ${LIMITS.hops} gateways`;
const RETRIED = { annotations: { idempotentHint: true }, config: { retry: 3 } };

let target: Target;
beforeAll(async () => {
  target = await startTarget();
});
afterAll(() => target.close());

/** Open to all, so that a tool needs no key to come back in. */
function publish(id: string, tools: object[], ...targets: string[]) {
  // In the rehearsal, later files' callers would get it too.
  target.own({ close: () => target.admin.patch(api`/toolkits/${id}`, { status: 'disabled' }) });
  return target.toolkit({ id, tools }, { public: true, allowed_targets: [target.mcpUrl, ...targets] });
}
const bridged = (url: string) => httpTool('tool', url, { endpoint_type: 'mcp-bridge', ...RETRIED });
const mcp = (id: string) => `${target.mcpUrl}/mcp/${id}`;

async function expectCalls(toolkit: string, count: number) {
  const calls = async () => (await target.admin.get(api`/toolkits/${toolkit}/calls`)).items;
  await eventually(async () => expect(await calls()).toHaveLength(count));
}

test.each([
  ['streamable', mcp],
  ['stateless', mcp],
  ['streamable', (id: string) => `${target.mcpUrl}/sse?id=${id}`],
])('a bridged tool that is its own upstream is refused, and not retried (%s, %#)', async (transport, urlOf) => {
  const id = uniqueId();
  const kit = await publish(id, [bridged(urlOf(id))]);
  const result = await (await kit.connect({ transport })).call('tool');
  expect([result.isError, textOf(result)]).toEqual([true, expect.stringContaining(LOOP)]);
  await expectCalls(id, LIMITS.hops);
});

test('an http tool that calls itself at its MCP URL is refused', async () => {
  const id = uniqueId();
  const fixed_arguments = rpc('tools/call', { name: 'tool' });
  const kit = await publish(id, [httpTool('tool', mcp(id), { fixed_arguments, ...RETRIED })]);
  expect(textOf(await (await kit.connect()).call('tool'))).toContain(LOOP);
  await expectCalls(id, LIMITS.hops);
});

test(`a chain of ${LIMITS.hops} toolkits works, and its backend is told the count`, async () => {
  const backend = await target.backend(({ headers }) => headers['mcpgw-hops']);
  let kit = await publish(uniqueId(), [httpTool('tool', backend.url)], backend.url);
  for (let hop = 1; hop < LIMITS.hops; hop++) kit = await publish(uniqueId(), [bridged(mcp(kit.id))]);
  for (const transport of TRANSPORTS) {
    expect(await (await kit.connect({ transport })).text('tool')).toBe(`${LIMITS.hops}`);
  }
});

describe('a toolkit whose source is itself', () => {
  let kit: Awaited<ReturnType<typeof publish>>;
  beforeAll(async () => {
    const upstream = target.own(await startUpstream('both'));
    kit = await publish(uniqueId(), [], new URL(upstream.url).origin);
    for (const url of [upstream.url, mcp(kit.id)]) {
      await target.admin.post(api`/toolkits/${kit.id}/import`, { name: 'source', type: 'mcp', url });
    }
  });

  test.each(['streamable', 'stateless'])('refuses prompts, resources and completion on %s', async (transport) => {
    const { client } = await kit.connect({ transport });
    const ref = { type: 'ref/prompt', name: 'hello' };
    await expect(client.getPrompt({ name: 'hello', arguments: { name: 'Bo' } })).rejects.toThrow(LOOP);
    await expect(client.readResource({ uri: NOTE })).rejects.toThrow(LOOP);
    await expect(client.complete({ ref, argument: { name: 'name', value: 'B' } })).rejects.toThrow(LOOP);
  });

  test('stops passing a subscription on, and logs why', async () => {
    // Behind a function URL, the earlier loops' streams outlive their clients, and fill the anonymous callers' share.
    await target.rehearsal?.reset();
    const { client } = await kit.connect({ listen: true });
    await client.subscribeResource({ uri: NOTE });
    const lost = new RegExp(`${LOOP}.*A resource subscription was lost`);
    await eventually(async () => expect(await target.logText()).toMatch(lost), IN_REHEARSAL ? 90_000 : 15_000);
  });
});
