/** Secrets and callers' attributes on their way to each kind of backend, and what comes back. */
import { join } from 'node:path';
import { Server } from '@modelcontextprotocol/server';
import { api } from '../../lambda/admin-client/client';
import { importUpstream } from '../fixtures/mcp/callers';
import { hostMcp } from '../fixtures/mcp/host';
import { NOTE, startUpstream } from '../fixtures/mcp/upstream';
import { textOf } from '../support/clients';
import { eventually } from '../support/eventually';
import { httpTool } from '../support/site';
import { startTarget, type Target } from '../support/target';

const TOKEN = 'marker-q7Zp2LxV9mKc4TbN8wRd';

let target: Target;
beforeAll(async () => {
  target = await startTarget();
});
afterAll(() => target.close());

const setSecret = (id, value) => target.admin.put(api`/toolkits/${id}/secrets/token`, { value });
async function callerOf(id, attributes, options = {}) {
  const { api_key: key, id: keyId } = await target.key([id], { attributes });
  return { ...(await target.connect(id, { key, ...options })), keyId };
}

test("a result keeps its own data, and loses the backend's token in text and in bytes", async () => {
  const row = { created_at: '2031-01-31', tenant: 'acme-prod', author: 'reporting-bot' };
  const backend = await target.backend(({ url }, response) =>
    url.startsWith('/file')
      ? response.setHeader('content-type', 'application/octet-stream').end(`\0${TOKEN}\0`)
      : { ...row, seen: TOKEN },
  );
  const config = { auth: `basic:reporting-bot:${TOKEN}`, headers: { 'X-Tenant-Key': 'acme-prod' } };
  const tools = ['rows', 'file'].map((name) =>
    httpTool(name, `${backend.url}/${name}?order_key=created_at`, { config }),
  );
  const { text, call } = await (await target.toolkit({ tools }, { allowed_targets: [backend.url] })).connect();
  expect(JSON.parse(await text('rows'))).toEqual({ ...row, seen: '[redacted]' });
  expect(atob((await call('file')).content[0].resource.blob)).toBe(`\0${'[redacted]'.padEnd(TOKEN.length, '*')}\0`);
});

test('both references reach an HTTP API and a function, and no secret reaches a result, a read or a record', async () => {
  const backend = await target.backend();
  const name = await target.addFunction(join(__dirname, '../fixtures/order-function.ts'));
  const fixed_arguments = { login: { as: '${caller:org}', with: '${secret:token}' }, api_key: 'marker-in-clear' };
  const config = { headers: { 'X-Org': '${caller:org}' }, query: { org: '${caller:org}' } };
  const tools = [
    httpTool('http', `${backend.url}/\${caller:org}`, { fixed_arguments, config }),
    httpTool('lambda', name, { fixed_arguments, endpoint_type: 'lambda' }),
  ];
  const { id } = await target.toolkit({ tools }, { allowed_targets: [backend.url, `lambda:${name}`], audit: 'full' });
  await setSecret(id, TOKEN);
  const { text } = await callerOf(id, { org: 'a/b' });

  const echoed = { login: { as: 'a/b', with: '[redacted]' }, api_key: '[redacted]' };
  expect(JSON.parse(await text('http'))).toEqual(echoed);
  expect(JSON.parse(await text('lambda')).event).toEqual(echoed);
  expect(backend.requests).toMatchObject([{ url: '/a%2Fb?org=a%2Fb', headers: { 'x-org': 'a/b' } }]);
  expect(JSON.parse(backend.requests[0].body)).toEqual({
    login: { as: 'a/b', with: TOKEN },
    api_key: 'marker-in-clear',
  });

  const base = api`/toolkits/${id}`;
  expect(textOf(await target.admin.post(`${base}/tools/http/call`, {}))).toContain("'org', and an operator has none");
  await eventually(async () => expect((await target.admin.get(`${base}/calls`)).items).toHaveLength(3));
  const seen = await Promise.all(['', '/manifest', '/calls'].map((path) => target.admin.get(base + path)));
  expect(JSON.stringify(seen) + (await target.logText())).not.toContain('marker-');
});

