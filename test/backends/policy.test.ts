/** The rules are judged as pure functions; the only connections here are to loopback. */
import fc from 'fast-check';
import { targetFault } from '../../lambda/backends/policy-entries';
import { checkTool, checkUrl } from '../../lambda/definitions/check-tool';
import { toolConfigSchema } from '../../lambda/definitions/schemas/tool-config';
import { insideCidrs, isPublicAddress } from '../../lambda/outbound/addresses';
import { Dialer } from '../../lambda/outbound/dialer';
import { notPublic, permitUrl } from '../../lambda/outbound/permit';
import { matchesOrigin, parseOrigin } from '../../lambda/outbound/targets';
import { type Harness, startHarness, toolOf } from './harness';

const DEPLOYED = {
  defaultTargets: 'public-https',
  outboundRoleArn: 'arn:aws:iam::111111111111:role/outbound',
  networks: { corp: { relayFunction: 'relay' } },
  handlers: { audit_lookup: () => 'found' },
};
const ARN = 'arn:aws:lambda:us-east-1:111111111111:function';
const FOREIGN_ARN = 'arn:aws:lambda:eu-west-1:222222222222:function';

const publish = (definition, allowed_targets?) => checkTool(DEPLOYED, { allowed_targets }, toolOf(definition));
const http = (endpoint_url, config?) => ({ endpoint_url, config });
const lambda = (endpoint_url) => ({ endpoint_type: 'lambda', endpoint_url });
const oauth = (token_url) => ({ auth: { type: 'oauth', token_url, client_id: 'a', client_secret: 'b' } });

test.each([
  [http('https://api.example.com:8443/x'), undefined],
  [{ endpoint_type: 'grpc', endpoint_url: 'grpcs://api.example.com/a.B/C' }, undefined],
  [{ endpoint_type: 'internal', name: 'weather_query' }, []],
  [http('https://API.example.com./x'), ['https://api.example.com:443/']],
  [http('https://a.b.example.com'), ['https://*.example.com']],
  [http('https://bücher.example'), ['https://BÜCHER.example']],
  [http('http://old.example.com:81'), ['http://old.example.com:*']],
  [http('http://127.0.0.1:9000'), ['http://127.0.0.1:9000']],
  [http('http://[::1]:9000'), ['http://[::1]:9000']],
  [http('http://10.0.0.5', { network: 'corp' }), ['network:corp']],
  [http('https://x.execute-api.example.com', { auth: 'sigv4:execute-api' }), ['sigv4:execute-api:*.example.com']],
  [{ endpoint_type: 'internal', name: 'audit_lookup' }, ['internal:audit_*']],
  [lambda('billing-a:live'), ['lambda:billing-*']],
  [lambda(`${ARN}:billing-a`), ['lambda:billing-*']],
  [lambda('billing-a'), [`lambda:${ARN}:billing-a`]],
  [lambda(`${FOREIGN_ARN}:f:$LATEST`), [`lambda:${FOREIGN_ARN}:f`]],
])('allows %j under %j', async (tool, targets) => {
  expect(targets?.map(targetFault).filter(Boolean) ?? []).toEqual([]);
  expect(await publish(tool, targets)).toEqual([]);
});

