import { refusal } from './admin-app';
import { openApi, useToolkit } from './source-rig';

const rig = useToolkit();
const document = openApi('https://a.example', ['a', 'b']);

test("a fixed argument set on an export's tool outlasts a change to its source, each time that it is applied", async () => {
  await rig.importing({ type: 'openapi', document, overrides: { '*': { fixed_arguments: { limit: '5' } } } });
  const manifest = await rig.exported();
  manifest.tools[0].fixed_arguments.tenant = 'mine';
  Object.assign(manifest.sources[0], { prefix: 'x_', overrides: undefined });

  await rig.apply(manifest);
  expect((await rig.apply(manifest)).has_changes).toBe(false);
  await rig.refresh();
  expect((await rig.tool('x_a')).fixed_arguments).toEqual({ tenant: 'mine' });
  expect((await rig.tool('x_b')).fixed_arguments).toBeUndefined();
});

test("an override that was changed in the export wins over its tool's old value", async () => {
  await rig.importing({ type: 'openapi', document });
  const manifest = await rig.exported();
  manifest.tools[0].fixed_arguments = { tenant: 'old' };
  manifest.sources[0].overrides = { '*': { fixed_arguments: { tenant: 'new' } } };
  await rig.apply(manifest);
  expect((await rig.tool('a')).fixed_arguments).toEqual({ tenant: 'new' });
});

test.each([{ config: { auth: 'bearer:${secret-tok}' } }, { fixed_arguments: { api_key: '${env:TOKEN}' } }])(
  "an export that is given %j is refused, since that text isn't the credential",
  async (edit) => {
    await rig.importing({ type: 'openapi', document });
    const manifest = await rig.exported();
    Object.assign(manifest.tools[0], edit);
    expect(await refusal(rig.apply(manifest))).toContain('malformed reference');
  },
);