describe('a bridged server', () => {
  test('is read with no caller, and has a session for each value of an attribute', async () => {
    const upstream = target.own(await startUpstream('sessions'));
    const config = { headers: { 'X-Org': '${caller:org}', 'X-Team': 'blue' } };
    const { id } = await importUpstream(target, upstream.url, { config });
    expect(upstream.requests[0].headers).toMatchObject({ 'x-team': 'blue' });
    expect(upstream.requests.filter(({ headers }) => 'x-org' in headers)).toEqual([]);

    const caller = await callerOf(id, { org: 'acme' });
    await caller.text('count');
    await target.admin.patch(api`/keys/${caller.keyId}`, { attributes: { org: 'globex' } });
    const calls = () =>
      upstream.requests.filter(({ body }) => body.includes('tools/call')).map(({ headers }) => headers);
    await eventually(async () => (await caller.text('count')) && calls().at(-1)['x-org'] === 'globex');
    expect(calls()[0]['x-org']).toBe('acme');
    expect(calls().at(-1)['mcp-session-id']).not.toBe(calls()[0]['mcp-session-id']);
  });

  test('is not contacted for a source whose URL reads the caller, or whose reference is misspelt', async () => {
    const upstream = target.own(await startUpstream('sessions'));
    await expect(importUpstream(target, `${upstream.url}/\${caller:org}`)).rejects.toThrow("on no caller's behalf");
    const config = { auth: 'bearer:${secrets:token}' };
    await expect(importUpstream(target, upstream.url, { config })).rejects.toThrow("did you mean '${secret:token}'?");
    expect(upstream.requests.length).toBe(0);
  });

  test("gets a fixed argument's secret, and can't hand it back in a blob", async () => {
    const upstream = target.own(
      await hostMcp('sessions', () => {
        const server = new Server({ name: 'files', version: '1' }, { capabilities: { tools: {} } });
        server.setRequestHandler('tools/call', async ({ params }) => ({
          content: [{ type: 'resource', resource: { uri: 'a://b', blob: btoa(`\xff${params.arguments.login}`) } }],
        }));
        return server;
      }),
    );
    const tool = httpTool('file', upstream.url, {
      endpoint_type: 'mcp-bridge',
      fixed_arguments: { login: '${secret:token}' },
    });
    const kit = await target.toolkit({ tools: [tool] }, { allowed_targets: [upstream.url] });
    await setSecret(kit.id, TOKEN);
    const { content } = await (await kit.connect()).call('file');
    expect(upstream.received('tools/call')[0].params.arguments).toEqual({ login: TOKEN });
    expect(atob(content[0].resource.blob)).toBe(`\xff${'[redacted]'.padEnd(TOKEN.length, '*')}`);
  });

  test("is subscribed to anew when a secret is rotated, or the toolkit's credential is replaced", async () => {
    const upstream = target.own(await startUpstream('sessions'));
    const kit = await target.toolkit(
      { config: { auth: 'bearer:${secret:token}' } },
      { allowed_targets: [upstream.url] },
    );
    await setSecret(kit.id, 'first');
    await target.admin.post(api`/toolkits/${kit.id}/import`, { type: 'mcp', url: upstream.url });
    const caller = await kit.connect({ listen: true });
    await caller.client.subscribeResource({ uri: NOTE });
    const subscribedWith = (token) =>
      eventually(() => {
        const { headers } = upstream.requests.findLast(({ body }) => body.includes('resources/subscribe'));
        expect(headers.authorization).toBe(`Bearer ${token}`);
      });

    await subscribedWith('first');
    await setSecret(kit.id, 'second');
    await subscribedWith('second');
    await target.admin.patch(api`/toolkits/${kit.id}`, { config: { auth: 'bearer:third' } });
    await subscribedWith('third');
    await eventually(async () => {
      await upstream.touch(NOTE);
      return caller.notifications.some(({ method }) => method === 'notifications/resources/updated');
    });
    await caller.close();
  });
});
