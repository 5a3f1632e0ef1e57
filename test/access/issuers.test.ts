import { discoverAuthorizationServerMetadata } from '@modelcontextprotocol/sdk/client/auth.js';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { bearer, post } from '../fixtures/plain-requests';
import { startBackend } from '../support/backend';
import { eventually } from '../support/eventually';
import { startGateway } from '../support/gateway';

const OPEN_ID = '/.well-known/openid-configuration';
const OAUTH = '/.well-known/oauth-authorization-server';

const running = [];
afterEach(() => Promise.all(running.splice(0).map((each) => each.close())));

/** An issuer under `/tenant` whose keys have no ids. Like many web servers, it answers any other address with a page. */
async function start(place = `/tenant${OPEN_ID}`) {
  const published = [await generateKeyPair('ES256'), await generateKeyPair('ES256')];
  const server = await startBackend(async ({ url }) => {
    if (url === '/keys') return { keys: await Promise.all(published.map(({ publicKey }) => exportJWK(publicKey))) };
    if (url !== place) return '<html>Welcome</html>';
    const endpoints = { authorization_endpoint: `${issuer}/authorize`, token_endpoint: `${issuer}/token` };
    return { issuer, jwks_uri: `${server.url}/keys`, response_types_supported: ['code'], ...endpoints };
  });
  const issuer = `${server.url}/tenant`;
  const oauth = { issuer, audiences: ['https://mcp.example.com/v1'], scopes: { weather: ['weather'] } };
  const gateway = await startGateway({ requireKeys: true, oauth });
  running.push(gateway, server);

  const url = `${gateway.url}/mcp/weather`;
  async function ask(claims = {}, { privateKey } = published[0]) {
    const token = new SignJWT({ iss: issuer, sub: 'ada', exp: 9e9, aud: url, scope: 'weather', ...claims });
    return post(url, bearer(await token.setProtectedHeader({ alg: 'ES256' }).sign(privateKey)));
  }
  return { gateway, server, issuer, published, url, ask };
}

test.each([`/tenant${OPEN_ID}`, `${OAUTH}/tenant`, `${OPEN_ID}/tenant`, `/tenant${OAUTH}`])(
  'an issuer is found at %s',
  async (place) => expect((await (await start(place)).ask()).status).toBe(200),
);

test('a token with no kid is tried against each key, and follows a rotation', async () => {
  const { ask, published } = await start();
  expect((await ask({}, published[1])).status).toBe(200);
  expect((await ask({ exp: 1 }, published[1])).text).toContain('it has expired');

  const next = await generateKeyPair('ES256');
  expect((await ask({}, next)).text).toContain("not signed with one of the issuer's keys");
  published.splice(0, 2, next);
  await eventually(async () => expect((await ask({}, next)).status).toBe(200));
});

test('an audience is the same URL however it is spelt, and no other', async () => {
  const { ask, url } = await start();
  const statuses = (...all) => Promise.all(all.map(async (aud) => (await ask({ aud })).status));
  expect(await statuses(`${url}/`, 'https://MCP.example.com/v1', 'HTTPS://mcp.example.com:443/v1/')).toEqual([
    200, 200, 200,
  ]);
  expect(await statuses(`${url}?schemas=portable`, `${url}?id=translate`)).toEqual([200, 401]);
  const others = ['https://mcp.example.com/V1', 'https://mcp.example.com', 'https://a@mcp.example.com/v1', `${url}x`];
  expect(await statuses(...others)).toEqual([401, 401, 401, 401]);
});

test.each([{ jkt: 'thumbprint' }, { 'x5t#S256': 'thumbprint' }])(
  'a token bound by %j is no bearer token',
  async (cnf) => {
    const { status, text } = await (await start()).ask({ cnf });
    expect([status, text]).toEqual([401, expect.stringContaining('bound to a key')]);
  },
);

test("a client that asks the gateway's origin finds the issuer, who is asked once", async () => {
  const { gateway, server, issuer } = await start();
  for (const _ of [1, 2]) {
    expect(await discoverAuthorizationServerMetadata(gateway.url)).toMatchObject({ token_endpoint: `${issuer}/token` });
  }
  expect(server.requests).toHaveLength(1);
});

test('a gateway with no issuer has no such metadata', async () => {
  const gateway = await startGateway();
  running.push(gateway);
  expect((await fetch(gateway.url + OAUTH)).status).toBe(404);
});
