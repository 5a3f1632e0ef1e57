/** Loops that the end-to-end target can't make: between two gateways, under tracing, and through the admin API. */
import { LIMITS } from '../../lambda/core/limits';
import { rpc, Wire } from '../fixtures/wire';
import { startBackend } from '../support/backend';
import { textOf } from '../support/clients';
import { startGateway } from '../support/gateway';
import { httpTool } from '../support/site';

const LOOP = `a loop: the request has already passed the limit of ${LIMITS.hops} gateways`;

let plain;
let traced;
beforeAll(async () => {
  const collector = await startBackend(() => ({}));
  [plain, traced] = await Promise.all([startGateway(), startGateway({ tracing: collector.url })]);
  plain.own(collector);
});
afterAll(() => traced.close().then(() => plain.close()));

test('two gateways that bridge to each other refuse the loop', async () => {
  const to = ({ url }) => ({
    id: 'ring',
    tools: [httpTool('tool', `${url}/mcp/ring`, { endpoint_type: 'mcp-bridge' })],
  });
  await Promise.all([plain.toolkit(to(traced)), traced.toolkit(to(plain))]);
  expect(textOf(await (await plain.connect('ring')).call('tool'))).toContain(LOOP);
});

test('a tool that calls itself through the admin API is refused', async () => {
  const path = '/api/toolkits/admin-ring/tools/tool/call';
  await plain.toolkit({ id: 'admin-ring', tools: [httpTool('tool', plain.url + path)] });
  expect(textOf(await plain.admin.post(path, {}))).toContain(LOOP);
});

test.each([
  [`${LIMITS.hops - 1}`, 200],
  [`${LIMITS.hops}`, 508],
  ['-9', 400],
])('a request whose count is %s gets %d', async (hops, status) => {
  expect((await new Wire(plain.url, 'weather').post(rpc('ping'), { 'mcpgw-hops': hops })).status).toBe(status);
});
