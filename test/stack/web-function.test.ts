import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type App, Stack } from 'aws-cdk-lib';
import { Certificate } from 'aws-cdk-lib/aws-certificatemanager';
import { Key } from 'aws-cdk-lib/aws-kms';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { McpGateway } from '../../lib';
import { CERTIFICATE_ARN } from './every-prop';
import { newApp, Synthesized, text } from './synthesize';

let app: App;
let remove: () => void;
let stack: Synthesized;

beforeAll(async () => {
  ({ app, remove } = await newApp());
  const [platform, other] = [new Stack(app, 'Platform'), new Stack(app, 'Other')];
  const certificate = Certificate.fromCertificateArn(platform, 'Certificate', CERTIFICATE_ARN);
  const domain = { domainName: 'mcp.example.com', certificate };
  const web = new McpGateway(platform, 'Web', {
    webFunction: true,
    streamBudget: 0,
    encryptionKey: new Key(platform, 'Key'),
    handlersDirectory: join(__dirname, '../../examples/handlers'),
    oauth: { issuer: 'https://id.example.com', signIn: { clientId: 'gateway' } },
  });
  web.gatewayFunction.addEnvironment('QUEUE', new Queue(other, 'Queue').queueName);
  new McpGateway(platform, 'Fronted', { webFunction: true, domain });
  new McpGateway(platform, 'Classic', { streamBudget: 0, domain });
  stack = new Synthesized(app, platform);
}, 600_000);
afterAll(() => remove());

const service = (gateway: string) => stack.get(`${gateway}McpWebFunctionRevision`).Properties.ServiceConfig;
const output = (name: string) =>
  Object.entries<{ Value: unknown }>(stack.template.Outputs).flatMap(([id, { Value }]) =>
    id.slice(0, -8) === name ? text(Value) : [],
  );
const alarms = (gateway: string) => stack.ofType('AWS::CloudWatch::Alarm', gateway).map(({ id }) => id.slice(0, -8));

test("it has the gateway function's role and every variable of it, even one that is added later", () => {
  const { Environment, Role } = stack.get('WebMcpFunction').Properties;
  expect(text(Environment.Variables.QUEUE)).toContain('Other');
  expect(service('Web').ExecutionRoleArn).toEqual(Role);
  expect(service('Web').EnvironmentVariables).toEqual({
    ...Environment.Variables,
    NODE_OPTIONS: '--max-semi-space-size=8 --v8-pool-size=1 --expose-gc',
    MCPGW_STREAM_BUDGET: '6400',
    MCPGW_REQUEST_SECONDS: `${service('Web').TimeoutSeconds}`,
    AWS_LAMBDA_NODEJS_ENTRYPOINT: 'index.mjs',
  });
});

test("its code has its entry file and the team's handlers", () => {
  const [copy] = stack.ofType('Custom::S3ObjectCopy', 'Web');
  const folder = join(app.outdir, `asset.${copy.Properties.SourceObjectKey.replace('.zip', '')}`);
  const { AWS_LAMBDA_NODEJS_ENTRYPOINT, MCPGW_HANDLERS_MODULE } = service('Web').EnvironmentVariables;
  expect(
    [AWS_LAMBDA_NODEJS_ENTRYPOINT, MCPGW_HANDLERS_MODULE].filter((file) => !existsSync(join(folder, file))),
  ).toEqual([]);
});

test('it has an output of its own, which the admin and people functions are told, and the function URL stays', () => {
  const url = 'https://<WebMcpWebFunctionEndpoint.DomainName>';
  expect(output('WebWebUrl')).toEqual([url]);
  expect(output('WebMcpUrl')).toEqual([expect.stringContaining('FunctionUrl')]);
  expect(output('ClassicWebUrl')).toEqual([]);
  for (const name of ['WebAdminFunction', 'WebPeopleFunction'])
    expect(stack.variables(name).MCPGW_WEB_MCP_URL).toBe(url);
});

test('its name has the region, since it must be unique among all of them', () => {
  expect(text(stack.get('WebMcpWebFunction').Properties.FunctionName)).toMatch(/^\w{1,40}-<AWS::Region>$/);
});

