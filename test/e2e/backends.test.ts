import { api } from '../../lambda/admin-client/client';
import { startShop } from '../fixtures/grpc-shop';
import { TRANSPORTS, textOf } from '../support/clients';
import { eventually } from '../support/eventually';
import { httpTool } from '../support/site';
import { startTarget, type Target } from '../support/target';

let target: Target;
beforeAll(async () => {
  target = await startTarget();
});
afterAll(() => target.close());

async function publish(answer, toolsAt) {
  const backend = await target.backend(answer);
  const kit = await target.toolkit({ tools: toolsAt(backend.url) }, { allowed_targets: [backend.url] });
  return { backend, kit };
}

test.each(TRANSPORTS)(
  "over %s, a backend sees its own token and the caller's trace, never the caller's key",
  async (transport) => {
    const png = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 255]);
    const { backend, kit } = await publish(
      (_request, response) => response.setHeader('content-type', 'image/png').end(png),
      (url) => [httpTool('chart', url, { config: { auth: 'bearer:backend-token' } })],
    );
    const { client } = await kit.connect({ transport });
    const _meta = {
      traceparent: '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01',
      tracestate: 'a=1',
      baggage: 'b=2',
    };
    const { content } = await client.callTool({ name: 'chart', arguments: {}, _meta });
    expect(content).toEqual([{ type: 'image', mimeType: 'image/png', data: png.toString('base64') }]);
    expect(backend.requests[0].headers).toMatchObject({ authorization: 'Bearer backend-token', ..._meta });
    expect(JSON.stringify(backend.requests)).not.toContain(kit.key);
  },
);

test('a 64-bit integer keeps its digits to the backend and back', async () => {
  const outputSchema = { type: 'object', properties: { n: { type: 'integer' } } };
  const { backend, kit } = await publish(undefined, (url) => [
    httpTool('echo', url, { inputSchema: outputSchema, outputSchema }),
  ]);
  const response = await fetch(`${target.mcpUrl}/mcp/${kit.id}`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${kit.key}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': '2025-11-25',
    },
    body: '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"n":9007199254740993}}}',
  });
  expect(await response.text()).toContain('"structuredContent":{"n":9007199254740993}');
  expect(backend.requests[0].body).toBe('{"n":9007199254740993}');
});

test('a credential that the backend echoes is in no result, read, plan, record or log line', async () => {
  const config = { auth: 'bearer:marker-in-auth', headers: { 'X-Api-Key': 'marker-in-header' } };
  const { backend, kit } = await publish(
    ({ url, headers, body }, response) =>
      response.writeHead(JSON.parse(body).status).end(JSON.stringify([url, headers])),
    (url) => [httpTool('leaky', `${url}/?api_key=marker-in-url`, { config })],
  );
  const { call } = await kit.connect();
  const seen = [await call('leaky', { status: 200 }), await call('leaky', { status: 500 })];
  expect(JSON.stringify(backend.requests[0]).match(/marker-in-\w+/g)).toHaveLength(3);
  await backend.close();
  seen.push(await call('leaky', { status: 200 }));

  const base = api`/toolkits/${kit.id}`;
  await eventually(async () => expect((await target.admin.get(`${base}/calls`)).items).toHaveLength(3));
  for (const path of ['', '/tools/leaky', '/manifest', '/revisions', '/revisions/1', '/secrets', '/calls']) {
    seen.push(await target.admin.get(base + path));
  }
  const changed = httpTool('leaky', backend.url, { config: { auth: 'bearer:marker-in-plan' } });
  seen.push(await target.admin.put(`${base}/manifest?dry_run=true`, { id: kit.id, name: 'x', tools: [changed] }));
  expect(JSON.stringify(seen) + (await target.logText())).not.toContain('marker-in');
});

test('a rotated secret reaches the backend', async () => {
  const { backend, kit } = await publish(undefined, () => []);
  const base = api`/toolkits/${kit.id}`;
  await target.admin.put(`${base}/secrets/token`, { value: 'first' });
  await target.admin.post(
    `${base}/tools`,
    httpTool('run', backend.url, { config: { auth: 'bearer:${secret:token}' } }),
  );
  const { text } = await kit.connect();
  const sentToken = async () => (await text('run')) && backend.requests.at(-1).headers.authorization;
  expect(await sentToken()).toBe('Bearer first');
  await target.admin.put(`${base}/secrets/token`, { value: 'second' });
  await eventually(async () => expect(await sentToken()).toBe('Bearer second'));
});

test('a backend that hangs holds up no other call', async () => {
  const held = [];
  const { kit } = await publish(
    ({ url }, response) => (url === '/hang' ? void held.push(response) : 'fine'),
    (url) => [httpTool('hang', `${url}/hang`), httpTool('work', url)],
  );
  const { call, text } = await kit.connect();
  const hanging = call('hang');
  await eventually(() => held.length === 1);
  expect(await text('work')).toBe('fine');
  held[0].destroy();
  expect(await hanging).toMatchObject({ isError: true });
});

test('a gRPC server is imported after a dry run, called, and refreshed without change', async () => {
  const shop = target.own(await startShop());
  const kit = await target.toolkit({}, { allowed_targets: [shop.url] });
  const base = api`/toolkits/${kit.id}`;
  const source = { type: 'grpc', url: shop.url, exclude: { names: ['*_Hang'] } };
  const { toolNames, call } = await kit.connect();

  const plan = await target.admin.post(`${base}/import?dry_run=true`, source);
  expect(plan).toMatchObject({ added: expect.arrayContaining(['Orders_Echo']), skipped: [{ name: 'Orders_Watch' }] });
  expect(await toolNames()).toEqual([]);
  const { revision } = await target.admin.post(`${base}/import`, source);
  expect(await toolNames()).toEqual(['Orders_Echo', 'Orders_Fail', 'Orders_Repeat', 'Orders_Wrap']);
  expect(textOf(await call('Orders_Echo', { orderId: '9007199254740993' }))).toContain('"orderId":"9007199254740993"');
  expect(await target.admin.post(`${base}/sources/grpc/refresh`, {})).toMatchObject({ revision, changed: [] });
});
