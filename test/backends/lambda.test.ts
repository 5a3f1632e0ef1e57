/** Against a server that speaks Lambda's Invoke API and STS, so that the real SDK's retries and errors are in play. */
import type { Answer, Backend } from '../support/backend';
import { startBackend } from '../support/backend';
import { type Harness, startHarness } from './harness';

const ROLE = 'arn:aws:iam::111111111111:role/outbound';

let harness: Harness;
let service: Backend;
let sts: Backend;
let answer: Answer;
beforeAll(async () => {
  service = await startBackend((request, response) => answer(request, response));
  sts = await startBackend(() => {
    const expiration = new Date(harness.platform.clock.now() + 3_600_000).toISOString();
    const fields = `<AccessKeyId>OUTBOUND</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>`;
    const credentials = `<Credentials>${fields}<Expiration>${expiration}</Expiration></Credentials>`;
    return `<AssumeRoleResponse><AssumeRoleResult>${credentials}</AssumeRoleResult></AssumeRoleResponse>`;
  });
  process.env.AWS_ENDPOINT_URL_STS = sts.url;
  harness = await startHarness({ lambdaEndpoint: service.url, outboundRoleArn: ROLE });
  harness.own(service);
  harness.own(sts);
});
afterAll(() => harness.close());

function functionThat(respond: Answer, rest = {}) {
  answer = respond;
  service.requests.length = 0;
  return { endpoint_type: 'lambda', endpoint_url: 'orders', ...rest };
}

const refusing = (status, type) => (_request, response) =>
  response.writeHead(status, { 'x-amzn-errortype': type }).end(JSON.stringify({ message: `User ${ROLE} may not` }));
const custom = () => JSON.parse(atob(service.requests[0].headers['x-amz-client-context'])).custom;

test('invokes an alias in another account and region as the outbound role, which it assumes once', async () => {
  const endpoint_url = 'arn:aws:lambda:eu-west-1:222222222222:function:orders:live';
  const tool = functionThat(() => '{"id": 9007199254740993}', { endpoint_url });
  const texts = await Promise.all([harness.text(tool, { a: 1 }), harness.text(tool, { a: 1 })]);
  expect(texts[0]).toBe('{"id": 9007199254740993}');
  const { url, body, headers } = service.requests[0];
  expect([url, body]).toEqual([`/2015-03-31/functions/${encodeURIComponent(endpoint_url)}/invocations`, '{"a":1}']);
  expect(headers.authorization).toMatch(/Credential=OUTBOUND\/\d+\/eu-west-1\/lambda/);
  expect(custom()).toEqual({ toolkit: 'kit', tool: 'tool', caller: 'key:k1', request_id: 'request-1' });
  expect(sts.requests.map((request) => new URLSearchParams(request.body).get('RoleArn'))).toEqual([ROLE]);
});

test("passes the trace context, less what doesn't fit", async () => {
  const trace = { traceparent: '00-1-2-01', tracestate: 'a=1', baggage: `big=${'x'.repeat(4_000)}` };
  await harness.text(
    functionThat(() => 'null'),
    {},
    { trace },
  );
  expect(custom()).toMatchObject({ traceparent: '00-1-2-01', tracestate: 'a=1' });
  expect(custom().baggage).toBeUndefined();
});

test('gives a returned string as text, and an MCP result only when told to', async () => {
  expect(await harness.text(functionThat(() => '"two\\nlines"'))).toBe('two\nlines');
  const result = { content: [{ type: 'text', text: 'no' }], isError: true };
  expect(await harness.text(functionThat(() => result))).toBe(JSON.stringify(result));
  expect(await harness.call(functionThat(() => result, { config: { result: 'mcp' } }))).toEqual(result);
});

test.each([
  [{ errorType: 'TypeError', errorMessage: 'No order 7', trace: ['at /var/task/index.js'] }, 'TypeError: No order 7'],
  [{ errorMessage: 'Error: boom\n    at handler (/var/task/index.js:1:1)' }, 'Error: boom'],
  [{ errorMessage: "Cannot find module 'x'\nRequire stack:\n- /var/task/index.js" }, "Cannot find module 'x'"],
  ['Segmentation fault in /var/task', 'it gave no reason'],
])("a function's error %j has no stack trace, and is never retried", async (payload, text) => {
  const respond = (_request, response) => {
    response.setHeader('x-amz-function-error', 'Unhandled');
    return payload;
  };
  const tool = functionThat(respond, { config: { retry: 2 }, annotations: { idempotentHint: true } });
  expect(await harness.error(tool)).toBe(`The function failed: ${text}`);
  expect(service.requests).toHaveLength(1);
});

test.each([
  ['a reset', (_request, response) => response.destroy(), 'may have run', 1],
  ['a 500', refusing(500, 'ServiceException'), 'may have run', 1],
  ['a denial', refusing(403, 'AccessDeniedException'), 'access denied', 1],
  ['a throttle, which runs nothing', refusing(429, 'TooManyRequestsException'), 'throttled', 2],
])('after %s it invokes once, and again only if that is safe', async (_name, respond, cause, withRetry) => {
  const text = await harness.error(functionThat(respond));
  expect(text).toContain(cause);
  expect(text).not.toContain('111111111111');
  expect(service.requests).toHaveLength(1);
  await harness.error(functionThat(respond, { config: { retry: 1 } }));
  expect(service.requests).toHaveLength(withRetry);
});

test('stops waiting at timeout_ms', async () => {
  expect(await harness.error(functionThat(() => {}, { config: { timeout_ms: 200 } }))).toContain('timed out');
});
