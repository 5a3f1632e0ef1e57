import type { Backend } from '../support/backend';
import { type Harness, OWNER, startHarness } from './harness';

const access_token = 'marker-token';

let harness: Harness;
let api: Backend;
beforeAll(async () => {
  harness = await startHarness();
  api = await harness.backend(() => 'done');
});
afterAll(() => harness.close());

async function issuing(answer, { status = 200, type = 'application/json', path = '', ...fields } = {}) {
  const issuer = await harness.backend((_request, response) =>
    response
      .writeHead(status, type ? { 'content-type': type } : {})
      .end(typeof answer === 'string' ? answer : JSON.stringify(answer)),
  );
  const auth = { type: 'oauth', token_url: issuer.url + path, client_id: 'me', client_secret: 'word', ...fields };
  return { issuer, tool: { endpoint_url: api.url, config: { auth } } };
}

test.each([
  ['no token_type', {}, {}],
  ['an oddly cased token_type', { token_type: 'BEARER' }, {}],
  ['a token_type of its own', { token_type: 'BearerToken' }, {}],
  ['an id_token that nobody asked for', { token_type: 'Bearer', id_token: 'not.a.jwt' }, {}],
  ['a list of scopes and a null refresh_token', { scope: ['a'], refresh_token: null }, {}],
  ['the content type text/html', {}, { type: 'text/html' }],
  ['no content type', {}, { type: '' }],
  ['the status 201', {}, { status: 201 }],
])('an answer with %s gives a token', async (_name, fields, options) => {
  const { tool } = await issuing({ access_token, ...fields }, options);
  await harness.text(tool);
  expect(api.requests.at(-1).headers.authorization).toBe(`Bearer ${access_token}`);
});

test.each([
  [1000, 940],
  ['1000', 940],
  [undefined, 240],
  [null, 240],
  ['soon', 240],
  [-1, 240],
])('with expires_in %j, a token is kept for %d s', async (expires_in, seconds) => {
  const { issuer, tool } = await issuing({ access_token, expires_in });
  await harness.text(tool);
  await harness.platform.clock.advance((seconds - 10) * 1000);
  await harness.text(tool);
  expect(issuer.requests).toHaveLength(1);
  await harness.platform.clock.advance(20_000);
  await harness.text(tool);
  expect(issuer.requests).toHaveLength(2);
});

test("Basic leaves '-', '_' and '.' as they are", async () => {
  const { issuer, tool } = await issuing({ access_token }, { client_id: 'my-app_1.x', client_secret: 'a-b_c.d~e f:' });
  await harness.text(tool);
  expect(issuer.requests[0].headers).toMatchObject({
    authorization: `Basic ${btoa('my-app_1.x:a-b_c.d~e%20f%3A')}`,
    'content-type': 'application/x-www-form-urlencoded',
    'user-agent': api.requests.at(-1).headers['user-agent'],
  });
});

test("a reference in the URL's path is read", async () => {
  await harness.secrets.put(OWNER, 'tenant', 'acme');
  const { issuer, tool } = await issuing({ access_token }, { path: '/${secret:tenant}/token' });
  await harness.text(tool);
  expect(issuer.requests[0].url).toBe('/acme/token');
});

test('plain HTTP is for the policy to allow', async () => {
  const { issuer, tool } = await issuing({ access_token });
  const allowing = (...targets) => ({ policy: { allowed_targets: [api.url, ...targets] } });
  expect(await harness.error(tool, {}, allowing('https://*'))).toContain(`doesn't allow '${issuer.url}'`);
  expect(issuer.requests).toEqual([]);
  expect(await harness.text(tool, {}, allowing(issuer.url))).toBe('done');
});

test.each([
  ['is too large', { access_token, padding: 'x'.repeat(70_000) }, 'larger than the limit'],
  ['is a list', [access_token], 'has no access_token'],
  ['has a number for a token', { access_token: 7, refresh_token: 'marker' }, 'has no access_token'],
  ['has a token of two lines', { access_token: 'marker\nb' }, 'has no access_token'],
  ['is a form', 'access_token=1', 'JSON'],
])('an answer that %s is a tool error', async (_name, answer, cause) => {
  const message = await harness.error((await issuing(answer)).tool);
  expect(message).toContain(cause);
  expect(message).not.toContain('marker');
});
