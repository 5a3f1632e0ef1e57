import type { AdminClient } from '../../lambda/admin-client/client';
import { createSecretStore } from '../../lambda/secrets/secret-store';
import { startPlatform, type TestPlatform } from '../support/platform';
import { httpTool, uniqueId } from '../support/site';
import { type AdminApp, refusal, startAdmin } from './admin-app';

const MARKER = 'Marker7Zp2LxV9mKc4TbN8wRd';

let platform: TestPlatform;
let app: AdminApp;
let admin: AdminClient;
let id: string;
let kit: string;
beforeAll(async () => {
  platform = await startPlatform();
  app = await startAdmin(platform);
  admin = app.admin;
});
beforeEach(() => {
  id = uniqueId();
  kit = `/api/toolkits/${id}`;
});
afterAll(async () => {
  await app.close();
  await platform.close();
});

const tool = ({ path = '/x', ...rest }) => httpTool('t', `https://a.example${path}`, rest);
const apply = (definition) => admin.put(`${kit}/manifest`, { tools: [tool(definition)] });

/** Writes past the admin API, as a release with other rules did. */
async function storeAsItIs(fields) {
  await apply({});
  const { registry } = app.parts;
  const slot = await registry.slot(id);
  const record = await slot.toolkit.head.tool('t');
  const settings = { ...(await slot.toolkit.head.section('settings')), config: fields.defaults };
  const tools = new Map([['t', { ...record, definition: { ...record.definition, ...fields.tool } }]]);
  const revision = { summary: slot.toolkit.head.summary, sections: { settings }, tools };
  await registry.commit(slot, { stamp: slot.toolkit.updated, revision });
}

describe('a malformed reference', () => {
  test.each([
    ['${secrets:tok}', '${secret:tok}'],
    ['${secret tok}', '${secret:tok}'],
    ['${secrets.tok}', '${secret:tok}'],
    ['${secert:tok}', '${secret:tok}'],
    ['${secret:tok', '${secret:tok}'],
    ['${Caller:x}', '${caller:x}'],
    ['${ caller:x }', '${caller:x}'],
    ['${caller:x }', '${caller:x}'],
    ['${caller:}', '${caller:NAME}'],
    ['{caller:x}', '${caller:x}'],
    ['{{secret:tok}}', '${secret:tok}'],
    ['$secret:tok', '${secret:tok}'],
  ])('%s is refused wherever it stands, and nothing is stored', async (text, meant) => {
    const places = {
      'config.auth': { config: { auth: `bearer:${text}` } },
      'config.headers.X-Org': { config: { headers: { 'X-Org': text } } },
      'config.query.token': { config: { query: { token: text } } },
      endpoint_url: { path: `/x?a=${text}` },
      'fixed_arguments.a[0].b': { fixed_arguments: { a: [{ b: text }] } },
    };
    for (const [field, definition] of Object.entries(places)) {
      const line = await refusal(apply(definition));
      expect(line).toMatch(/^400 /);
      expect(line).toContain(`${field}' has a malformed reference; did you mean '${meant}'?`);
    }
    expect(await refusal(admin.put(`${kit}/manifest`, places['config.auth']))).toContain('did you mean');
    expect(await refusal(admin.get(`${kit}/secrets`))).toMatch(/^404/);
  });

  test("includes one whose secret's name is not valid", async () => {
    expect(await refusal(apply({ fixed_arguments: { a: '${secret: tok}' } }))).toContain(
      "did you mean '${secret:tok}'?",
    );
    expect(await refusal(apply({ config: { auth: 'bearer:${secret: tok}' } }))).toContain('whose name must be');
  });

  test("includes a shell's variable in place of a credential", async () => {
    expect(await refusal(apply({ config: { auth: 'bearer:${TOKEN}' } }))).toContain("did you mean '${secret:TOKEN}'?");
  });

  test("is not a template's own text", async () => {
    const texts = [
      '${HOME}',
      '${SECRET}',
      '${SECRET_KEY:-x}',
      '${SECRET:-x}',
      '${seller:name}',
      '${{ secrets.TOKEN }}',
    ];
    const fixed_arguments = { texts, query: 'query { calls(by: {caller:me}) }' };
    await apply({ fixed_arguments });
    expect(await admin.get(`${kit}/tools/t`)).toMatchObject({ fixed_arguments });
  });

  test('that is already stored stands in the way of no edit or rollback', async () => {
    await storeAsItIs({ tool: { fixed_arguments: { a: '${secrets:tok}' } } });
    await admin.patch(`${kit}/tools/t`, { title: 'Edited' });
    await admin.patch(`${kit}/tools/t`, { fixed_arguments: { a: 'mended' } });
    await admin.post(`${kit}/rollback`);
    expect(await admin.get(`${kit}/tools/t`)).toMatchObject({ fixed_arguments: { a: '${secrets:tok}' } });
  });
});

