import fc from 'fast-check';
import { startScripted, TOOL } from '../fixtures/mcp/scripted';
import { startBackend } from '../support/backend';
import { refusal } from './admin-app';
import { openApi, useToolkit } from './source-rig';

const rig = useToolkit();
const A = 'https://a.example';
const inline = (names: string[], rest = {}) => ({ type: 'openapi', document: openApi(A, names), ...rest });
const patch = (name: string, fields: object) => rig.admin.patch(`${rig.kit}/tools/${name}`, fields);
const names = async () => (await rig.exported()).tools.map(({ name }) => name);

describe('overrides', () => {
  test('apply from the widest glob to the prefixed name, however they are written', async () => {
    const overrides = {
      x_get_a: { title: 'Prefixed', unset: ['fixed_arguments.limit', 'config.headers.x-all'] },
      get_a: { title: 'Named', description: 'Named' },
      'get_*': { title: 'Getter', description: 'Getter', fixed_arguments: { limit: '5' }, config: { retry: 2 } },
      '*': { title: 'Any', fixed_arguments: { tenant: 'acme' }, config: { retry: 1, headers: { 'X-All': '1' } } },
      'none_*': { title: 'Unused' },
    };
    const { warnings } = await rig.importing(inline(['get_a', 'get_b', 'put'], { prefix: 'x_', overrides }));
    expect(warnings.map(({ name }) => name)).toEqual(['none_*']);
    const { tools } = await rig.exported();
    expect(tools.map((t) => [t.title, t.description, t.fixed_arguments, t.config.retry, t.config.headers])).toEqual([
      ['Prefixed', 'Named', { tenant: 'acme' }, 2, {}],
      ['Getter', 'Getter', { tenant: 'acme', limit: '5' }, 2, { 'X-All': '1' }],
      ['Any', 'Theirs', { tenant: 'acme' }, 1, { 'X-All': '1' }],
    ]);
  });

  test("a glob can't rename, and doesn't answer for a tool that the source got wrong", async () => {
    expect(await refusal(rig.importing(inline(['a'], { overrides: { '*': { name: 'b' } } })))).toContain('is a glob');
    expect(await refusal(rig.importing(inline(['a'], { overrides: { a: { unset: ['config.nope'] } } })))).toMatch(
      /^400/,
    );
    const wrong = { name: 'wrong', inputSchema: { type: 'object', 'x-mcp-header': 'A' } };
    const { url } = rig.own(await startScripted({ 'tools/list': () => ({ tools: [TOOL, wrong] }) }));
    const plan = await rig.importing({ type: 'mcp', url, overrides: { '*': { title: 'Ours' } } });
    expect(plan).toMatchObject({ added: ['tool'], skipped: [{ name: 'wrong' }] });
  });
});

describe('an edit of an imported tool', () => {
  test('holds only what changed, so that the rest follows the source', async () => {
    let summary = 'Old';
    const { url } = rig.own(await startBackend(() => openApi(A, ['a', 'b'], summary)));
    await rig.importing({ type: 'openapi', url, prefix: 'x_', overrides: { b: { name: 'bee' } } });
    await patch('x_a', { fixed_arguments: { tenant: 'acme' } });
    await rig.admin.put(`${rig.kit}/tools/bee`, { ...(await rig.tool('bee')), description: undefined });
    expect((await rig.exported()).sources[0].overrides).toEqual({
      a: { fixed_arguments: { tenant: 'acme' } },
      b: { name: 'bee', unset: ['description'] },
    });
    summary = 'New';
    expect((await rig.refresh()).changed).toEqual(['x_a']);
    expect(await rig.tool('x_a')).toMatchObject({ description: 'New', fixed_arguments: { tenant: 'acme' } });
  });

  test('whatever it is, leaves a refresh and an export nothing to change', async () => {
    const maybe = (...values: unknown[]) => fc.constantFrom(null, ...values);
    const some = (fields) => fc.record(fields, { requiredKeys: [] });
    const edit = some({
      description: maybe('One', 'Two'),
      sort_order: maybe(0, 3),
      fixed_arguments: maybe({ tenant: 'a' }, { limit: null, tenant: 'b' }, { tenant: 'c', limit: '1' }),
      annotations: fc.option(some({ readOnlyHint: maybe(true, false), title: maybe('T') })),
      config: fc.option(
        some({
          auth: maybe('bearer:another-token', 'none'),
          retry: maybe(1, 2),
          headers: fc.option(some({ 'X-A': maybe('1', '2'), 'X-B.c': maybe('1'), 'X-Api-Key': maybe('k-12345678') })),
        }),
      ),
    });
    const config = { auth: 'bearer:a-token', headers: { 'X-A': '0' } };
    const overrides = { '*': { fixed_arguments: { limit: '9' } } };
    const check = fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 4 }), async (edits) => {
      await rig.next();
      await rig.importing(inline(['a'], { config, overrides }));
      for (const each of edits) await patch('a', each);
      expect((await rig.refresh()).has_changes).toBe(false);
      expect((await rig.apply(await rig.exported())).has_changes).toBe(false);
    });
    await fc.assert(check, { seed: 5, numRuns: 25 });
  }, 120_000);

  test('or its deletion outlasts a refresh and a new import, until one asks otherwise', async () => {
    const source = inline(['a', 'b', 'x_b', 'c'], { prefix: 'x_' });
    await rig.importing({ ...source, exclude: { names: ['c'] }, overrides: { x_x_b: { title: 'Once' } } });
    await patch('x_a', { fixed_arguments: { tenant: 'acme' } });
    await rig.admin.delete(`${rig.kit}/tools/x_b`);
    expect([(await rig.refresh()).has_changes, await names()]).toEqual([false, ['x_a', 'x_x_b']]);

    expect(await rig.importing(source)).toMatchObject({ added: ['x_c'], changed: ['x_x_b'], removed: [] });
    expect((await rig.importing(source)).has_changes).toBe(false);
    expect((await rig.importing({ ...source, include: { names: ['*', 'b'] } }, { dry_run: true })).added).toEqual([
      'x_b',
    ]);
    expect(await rig.importing({ ...source, edited: [] })).toMatchObject({ added: ['x_b'], changed: ['x_a'] });
  });

  test('keeps its fixed arguments even if it was made in a manifest', async () => {
    await rig.importing(inline(['a']));
    const exported = await rig.exported();
    exported.tools[0].fixed_arguments = { tenant: 'acme' };
    await rig.apply(exported);
    expect((await rig.refresh()).changed).toEqual([]);
  });
});

test('an import without a name replaces only a source that it has something in common with', async () => {
  await rig.importing(inline(['a', 'b'], { include: { names: ['a'] }, prefix: 'x_' }));
  expect(await refusal(rig.importing(inline(['other'])))).toMatch(/^409 .*no 'name'.*'openapi'/);
  expect(await names()).toEqual(['x_a']);
  await rig.importing(inline(['a', 'b', 'c'], { include: { names: ['b'] } }));
  expect((await rig.importing(inline(['other'], { name: 'openapi' }))).removed).toEqual(['b']);

  let tools = [TOOL];
  const [one, two] = [
    rig.own(await startScripted({ 'tools/list': () => ({ tools }) })),
    rig.own(await startScripted({})),
  ];
  await rig.importing({ type: 'mcp', url: one.url });
  tools = [{ ...TOOL, name: 'renamed' }];
  await rig.importing({ type: 'mcp', url: one.url });
  expect(await refusal(rig.importing({ type: 'mcp', url: two.url }))).toMatch(/^409/);
});
