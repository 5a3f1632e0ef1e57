/** What the gateway does wrong itself counts in `Faults`, once, wherever it shows. */
import { hash } from 'node:crypto';
import { readSecret } from '../../lambda/handlers/lookups';
import { rpc, Wire } from '../fixtures/wire';
import { startBackend } from '../support/backend';
import { startGateway } from '../support/gateway';
import { httpTool } from '../support/site';

const environment = { ...process.env };
/** Undefined while Secrets Manager refuses it. */
let rootSecret: string | undefined;
let gateway;

beforeAll(async () => {
  const secretsManager = await startBackend((_, response) =>
    rootSecret ? { SecretString: rootSecret } : response.writeHead(400).end('{"__type":"AccessDeniedException"}'),
  );
  Object.assign(process.env, {
    AWS_ENDPOINT_URL_SECRETS_MANAGER: secretsManager.url,
    AWS_REGION: 'us-east-1',
    AWS_ACCESS_KEY_ID: 'dummy',
    AWS_SECRET_ACCESS_KEY: 'dummy',
  });
  const rootKey = async () => hash('sha256', await readSecret('root'), 'buffer');
  gateway = await startGateway({ metrics: true, rootKey });
  gateway.own(secretsManager);
});
afterAll(() => {
  process.env = environment;
  return gateway.close();
});

/** Publishes a tool that needs a secret, and then changes what Secrets Manager says of the root. */
async function publishThen(secret: string | undefined) {
  rootSecret = 'first';
  const { url } = await gateway.backend();
  const { id } = await gateway.toolkit({
    tools: [httpTool('tool', url, { config: { auth: 'bearer:a-backend-token' } })],
  });
  await gateway.settle();
  rootSecret = secret;
  gateway.logs.length = 0;
  return id;
}

const call = async (id: string) => (await new Wire(gateway.url, id).post(rpc('tools/call', { name: 'tool' }))).json;
async function faults() {
  await gateway.settle();
  return gateway.logs.reduce((sum, line) => sum + (line.Faults ?? 0), 0);
}

test('a root secret that can’t be read, in a call', async () => {
  const { error } = await call(await publishThen(undefined));
  expect([error.data.code, await faults()]).toEqual(['unavailable', 1]);
  expect(gateway.logs.find(({ level }) => level === 'ERROR').err.cause.name).toBe('AccessDeniedException');
});

test('a root secret that can’t be read, in an admin request', async () => {
  const id = await publishThen(undefined);
  const { status } = await gateway.admin.request('PUT', `/api/toolkits/${id}/secrets/token`, { value: 'a-value' });
  expect([status, await faults()]).toEqual([503, 1]);
});

test('a root secret that decrypts nothing', async () => {
  const { result } = await call(await publishThen('second'));
  expect([result.isError, await faults()]).toEqual([true, 1]);
});

test('work that fails after its reply', async () => {
  gateway.logs.length = 0;
  gateway.parts.background.defer(() => Promise.reject(new Error('failed')));
  expect(await faults()).toBe(1);
});
