/** The `oauth` and `tracing` props, and the metrics, on a stack of their own. */
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { SecretValue, Stack } from 'aws-cdk-lib';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { GatewayTracing, McpGateway } from '../../lib';
import { post } from '../fixtures/plain-requests';
import { oauthUser, startOpenIdProvider } from '../fixtures/sign-in';
import { Cloud } from '../rehearsal/cloud';
import { createControls } from '../rehearsal/controls';
import { deployStack, siteOf } from '../rehearsal/deploy';
import { deniedToFunctions } from '../rehearsal/report';
import { type Backend, startBackend } from '../support/backend';
import { textOf } from '../support/clients';
import { eventually } from '../support/eventually';
import { httpTool, type Site } from '../support/site';

let cloud: Cloud;
let site: Site;
let collector: Backend;
let controls: ReturnType<typeof createControls>;

beforeAll(async () => {
  cloud = await Cloud.start();
  collector = await startBackend(() => ({}));
  const provider = await startOpenIdProvider(['orders:use']);
  const oauth = { issuer: provider.issuer, scopes: { 'orders:use': ['orders'] } };
  const stack = await deployStack(cloud, (app) => {
    const scope = new Stack(app, 'Platform');
    const credentials = new Secret(scope, 'Collector', { secretStringValue: SecretValue.unsafePlainText('otel:pass') });
    const tracing = GatewayTracing.collector(collector.url, { credentials });
    new McpGateway(scope, 'Gateway', { gatewayName: 'main', oauth, tracing });
    return scope;
  });
  controls = createControls(cloud, stack);
  site = siteOf(stack, cloud.iam.operator);
  for (const each of [cloud, collector, provider]) site.own(each);
}, 300_000);
afterAll(() => site.close());

test("the issuer's metadata is served on the gateway's origin", async () => {
  const { issuer, token_endpoint } = await (
    await fetch(`${site.mcpUrl}/.well-known/oauth-authorization-server`)
  ).json();
  expect(token_endpoint).toBe(`${issuer}/token`);
  expect(issuer).not.toBe(site.mcpUrl);
});

test.each(['/mcp/orders', '/mcp?id=orders'])('a user signs in at %s, and the call is traced', async (path) => {
  const backend = await site.backend(() => 'Shipped');
  await site.toolkit({ id: 'orders', tools: [httpTool('track', backend.url)] }, { allowed_targets: [backend.url] });
  const url = new URL(site.mcpUrl + path);
  expect((await post(url.href)).headers.has('www-authenticate')).toBe(false);

  const user = oauthUser('ada');
  const [refused, admitted] = [0, 1].map(() => new StreamableHTTPClientTransport(url, { authProvider: user }));
  const newClient = () => site.own(new Client({ name: 'test', version: '1' }));
  await expect(newClient().connect(refused)).rejects.toThrow('Unauthorized');
  await refused.finishAuth(user.saved.answer.get('code'));
  const client = newClient();
  await client.connect(admitted);
  expect(textOf(await client.callTool({ name: 'track' }))).toBe('Shipped');

  const spanId = String(backend.requests[0].headers.traceparent).split('-')[2];
  await eventually(() =>
    expect(collector.requests.find(({ body }) => body.includes(spanId))?.body).toContain('token:ada'),
  );
  expect(collector.requests[0].headers.authorization).toBe(`Basic ${btoa('otel:pass')}`);
  const metrics = (await controls.logs('gateway'))
    .filter((line) => line.includes('"_aws"'))
    .map((line) => JSON.parse(line));
  expect(metrics).toContainEqual(expect.objectContaining({ Gateway: 'main', Denials: expect.any(Number) }));
  expect(deniedToFunctions(cloud)).toEqual([]);
});
