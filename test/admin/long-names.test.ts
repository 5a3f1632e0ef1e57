import { hash } from 'node:crypto';
import { httpTool } from '../support/site';
import { openApi, useToolkit } from './source-rig';

const rig = useToolkit();
const ID = 'deleteAdmissionregistrationV1ValidatingAdmissionPolicyBinding';
const HASH = hash('sha256', ID).slice(0, 8);
const SHORT = `deleteValidatingAdmissionPolicyBinding_${HASH}`;
/** As be7caf8 shortened it. */
const CUT = `deleteAdmissionregistrat_nPolicyBinding_${HASH}`;
const document = openApi('https://a.example', [ID, 'other']);
const source = (fields) => ({ type: 'openapi', name: 'openapi', document, prefix: 'k_', ...fields });

test.each([SHORT, CUT, `k_${CUT}`, ID, 'deleteAdmissionreg*', '*nPolicyBinding_*', 'deleteValid*'])(
  '%s excludes and overrides the tool',
  async (name) => {
    const plan = await rig.importing(source({ exclude: { names: [name] } }));
    expect(plan).toMatchObject({ added: ['k_other'], warnings: [] });

    await rig.importing(source({ overrides: { [name]: { fixed_arguments: { tenant: 'ours' } } } }));
    await rig.refresh();
    expect(await rig.tool(`k_${SHORT}`)).toMatchObject({ fixed_arguments: { tenant: 'ours' } });
    expect((await rig.tool('k_other')).fixed_arguments).toBeUndefined();
  },
);

test('an override under another spelling can be changed after a refresh', async () => {
  const fixing = (tenant) => source({ overrides: { [CUT]: { fixed_arguments: { tenant } } } });
  await rig.importing(fixing('first'));
  await rig.refresh();
  await rig.importing(fixing('second'));
  expect(await rig.tool(`k_${SHORT}`)).toMatchObject({ fixed_arguments: { tenant: 'second' } });
});

test('a published tool keeps its name, and so stays disabled', async () => {
  await rig.importing(source({ exclude: { names: [ID] } }));
  await rig.store(undefined, [{ ...httpTool(`k_${CUT}`, `https://a.example/${ID}`), source: 'openapi' }]);
  await rig.admin.patch(`${rig.kit}/tools/k_${CUT}`, { status: 'disabled' });
  expect(await rig.importing(source({}))).toMatchObject({ added: [], changed: [`k_${CUT}`] });
  expect(await rig.tool(`k_${CUT}`)).toMatchObject({ status: 'disabled' });
});

test('ids that only look as if they ended in a hash stay apart', async () => {
  const dated = openApi('https://a.example', ['get_20240101', 'list_20240101']);
  const plan = await rig.importing(source({ document: dated, exclude: { names: ['get_20240101'] } }));
  expect(plan).toMatchObject({ added: ['k_list_20240101'] });
});
