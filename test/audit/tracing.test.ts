import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createAudit } from '../../lambda/audit/create-audit';
import { textResult, toolError } from '../../lambda/mcp/rpc';
import { post, rpc } from '../fixtures/plain-requests';
import { type Backend, startBackend } from '../support/backend';
import { startGateway, type TestGateway } from '../support/gateway';
import { httpTool } from '../support/site';
import { callFacts } from './facts';

const [TRACE, PARENT] = ['4bf92f3577b34da6a3ce929d0e0e4736', '00f067aa0ba902b7'];

let gateway: TestGateway;
let collector: Backend;

beforeAll(async () => {
  collector = await startBackend(() => ({}));
  gateway = await startGateway({ tracing: collector.url });
  gateway.own(collector);
});
afterAll(() => gateway.close());

async function tracedCall(headers: Record<string, string>) {
  const backend = await gateway.backend();
  const { id } = await gateway.toolkit({ tools: [httpTool('track', backend.url)] });
  await post(`${gateway.url}/mcp/${id}`, headers, rpc('tools/call', { name: 'track', arguments: { card: '4111' } }));
  await gateway.settle();
  const exports = collector.requests.splice(0);
  const spans = exports.flatMap(({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans);
  return { id, exports, spans, received: backend.requests[0].headers };
}

test("a call's span joins the client's trace, and the backend's joins the call's", async () => {
  const { id, exports, spans, received } = await tracedCall({
    traceparent: `00-${TRACE}-${PARENT}-01`,
    tracestate: 'a=1',
  });

  expect(exports).toMatchObject([{ url: '/v1/traces', body: expect.not.stringContaining('card') }]);
  expect(spans).toMatchObject([{ traceId: TRACE, parentSpanId: PARENT, name: 'tools/call track' }]);
  expect(spans[0].attributes).toContainEqual({ key: 'mcpgw.toolkit', value: { stringValue: id } });
  expect(received).toMatchObject({ traceparent: `00-${TRACE}-${spans[0].spanId}-01`, tracestate: 'a=1' });
});

test('a call with no valid context begins a trace', async () => {
  const { spans, received } = await tracedCall({ traceparent: 'nonsense', tracestate: 'a=1' });
  expect(spans[0]).not.toHaveProperty('parentSpanId');
  expect(received.traceparent).toBe(`00-${spans[0].traceId}-${spans[0].spanId}-01`);
  expect(received.tracestate).toBeUndefined();
});

test('a trace that the client did not sample passes through without a span', async () => {
  const { spans, received } = await tracedCall({ traceparent: `00-${TRACE}-${PARENT}-00` });
  expect(spans).toEqual([]);
  expect(received.traceparent).toMatch(new RegExp(`^00-${TRACE}-\\w{16}-00$`));
});

test('a collector that fails costs a log line, not the call', async () => {
  const broken = await gateway.backend((_request, response) => response.writeHead(500).end());
  const audit = createAudit({ ...gateway.parts, settings: { ...gateway.parts.settings, tracing: broken.url } });
  expect(await audit.call(callFacts(), async () => textResult('done'))).toEqual(textResult('done'));
  await gateway.settle();
  expect(JSON.stringify(gateway.logs)).toContain('collector answered 500');
});

test("a user and password in the collector's URL are sent as Basic credentials, and never logged", async () => {
  const guarded = await gateway.backend((_request, response) => response.writeHead(401).end());
  const tracing = guarded.url.replace('//', '//ada:hunter%402@');
  const audit = createAudit({ ...gateway.parts, settings: { ...gateway.parts.settings, tracing } });
  await audit.call(callFacts(), async () => textResult('done'));
  await gateway.settle();

  expect(JSON.stringify(gateway.logs)).not.toContain('hunter');
  expect(guarded.requests).toMatchObject([{ headers: { authorization: `Basic ${btoa('ada:hunter@2')}` } }]);
});

test("the collector's stored credentials are read once, and again after it refuses them", async () => {
  let current = 'ada:first';
  const guarded = await gateway.backend(({ headers }, response) =>
    response.writeHead(headers.authorization === `Basic ${btoa(current)}` ? 200 : 401).end(),
  );
  const settings = { ...gateway.parts.settings, tracing: guarded.url, collectorCredentials: async () => current };
  const audit = createAudit({ ...gateway.parts, settings });
  for (current of ['ada:first', 'ada:second', 'ada:second']) {
    await audit.call(callFacts(), async () => textResult('done'));
    await gateway.settle();
  }

  const sent = guarded.requests.map(({ headers }) => atob(headers.authorization.slice('Basic '.length)));
  expect(sent).toEqual(['ada:first', 'ada:first', 'ada:second']);
});

test("X-Ray's daemon gets a segment in the invocation's trace", async () => {
  const daemon = gateway.own(createSocket('udp4').bind(0, '127.0.0.1'));
  await once(daemon, 'listening');
  const root = `1-${TRACE.slice(0, 8)}-${TRACE.slice(8)}`;
  process.env.AWS_XRAY_DAEMON_ADDRESS = `127.0.0.1:${daemon.address().port}`;
  process.env._X_AMZN_TRACE_ID = `Root=${root};Parent=${PARENT};Sampled=1;Lineage=1:a87bd80c:0`;
  const packet = once(daemon, 'message');

  const audit = createAudit({ ...gateway.parts, settings: { ...gateway.parts.settings, tracing: 'xray' } });
  await audit.call(callFacts(), async () => toolError('No'));
  const [header, segment] = String((await packet)[0])
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(header).toEqual({ format: 'json', version: 1 });
  expect(segment).toMatchObject({
    trace_id: root,
    parent_id: PARENT,
    error: true,
    annotations: { gen_ai_tool_name: 'track' },
  });
  expect(segment.start_time).toBeCloseTo(Date.now() / 1000, -3);
});
