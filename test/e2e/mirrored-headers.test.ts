import { rpc, Wire } from '../fixtures/wire';
import { httpTool } from '../support/site';
import { startTarget } from '../support/target';

let target;
let backend;
let wire: Wire;
beforeAll(async () => {
  target = await startTarget();
  backend = await target.backend();
  const properties = { n: { type: 'integer', 'x-mcp-header': 'N' } };
  const tools = [httpTool('echo', backend.url, { inputSchema: { type: 'object', properties } })];
  const kit = await target.toolkit({ tools }, { allowed_targets: [backend.url] });
  wire = new Wire(target.mcpUrl, kit.id, kit.key);
});
afterAll(() => target.close());

const initialize = (protocolVersion) => rpc('initialize', { protocolVersion, capabilities: {} });
const call = rpc('tools/call', { name: 'echo', arguments: { n: 16 } });
const notification = { jsonrpc: '2.0', method: 'notifications/initialized' };
const claiming = rpc('ping', { _meta: { 'io.modelcontextprotocol/protocolVersion': '2025-06-18' } }, 2);

test.each([
  ['initialize', initialize('2025-11-25'), { 'mcp-protocol-version': '1999-01-01' }, -32022],
  ['initialize', initialize('2025-11-25'), { 'mcp-method': 'tools/list' }, -32020],
  ['a notification', notification, { 'mcp-protocol-version': 'newest' }, -32022],
  ['a notification', notification, { 'mcp-method': 'ping' }, -32020],
  ['an older call', call, { 'mcp-method': 'tools/list' }, -32020],
  ['an older call', call, { 'mcp-name': 'harmless' }, -32020],
  ['an older call', call, { 'mcp-param-n': '1' }, -32020],
  ['an older call', call, { 'mcp-param-n': '0x10' }, -32020],
  ['an older call', call, { 'mcp-method': `=?base64?${btoa('tools/call')}?=` }, -32020],
  ['a batch', [rpc('ping', {}, 2), call], { 'mcp-method': 'ping' }, -32020],
  ['a batch', [call, claiming], { 'mcp-protocol-version': '2025-03-26' }, -32020],
])('%s (%#) with a header that is untrue is refused, and nothing runs', async (_, body, headers, code) => {
  const { status, json } = await wire.post(body, headers);
  expect([status, json.error.code, backend.requests.length]).toEqual([400, code, 0]);
});

test('an older revision needs no such header, and may send those that are true', async () => {
  for (const headers of [{}, { 'mcp-method': 'tools/call', 'mcp-name': 'echo', 'mcp-param-n': '16.0' }]) {
    expect((await wire.post(call, headers)).json.result.content[0].text).toBe('{"n":16}');
  }
});

test('a newer client that names its proposal in the header too is offered a revision', async () => {
  const { json } = await wire.post(initialize('2099-01-01'), { 'mcp-protocol-version': '2099-01-01' });
  expect(json.result.protocolVersion).toBe('2025-11-25');
});