test.each([
  [http('http://api.example.com'), undefined],
  [{ endpoint_type: 'grpc', endpoint_url: 'grpc://api.example.com:1/a.B/C' }, undefined],
  [{ endpoint_type: 'mcp-bridge', endpoint_url: 'https://api.example.com' }, []],
  [http('https://example.com'), ['https://*.example.com']],
  [http('https://badexample.com'), ['https://*.example.com']],
  [http('https://api.example.com.other.test'), ['https://api.example.com']],
  [http('https://api.example.com:8443'), ['https://api.example.com']],
  [http('https://api.example.com', oauth('https://id.other.test/token')), ['https://api.example.com']],
  [http('https://api.example.com', { auth: 'sigv4:s3' }), undefined],
  [http('https://api.example.com', { auth: 'sigv4:s3' }), ['https://*', 'sigv4:sqs:*']],
  [http('https://api.example.com', { network: 'corp' }), undefined],
  [http('https://localhost'), undefined],
  [http('https://2130706433'), undefined],
  [http('https://[::ffff:10.0.0.1]'), undefined],
  [http('http://localhost:9000'), ['http://localhost:9000']],
  [http('http://127.0.0.1:9000'), ['http://127.0.0.1:*', 'http://*:9000', 'http://127.0.0.1:9001']],
  [http('http://10.0.0.5'), ['http://10.0.0.5']],
  [http('http://169.254.0.1'), ['http://169.254.0.1']],
  [{ endpoint_type: 'internal', endpoint_url: 'audit_lookup' }, undefined],
  [lambda('orders'), undefined],
  [lambda('orders'), ['lambda:orders:live']],
  [lambda(`${FOREIGN_ARN}:a-prod`), ['lambda:*-prod', 'lambda:a*']],
  [lambda('222222222222:function:orders'), ['lambda:orders']],
])('refuses %j under %j', async (tool, targets) => {
  await expect(publish(tool, targets)).rejects.toMatchObject({ code: 'forbidden' });
});

test.each([
  [http(undefined), 'endpoint_url is required'],
  [http('api.example.com/x'), 'must start with https://'],
  [http('https://{region}.example.com'), 'no argument or secret may choose'],
  [http('https://example.com{path}'), 'no argument or secret may choose'],
  [http('https://user:marker@example.com'), 'use config.auth'],
  [http('https://example.com', { network: 'constructor' }), "no network named 'constructor'"],
  [http('https://example.com', { parameters: { h: { in: 'header', name: 'Host' } } }), 'only the gateway sets'],
  [http('https://example.com', { body: { content_type: 'text/plain' } }), 'config.body.argument must name'],
  [{ ...http('https://example.com/{id}'), inputSchema: { additionalProperties: false } }, "the argument 'id'"],
  [{ endpoint_type: 'internal', endpoint_url: 'https://example.com' }, 'endpoint_type must say'],
  [{ endpoint_type: 'grpc', endpoint_url: 'grpcs://example.com' }, 'package.Service/Method'],
  [
    { endpoint_type: 'grpc', endpoint_url: 'grpcs://example.com/a.B/C', config: { descriptor: '////' } },
    'FileDescriptorSet',
  ],
  [lambda('not a name'), "a Lambda function's name or ARN"],
  [{ ...lambda('f'), outputSchema: { type: 'thing' } }, 'outputSchema is not a valid JSON Schema'],
])('%j is invalid', async (tool, cause) => {
  const error = await publish(tool, ['https://*', 'network:*', 'lambda:*']).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: 'invalid_request', message: expect.stringContaining(cause) });
  expect(error.message).not.toContain('marker');
});

test.each([
  [{ auth: 'marker' }, 'auth'],
  [{ headers: { 'X-Key': 'marker\r\nX: 1' } }, 'headers.X-Key'],
  [{ headers: { Host: 'a' } }, 'headers.Host'],
  [{ headers: { A: '1', a: '2' } }, 'headers.a'],
  [{ query: { key: '${secret:bad name}' } }, 'query.key'],
  [{ timeout_ms: 840_001 }, 'timeout_ms'],
  [{ parameters: { p: { in: 'path', style: 'form' } } }, 'parameters.p.style'],
])('the config %j is refused at %s', (config, path) => {
  const { issues } = toolConfigSchema.safeParse(config).error;
  expect(issues.map((issue) => issue.path.join('.'))).toEqual([path]);
  expect(issues[0].message).not.toContain('marker');
});

test("a source's URL follows the same rules, and a laptop has none without a list", () => {
  expect(() => checkUrl(DEPLOYED, {}, 'grpc://example.com:1')).toThrow("doesn't allow 'http://example.com:1'");
  const laptop = { ...DEPLOYED, defaultTargets: 'anything' };
  const url = new URL('http://localhost:1');
  expect(permitUrl(laptop, {}, url, {})).toBe('unchecked');
  expect(() => permitUrl(laptop, { allowed_targets: [] }, url, {})).toThrow('policy');
});