test('both of its log groups are encrypted and expire, and it may write to them', () => {
  const groups = ['WebMcpWebLogs', 'WebMcpWebLocalLogs'];
  expect(text(service('Web').TelemetryConfig.LoggingConfig.LogGroup)).toBe('<WebMcpWebLogs>');
  expect(text(stack.get('WebMcpWebLocalLogs').Properties.LogGroupName)).toBe('<WebMcpWebLogs>.local');
  for (const name of groups) {
    const { KmsKeyId, RetentionInDays } = stack.get(name).Properties;
    expect([text(KmsKeyId), RetentionInDays]).toEqual(['<Key.Arn>', 30]);
    expect(stack.rights('WebMcpRole')).toContain(`Allow logs:PutLogEvents <${name}.Arn>`);
  }
});

test('no tool may act on it, or on the functions that keep its code', () => {
  const denied = stack.rights('WebOutboundRole').filter((right) => right.startsWith('Deny lambda:*'));
  for (const name of ['WebMcpWebFunction.', 'CustomS3ObjectCopy', 'CustomS3AutoDeleteObjects']) {
    expect(denied).toContainEqual(expect.stringContaining(`<${name}`));
  }
});

test.each([
  ['Fronted', '<FrontedMcpWebFunctionEndpoint.DomainName>'],
  ['Classic', 'FunctionUrl'],
])("%s's domain leads to %s, with the origin secret, and with Authorization on a GET", (gateway, origin) => {
  const { Origins, DefaultCacheBehavior } = stack.get(`${gateway}McpDomainDistribution`).Properties.DistributionConfig;
  expect(text(Origins[0].DomainName)).toContain(origin);
  expect(Origins[0].CustomOriginConfig).toMatchObject({ OriginProtocolPolicy: 'https-only', OriginReadTimeout: 60 });
  expect(text(Origins[0].OriginCustomHeaders[0].HeaderValue)).toContain(`<${gateway}McpDomainOriginSecret>`);
  // AllViewerExceptHostHeader: a policy that lists its headers can't hold Authorization, and Lambda needs its own Host.
  expect(DefaultCacheBehavior.OriginRequestPolicyId).toBe('b689b0a8-53d0-40ab-baf2-68738e2966ac');
});

test('behind a domain it demands that secret, and is known by the domain', () => {
  expect(text(service('Fronted').EnvironmentVariables.MCPGW_ORIGIN_SECRET_ARN)).toBe('<FrontedMcpDomainOriginSecret>');
  expect(output('FrontedWebUrl')).toEqual(['https://mcp.example.com']);
});

test('alarms watch its endpoint', () => {
  const { Namespace, MetricName, Dimensions } = stack.get('WebMonitoringWebErrors').Properties;
  expect([Namespace, MetricName]).toEqual(['AWS/Lambda/Web', 'HTTPResponseStatusClass5XX']);
  expect(Dimensions).toEqual([
    { Name: 'EndpointName', Value: stack.get('WebMcpWebFunctionEndpoint').Properties.EndpointName },
    { Name: 'FunctionName', Value: stack.get('WebMcpWebFunction').Properties.FunctionName },
  ]);
  expect(alarms('Web')).toContain('WebMonitoringWebThrottles');
});

test('refused streams raise no alarm where no host may hold one', () => {
  expect(alarms('Classic')).toContain('ClassicMonitoringGatewayErrors');
  expect(alarms('Classic')).not.toContain('ClassicMonitoringStreamsRefused');
  expect(alarms('Web')).toContain('WebMonitoringStreamsRefused');
});

test.each([
  [{ webStreamBudget: 5 }, /webStreamBudget needs webFunction/],
  [{ webFunction: true, webStreamBudget: -1 }, /webStreamBudget must be a whole number/],
  [{ webFunction: 'false' }, /webFunction must be true or false/],
])('%j is refused', (props, message) => {
  expect(() => new McpGateway(new Stack(), 'Gateway', props as object)).toThrow(message);
});