describe('a literal credential', () => {
  const shown = async () =>
    JSON.stringify(
      await Promise.all(
        ['', '/tools', '/tools/t', '/manifest', '/revisions/1', '/revisions/1/diff'].map((path) =>
          admin.get(kit + path),
        ),
      ),
    );

  test.each([
    [{ fixed_arguments: { api_key: MARKER } }],
    [{ fixed_arguments: { logins: [{ dbPassword: 'Marker' }] } }],
    [{ fixed_arguments: { key: MARKER, header: `Bearer ${MARKER}`, other: `ghp_${MARKER}` } }],
    [{ fixed_arguments: { pem: `-----BEGIN PRIVATE KEY-----\n${MARKER}\n-----END PRIVATE KEY-----\n` } }],
    [{ path: `/x?code=${MARKER}==` }],
    [{ config: { headers: { 'X-Api-Key-V2': 'Marker', 'X-Passphrase': 'Marker', 'X-Auth-Token-Prod': 'Marker' } } }],
    [{ config: { query: { api_key_2: 'Marker', appId: 'Marker' } } }],
    [{ config: { auth: 'basic:${caller:name}:Marker' } }],
    [{ config: { headers: { Cookie: 'org=${caller:org}; sid=Marker' } } }],
    [{ path: `/services/T0123ABC/B0456DEF/${MARKER}` }],
    [{ path: `/api/webhooks/123456789012345678/${MARKER}-_x/slack?wait=true` }],
    [{ path: `/bot123456789:${MARKER}/sendMessage` }],
  ])('in %j is in no read, and its export applies unchanged', async (definition) => {
    await apply(definition);
    expect(await shown()).not.toContain('Marker');
    expect(await admin.put(`${kit}/manifest`, await admin.get(`${kit}/manifest`))).toMatchObject({
      has_changes: false,
    });
  });

  test('is not what a team needs to read', async () => {
    const fixed_arguments = {
      key: 'PROJ-1',
      code: 'print(1)',
      order_key: 'created_at',
      max_tokens: 5,
      locale: 'sk-SK',
    };
    const path = '/services/orders/v2/robots/sk-telecom?code=US';
    await apply({ path, fixed_arguments });
    expect(await admin.get(`${kit}/tools/t`)).toMatchObject(tool({ path, fixed_arguments }));
  });

  test('that a revision holds in clear is in no read either, and outlives an edit', async () => {
    await storeAsItIs({
      tool: { fixed_arguments: { api_key: MARKER } },
      defaults: { headers: { 'X-Passphrase': 'Marker words' } },
    });
    const { fixed_arguments } = await admin.patch(`${kit}/tools/t`, { title: 'Edited' });
    const history = await Promise.all(['2', '2/diff', '3/diff'].map((path) => admin.get(`${kit}/revisions/${path}`)));
    expect((await shown()) + JSON.stringify(history)).not.toContain('Marker');
    const name = /secret:(.*)\}/.exec(fixed_arguments.api_key)[1];
    expect(await createSecretStore(platform).get(await app.parts.registry.get(id), name)).toBe(MARKER);
  });
});

test('a secret in a fixed argument counts as in use', async () => {
  const { warnings } = await apply({ fixed_arguments: { a: { b: '${secret:tok}' } } });
  expect(JSON.stringify(warnings)).toContain("refers to the secret 'tok'");
  await admin.put(`${kit}/secrets/tok`, { value: 'x' });
  expect(await refusal(admin.delete(`${kit}/secrets/tok`))).toMatch(/^409 .*in use by tool 't'/);
});