test('only global unicast addresses are public', () => {
  const closed =
    '0.0.0.0 10.1.1.1 100.64.0.1 127.0.0.2 169.254.0.1 172.31.0.1 192.168.0.1 198.18.0.1 224.0.0.1 255.255.255.255 ' +
    ':: ::1 ::7f00:1 ::ffff:127.0.0.1 64:ff9b::a00:1 2002:a00:1:: fc00::1 fe80::1 fec0::1 ff02::1';
  expect(closed.split(' ').filter(isPublicAddress)).toEqual([]);
  expect(['8.8.8.8', '172.32.0.1', '::ffff:8.8.8.8', '2606:4700::1'].every(isPublicAddress)).toBe(true);
});

test("a network's CIDRs never reach the relay's own machine by accident", () => {
  const addresses = [
    '10.0.1.1',
    '::ffff:10.0.1.1',
    '10.1.0.1',
    '127.0.0.1',
    '::1',
    '169.254.0.1',
    'fd00:ec2::1',
    '0.0.0.0',
  ];
  expect(addresses.filter(insideCidrs(['10.0.0.0/16']))).toEqual(addresses.slice(0, 2));
  expect(addresses.filter(insideCidrs(['0.0.0.0/0', '::/0', '127.0.0.0/1']))).toEqual(addresses.slice(0, 3));
  expect(addresses.filter(insideCidrs(['127.0.0.1/32']))).toEqual(['127.0.0.1']);
});

test("an origin entry matches that origin's URLs and no others", () => {
  const url = fc.webUrl({ authoritySettings: { withPort: true } }).filter((text) => URL.canParse(text));
  const property = fc.property(url, url, (first, second) => {
    const [a, b] = [new URL(first), new URL(second)];
    const pattern = parseOrigin(a.origin);
    return matchesOrigin(pattern, a) && matchesOrigin(pattern, b) === (a.origin === b.origin);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
  const malformed = [
    'example.com',
    'https://example.com/v1',
    'https://a*.com',
    'https://u@a.com',
    'lambda:',
    'sigv4:s3',
  ];
  expect(malformed.filter(targetFault)).toEqual(malformed);
});

describe('at each call', () => {
  let harness: Harness;
  beforeAll(async () => {
    harness = await startHarness(DEPLOYED);
  });
  afterAll(() => harness.close());

  test('the policy is asked again, even with a connection open', async () => {
    const backend = await harness.backend();
    await harness.text(http(backend.url), {}, { policy: { allowed_targets: [backend.url] } });
    expect(await harness.error(http(backend.url))).toContain("policy doesn't allow");
    expect(await harness.error(http(backend.url), {}, { policy: { allowed_targets: ['http://*'] } })).toContain(
      'public',
    );
    expect(backend.requests).toHaveLength(1);
    expect(await harness.error({ endpoint_type: 'internal', name: 'audit_lookup' })).toContain('internal:audit_lookup');
  });

  test('a name is judged by the address that it resolves to', async () => {
    const backend = await harness.backend();
    const url = new URL(backend.url.replace('127.0.0.1', 'localhost'));
    const request = { url, method: 'GET', headers: {}, signal: new AbortController().signal };
    await expect(new Dialer(isPublicAddress, notPublic).send(request)).rejects.toThrow(
      "'localhost' is not at a public",
    );
    expect(backend.requests).toEqual([]);
    expect((await new Dialer(() => true, notPublic).send(request)).status).toBe(200);
  });
});

test('a config keeps an argument named __proto__', () => {
  const json = '{"parameters":{"__proto__":{"in":"query"}}}';
  expect(JSON.stringify(toolConfigSchema.parse(JSON.parse(json)))).toBe(json);
});
