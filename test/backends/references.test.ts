import { withFixedArguments } from '../../lambda/calls/fixed-arguments';
import { startShop } from '../fixtures/grpc-shop';
import type { Backend } from '../support/backend';
import { type Harness, OWNER, startHarness } from './harness';

const SECRET = 'marker-of-the-secret';

let harness: Harness;
let backend: Backend;
const handled = [];
beforeAll(async () => {
  harness = await startHarness({
    handlers: {
      echo: (args) => handled.push(args) && JSON.stringify(args),
      throws: ({ key }) => Promise.reject(new Error(`Refused ${key}`)),
    },
  });
  backend = await harness.backend();
  await harness.secrets.put(OWNER, 'key', SECRET);
});
afterAll(() => harness.close());

const toolWith = ({ path = '', ...config }) => ({ endpoint_url: backend.url + path, config });
async function sent(definition, org) {
  await harness.text(toolWith(definition), {}, { attributes: { org, 'https://a.example/?org': org } });
  const { url, headers } = backend.requests.at(-1);
  return [url, ...Object.values(headers)];
}

test.each([
  [{ headers: { 'X-Org': 'of ${caller:org}' } }, 7, 'of 7'],
  [{ headers: { 'X-Org': '${caller:org}' } }, ['a', 'b'], '["a","b"]'],
  [{ headers: { 'X-Org': '${caller:org}/${secret:key}' } }, '${secret:key}', `\${secret:key}/${SECRET}`],
  [{ headers: { Cookie: 'org=${caller:org}' } }, 'acme', 'org=acme'],
  [{ query: { org: '${caller:org}' } }, 'a&admin=1#', '/?org=a%26admin%3D1%23'],
  [{ path: '/?org=${caller:org}&b=1' }, '${secret:key}&', '/?org=%24%7Bsecret%3Akey%7D%26&b=1'],
  [{ path: '/orgs/${caller:org}/x' }, '../a?b#é', '/orgs/..%2Fa%3Fb%23%C3%A9/x'],
  [{ path: '/orgs/${caller:org}/x' }, '%2e%2e', '/orgs/%252e%252e/x'],
  [{ path: '/${caller:https://a.example/?org}' }, 'acme', '/acme'],
  [{ auth: 'bearer:${caller:org}' }, 'own-token', 'Bearer own-token'],
  [{ auth: 'basic:${caller:org}:${secret:key}' }, 'ada', `Basic ${btoa(`ada:${SECRET}`)}`],
])('%j sends the attribute %j as data', async (definition, org, expected) => {
  expect(await sent(definition, org)).toContain(expected);
});

test.each([
  [{ headers: { 'X-Org': '${caller:org}' } }, 'a\r\nx-admin: 1', 'goes in a header'],
  [{ headers: { 'X-Org': '${caller:org}' } }, 'acme ', 'goes in a header'],
  [{ headers: { Cookie: 'org=${caller:org}' } }, 'a;admin=1', 'goes in a cookie'],
  [{ path: '/orgs/${caller:org}/x' }, '..', 'is part of the path'],
  [{ auth: 'basic:${caller:org}:word' }, 'admin:', 'goes in basic authentication'],
  [{ headers: { 'X-Org': '${caller:org}' } }, undefined, "which the caller's credential lacks"],
  [{ query: { org: '${caller:org}' } }, '', "which the caller's credential lacks"],
])('%j sends nothing for the attribute %j', async (definition, org, cause) => {
  const before = backend.requests.length;
  const error = await harness.error(toolWith(definition), {}, { attributes: { org } });
  expect([error.includes("'org'"), error]).toEqual([true, expect.stringContaining(cause)]);
  expect(backend.requests).toHaveLength(before);
});

test('an argument does not replace a query field that reads the caller', async () => {
  const tool = toolWith({ path: '/?a=${caller:org}', method: 'GET', query: { b: '${caller:org}' } });
  await harness.text(tool, { a: 'other', B: 'other' }, { attributes: { org: 'acme' } });
  expect(backend.requests.at(-1).url).toBe('/?a=acme&b=acme');
});

test.each([
  [{ client_id: '${caller:org}' }],
  [{ scope: 'org:${caller:org}' }],
  [{ audience: '${caller:org}' }],
  [{ path: '/${caller:org}/token' }],
])('an OAuth token is kept for each value that %j reads', async ({ path = '', ...fields }) => {
  const issuer = await harness.backend(() => ({ access_token: `token-${issuer.requests.length}` }));
  const auth = { type: 'oauth', token_url: issuer.url + path, client_id: 'me', client_secret: 'word', ...fields };
  const tokens = [];
  for (const org of ['acme', 'globex', 'acme'])
    tokens.push((await sent({ auth }, org)).find((each) => /^Bearer/.test(each)));
  expect(tokens).toEqual(['Bearer token-1', 'Bearer token-2', 'Bearer token-1']);
  expect(JSON.stringify(issuer.requests)).not.toContain('caller');
});

describe('a secret in fixed arguments', () => {
  const fixed_arguments = {
    login: [{ key: '${secret:key}', as: '${caller:org}:${secret:key}' }],
    org: '${caller:org}',
    script: 'cd ${HOME}',
  };
  const context = { attributes: { org: '${secret:key}' }, policy: { allowed_targets: ['internal:*'] } };

  test('is still a reference when they are added', () => {
    expect(JSON.stringify(withFixedArguments({}, fixed_arguments, context))).not.toContain(SECRET);
  });

  test("reaches the backend only where the definition names it, and doesn't come back", async () => {
    const tool = { name: 'echo', endpoint_type: 'internal', fixed_arguments };
    expect(await harness.text(tool, { free: '${secret:key}' }, context)).not.toContain(SECRET);
    expect(handled.at(-1)).toEqual({
      free: '${secret:key}',
      login: [{ key: SECRET, as: `\${secret:key}:${SECRET}` }],
      org: '${secret:key}',
      script: 'cd ${HOME}',
    });
  });

  test('is in neither the error nor the log of a handler that throws it', async () => {
    const tool = { name: 'throws', endpoint_type: 'internal', fixed_arguments: { key: '${secret:key}' } };
    expect(await harness.error(tool, {}, context)).toBe('The tool failed: Refused [redacted]');
    expect(JSON.stringify(harness.platform.logs)).toMatch(/^(?!.*marker).*Refused \[redacted]/);
  });

  test('that is missing stops the call', async () => {
    const tool = { endpoint_url: backend.url, fixed_arguments: { key: '${secret:nope}' } };
    expect(await harness.error(tool)).toBe("The toolkit has no secret named 'nope'.");
  });

  test('reaches a gRPC server, as does an attribute in its metadata', async () => {
    const shop = harness.own(await startShop());
    const tool = {
      endpoint_type: 'grpc',
      endpoint_url: `${shop.url}/shop.v1.Orders/Fail`,
      config: { headers: { 'X-Org': '${caller:org}' } },
      fixed_arguments: { code: 5, details: '${secret:key}' },
    };
    expect(await harness.error(tool, {}, { attributes: { org: 'acme' } })).toMatch(/NOT_FOUND: \[redacted]$/);
    expect(shop.calls.at(-1).request.details).toBe(SECRET);
    expect(shop.calls.at(-1).metadata.get('x-org')).toEqual(['acme']);
  });
});
