import type { AdminClient } from '../../lambda/admin-client/client';
import { LIMITS } from '../../lambda/core/limits';
import { startPlatform, type TestPlatform } from '../support/platform';
import { httpTool, uniqueId } from '../support/site';
import { type AdminApp, refusal, startAdmin } from './admin-app';

let platform: TestPlatform;
let app: AdminApp;
let admin: AdminClient;
let id: string;
let kit: string;
beforeAll(async () => {
  platform = await startPlatform({ defaultTargets: 'public-https' });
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

const tool = (name: string, rest = {}) => httpTool(name, 'https://a.example/x', rest);
const apply = (manifest: object, query = {}, headers = {}) =>
  admin.put(`${kit}/manifest`, manifest, { query, headers });
const names = async () => (await admin.get(kit)).tools.map(({ name }) => name);
const lines = (notes) => notes.map(({ name, reason }) => `${name}: ${reason}`);
const writes = () => app.traffic.requests.filter(({ operation }) => !/Get|Query|Scan/.test(operation)).length;

test("a tool that clients would have to drop for its 'x-mcp-header' is refused", async () => {
  const marked = (header: string) => ({
    tools: [tool('a', { inputSchema: { properties: { region: { type: 'string', 'x-mcp-header': header } } } })],
  });
  expect(await refusal(apply(marked('bad name')))).toMatch(/^400 Tool 'a': .*not a valid header name/);
  expect((await apply(marked('Region'))).added).toEqual(['a']);
});

describe('the deepest tool', () => {
  const nested = (depth: number): object => (depth === 1 ? {} : { a: nested(depth - 1) });
  const schemaOf = (depth: number) => ({ type: 'object', default: nested(depth - 1) });
  const source = (inputSchema: unknown) => ({
    type: 'openapi',
    base_url: 'https://a.example',
    document: '{"openapi":"3.1.0","paths":{"/a":{"get":{"operationId":"a"}}}}',
    overrides: { a: { inputSchema } },
  });

  test('is exported, applied again, copied and compared', async () => {
    await apply({});
    await admin.post(`${kit}/import`, source(schemaOf(LIMITS.jsonDepth - 3)));
    await admin.post(`${kit}/tools`, tool('deep', { inputSchema: schemaOf(LIMITS.jsonDepth - 1) }));
    const exported = await admin.get(`${kit}/manifest`);
    expect(await apply(exported)).toMatchObject({ revision: 3, has_changes: false });
    expect((await admin.get(`${kit}/revisions/3`)).manifest).toEqual(exported);
    expect((await admin.get(`${kit}/revisions/3/diff`)).diff[0].after).toEqual(exported.tools[1]);
    expect(await admin.post('/api/toolkits', { ...exported, id: uniqueId() })).toMatchObject({ status: 'created' });
  });

  test('is no deeper for coming in a manifest, or as JSON text', async () => {
    await apply({});
    const tooDeep = schemaOf(LIMITS.jsonDepth);
    expect(await refusal(apply({ tools: [tool('deep', { inputSchema: tooDeep })] }))).toMatch(/^400 .*nests deeper/);
    const asText = tool('deep', { inputSchema: JSON.stringify(tooDeep) });
    expect(await refusal(admin.post(`${kit}/tools`, asText))).toMatch(/^400 Tool 'deep'.*128 levels/);
    const overridden = source(JSON.stringify(schemaOf(LIMITS.jsonDepth - 2)));
    expect(await refusal(admin.post(`${kit}/import`, overridden))).toMatch(/^400 Source 'openapi'.*128 levels/);
  });
});

describe('plans', () => {
  test('a plan says what changes, what breaks callers and what to look at', async () => {
    const config = { auth: 'bearer:FIRST-TOKEN' };
    await apply({ tools: [tool('same'), tool('gone'), tool('edited', { config, fixed_arguments: { team: 1 } })] });
    const edited = tool('edited', {
      description: 'Other',
      endpoint_url: 'https://b.example/x',
      inputSchema: { type: 'object', required: ['q'] },
      config: { auth: 'bearer:SECOND-TOKEN' },
      fixed_arguments: { team: 2 },
    });
    const plan = await apply({ tools: [tool('same'), edited, tool('new.one')] }, { dry_run: true, diff: true });

    expect(plan).toMatchObject({
      revision: 1,
      added: ['new.one'],
      changed: ['edited'],
      removed: ['gone'],
      skipped: [],
    });
    expect(lines(plan.breaking)).toEqual(["edited: the argument 'q' is now required", 'gone: is removed']);
    expect(lines(plan.warnings)).toEqual([
      'edited: its host changes from https://a.example to https://b.example',
      'edited: its credential changes',
      "edited: its fixed argument 'team' changes",
      'edited: its description changes',
      expect.stringMatching(/^new\.one: .*'\.' in a name/),
    ]);
    expect(plan.diff[0]).toMatchObject({
      kind: 'tool',
      before: { description: 'edited' },
      after: { description: 'Other' },
    });
    expect(JSON.stringify(plan)).not.toContain('-TOKEN');
  });

  test('a required argument that stops being fixed is breaking', async () => {
    const inputSchema = { type: 'object', properties: { team: {} }, required: ['team'] };
    await apply({ tools: [tool('t', { inputSchema, fixed_arguments: { team: 1 } })] });
    const { listed } = await (await app.parts.registry.get(id)).tool('t');
    expect(listed.inputSchema).toEqual({ type: 'object', properties: {}, required: [] });
    const plan = await apply({ tools: [tool('t', { inputSchema })] });
    expect(lines(plan.breaking)).toEqual(["t: the argument 'team' is now required"]);
  });

  test('a fixed argument is hidden behind a $ref too, and a nested value of its name is not', async () => {
    const order = { properties: { team: {}, next: { $ref: '#/$defs/order' } }, required: ['team'] };
    const inputSchema = { type: 'object', $ref: '#/$defs/order', $defs: { order } };
    await apply({ tools: [tool('t', { inputSchema, fixed_arguments: { team: 1 } })] });
    const { listed } = await (await app.parts.registry.get(id)).tool('t');
    const properties = { next: order.properties.next };
    expect(listed.inputSchema).toEqual({ type: 'object', $defs: { order }, properties, required: [] });
  });

  test('a dry run of a new toolkit writes nothing, and its digest is the one that is then applied', async () => {
    const manifest = { tools: [tool('t', { config: { auth: 'bearer:A-TOKEN' } })] };
    const before = writes();
    const { digest, revision } = await apply(manifest, { dry_run: true });
    expect([revision, writes()]).toEqual([0, before]);
    expect(await refusal(apply({ ...manifest, name: 'Other' }, { expect: digest }))).toMatch(/^409 .*reviewed/);
    expect(await apply(manifest, { expect: digest }, { 'if-match': '0' })).toMatchObject({ revision: 1, digest });
  });

  test('one tool can be tried without publishing it', async () => {
    await apply({ tools: [tool('t')] });
    const before = writes();
    const added = await admin.request('POST', `${kit}/tools?dry_run`, tool('new'));
    const replaced = await admin.put(`${kit}/tools/t?dry_run=true`, tool('t', { inputSchema: { required: ['q'] } }));
    expect([added.status, added.body.added, lines(replaced.breaking)]).toEqual([
      200,
      ['new'],
      ["t: the argument 'q' is now required"],
    ]);
    expect(writes()).toBe(before);
  });

  test('If-Match guards every edit', async () => {
    await apply({ tools: [tool('t')] });
    const headers = { 'if-match': (await admin.request('GET', `${kit}/tools/t`)).headers.get('etag') };
    await admin.patch(`${kit}/tools/t`, { description: 'First' }, { headers });
    for (const late of [
      admin.patch(`${kit}/tools/t`, { description: 'Second' }, { headers }),
      admin.post(`${kit}/rollback`, {}, { headers }),
      admin.delete(kit, { headers }),
      apply({}, {}, headers),
    ].map(refusal)) {
      expect(await late).toMatch(/^412 .*is at revision 2, by ada/);
    }
  });

  test("the manifest's order is the list's, after sort_order", async () => {
    await apply({ tools: [tool('z'), tool('a'), tool('m')] });
    const inserted = await apply({ tools: [tool('z'), tool('new'), tool('a'), tool('m')] });
    expect([inserted.changed, inserted.warnings, await names()]).toEqual([[], [], ['z', 'new', 'a', 'm']]);

    const moved = await apply({ tools: [tool('m'), tool('z'), tool('a'), tool('new')] });
    expect([moved.has_changes, moved.changed, lines(moved.warnings)]).toEqual([
      true,
      [],
      [`${id}: the order of its tools changes`],
    ]);
    await admin.patch(`${kit}/tools/a`, { sort_order: -1 });
    await admin.post(`${kit}/tools`, tool('b'));
    expect(await names()).toEqual(['a', 'm', 'z', 'new', 'b']);
  });

  test('targets are checked against the policy, and again when the defaults change', async () => {
    await admin.put(`/api/policies/${id}`, { allowed_targets: ['https://a.example'] });
    expect(await refusal(apply({ tools: [httpTool('t', 'https://b.example')] }))).toMatch(/^403 Tool 't'/);
    await apply({ tools: [tool('t')] });
    expect(await refusal(admin.patch(kit, { config: { auth: 'sigv4:s3' } }))).toMatch(/^403 Tool 't'/);
  });
});

describe('revisions', () => {
  test('they page, say who made them, and can be read and compared', async () => {
    await apply({ tools: [tool('a')] });
    await admin.post(`${kit}/tools`, tool('b'), { headers: { 'x-operator': 'grace' } });
    await admin.patch(kit, { description: 'Described' });

    const first = await admin.get(`${kit}/revisions?limit=2`);
    expect(first.items).toMatchObject([
      { revision: 3 },
      { revision: 2, created_by: 'grace', action: 'tool.add', tool_count: 2 },
    ]);
    const rest = await admin.get(`${kit}/revisions?cursor=${first.next_cursor}`);
    expect(rest).toMatchObject({ items: [{ revision: 1 }], next_cursor: null });
    expect((await admin.get(`${kit}/revisions/1`)).manifest.tools).toEqual([tool('a')]);
    expect(await admin.get(`${kit}/revisions/1/diff`)).toMatchObject({ base_revision: 0, added: ['a'] });
    expect(await admin.get(`${kit}/revisions/1/diff?from=3`)).toMatchObject({
      removed: ['b'],
      diff: [
        { kind: 'toolkit', before: { description: 'Described' } },
        { kind: 'tool', name: 'b' },
      ],
    });
  });

  test('no manifest or rollback turns a disabled tool or toolkit back on', async () => {
    await apply({ tools: [tool('a'), tool('b')] });
    await admin.patch(`${kit}/tools/a`, { status: 0 });
    await admin.patch(kit, { status: 'disabled' });
    expect((await apply({ tools: [tool('b')] })).revision).toBe(2);
    expect(await admin.post(`${kit}/rollback`)).toMatchObject({ revision: 3, added: ['a'] });
    expect(await admin.get(kit)).toMatchObject({
      status: 'disabled',
      disabled_count: 1,
      tools: [
        { name: 'a', status: 'disabled' },
        { name: 'b', status: 'enabled' },
      ],
    });
  });

  test('a write that keeps losing answers 503, with nothing changed', async () => {
    await apply({});
    const rival = await startAdmin(platform);
    app.traffic.intercept = async ({ operation }, send) => {
      if (operation !== 'PutItem') return send();
      await rival.admin.post(`${kit}/tools`, tool(uniqueId('rival')));
      platform.clock.advance(13_000);
      return send();
    };
    const line = await refusal(admin.post(`${kit}/tools`, tool('mine')));
    app.traffic.intercept = undefined;
    await rival.close();
    expect(line).toMatch(/^503 .*Nothing was changed/);
    expect(await names()).not.toContain('mine');
  });

  test('only restore and create bring a deleted id back, even once its tombstone has gone', async () => {
    await apply({ tools: [tool('a')] });
    await admin.delete(kit);
    platform.clock.advance(8 * 24 * 3_600_000);
    await platform.sweep();
    for (const attempt of [
      apply({}),
      admin.put(`${kit}/managed-tools`, { managed_by: 'stack', tools: [tool('a')] }),
      admin.put(`${kit}/secrets/token`, { value: 'planted' }),
    ].map(refusal)) {
      expect(await attempt).toMatch(/^409 .*has been deleted/);
    }
    expect(await refusal(admin.post(`${kit}/restore`))).toMatch(/^404 .*7 days/);
    await admin.post('/api/toolkits', { id });
    expect(await admin.get(kit)).toMatchObject({ revision: 1, tools: [] });
  });
});

describe("a stack's tools", () => {
  const deploy = (managed_by: string, tools: object[], toolkit?: object) =>
    admin.put(`${kit}/managed-tools`, { managed_by, tools, toolkit });

  test('a deploy is one revision, and touches only what it owns', async () => {
    expect(await deploy('one', [tool('a'), tool('b')], { description: 'Orders' })).toMatchObject({ revision: 1 });
    await deploy('two', [tool('c')]);
    await admin.post(`${kit}/tools`, tool('manual', { managed_by: 'one' }));
    expect(await deploy('one', [tool('a'), tool('renamed')])).toMatchObject({
      revision: 4,
      added: ['renamed'],
      removed: ['b'],
    });
    expect(await refusal(deploy('one', [tool('c')]))).toMatch(/^409 .*managed by 'two'/);
    expect(await refusal(deploy('one', [tool('manual')]))).toMatch(/^409 .*published directly/);

    await deploy('one', []);
    expect(await admin.get(kit)).toMatchObject({
      description: 'Orders',
      tools: [{ managed_by: 'two' }, { name: 'manual' }],
    });
  });

  test('manifests and edits leave them alone, but an operator can switch them off', async () => {
    await deploy('one', [tool('a')]);
    const plan = await apply({ tools: [tool('a', { description: 'Mine' }), tool('b')] });
    expect([plan.added, plan.changed, plan.removed, lines(plan.skipped)]).toEqual([
      ['b'],
      [],
      [],
      [expect.stringContaining("managed by 'one'")],
    ]);
    expect((await apply(await admin.get(`${kit}/manifest`))).has_changes).toBe(false);
    expect(await refusal(admin.delete(`${kit}/tools/a`))).toMatch(/^409 .*managed by 'one'/);
    expect(await refusal(admin.patch(`${kit}/tools/a`, { description: 'Mine' }))).toMatch(/^409/);

    await admin.patch(`${kit}/tools/a`, { status: 'disabled' });
    await deploy('one', [tool('a', { description: 'Newer' })]);
    expect(await admin.get(`${kit}/tools/a`)).toMatchObject({ status: 'disabled', description: 'Newer' });
  });

  test('a stack can be removed after its toolkit has', async () => {
    await deploy('one', [tool('a')]);
    await admin.delete(kit);
    expect(await deploy('one', [])).toMatchObject({ has_changes: false });
    expect(await refusal(admin.get(kit))).toMatch(/^404/);
  });
});

describe('secrets', () => {
  const using = (auth: string) => ({ tools: [tool('t', { config: { auth } })] });

  test('literals are moved wherever they stand, and applying them again changes nothing', async () => {
    const manifest = {
      config: { headers: { 'x-api-key': 'MARKER-1' } },
      tools: [tool('t', { endpoint_url: 'https://a.example/?api_key=MARKER-2', config: { auth: 'bearer:MARKER-3' } })],
    };
    const answers = [await apply(manifest, { diff: true }), await apply(manifest)];
    expect(answers[1]).toMatchObject({ revision: 1, has_changes: false });
    for (const path of ['', '/manifest', '/tools', '/tools/t', '/revisions/1', '/revisions/1/diff', '/changes']) {
      answers.push(await admin.get(kit + path));
    }
    expect(JSON.stringify([answers, app.traffic.requests, platform.logs])).not.toContain('MARKER-');
    expect(await admin.get(`${kit}/secrets`)).toEqual(Array(3).fill(expect.stringMatching(/\.moved-[0-9a-f]{24}$/)));
  });

  test('one that is in use stays, and a rollback needs those of its revision', async () => {
    await apply(using('bearer:OLD'));
    const [old] = await admin.get(`${kit}/secrets`);
    expect(await refusal(admin.delete(`${kit}/secrets/${old}`))).toMatch(/^409 .*in use by tool 't'/);
    expect(await refusal(admin.put(`${kit}/secrets/${old}`, { value: 'x' }))).toMatch(/^400 .*never change/);

    const plan = await apply(using('bearer:${secret:token}'));
    expect(lines(plan.warnings)).toContain("t: refers to the secret 'token', which the toolkit doesn't have");
    await admin.delete(`${kit}/secrets/${old}`);
    expect(await refusal(admin.post(`${kit}/rollback`))).toMatch(
      /^409 .*tool 't' refers to the secret '[\w-]+\.moved-/,
    );
    expect(await refusal(admin.delete(`${kit}/secrets/${old}`))).toMatch(/^404/);
  });

  test('a deletion that races a publish which uses the secret leaves it there', async () => {
    await admin.put(`${kit}/secrets/token`, { value: 'x' });
    await apply({});
    const rival = await startAdmin(platform);
    app.traffic.intercept = async ({ operation }, send) => {
      if (operation === 'DeleteItem') await rival.admin.put(`${kit}/manifest`, using('bearer:${secret:token}'));
      return send();
    };
    const line = await refusal(admin.delete(`${kit}/secrets/token`));
    app.traffic.intercept = undefined;
    await rival.close();
    expect([line, await admin.get(`${kit}/secrets`)]).toEqual([expect.stringMatching(/^409/), ['token']]);
  });
});
