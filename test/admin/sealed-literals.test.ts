import { httpTool } from '../support/site';
import { useToolkit } from './source-rig';

const rig = useToolkit();
const TOKEN = 'q7Zp2LxV9mKc4TbN8wRd3HsJ';

async function exported(fields) {
  await rig.apply({ tools: [httpTool('t', 'https://a.example', fields)] });
  const { tools } = await rig.exported();
  return JSON.parse(JSON.stringify(tools[0]).replace(/\$\{secret:literal-\w+\}/g, '@'));
}

test.each(['X-Api-Key-Backup', 'X-Token-Prod-EU', 'X-Auth-Code', 'X-Secret-Id', 'api_keys'])(
  'a generated value under %s is hidden',
  async (name) => {
    const fields = (value) => ({ config: { headers: { [name]: value } }, fixed_arguments: { [name]: [value] } });
    expect(await exported(fields(TOKEN))).toMatchObject(fields('@'));
  },
);

test.each([
  'https://a.example/hook?page=2&api_key=@&sort_key=name',
  'postgres://me:@@db.example:5432/orders',
  'postgres://${caller:user}:@@db.example/orders',
  'https://hooks.slack.com/services/T0123ABC/B0456DEF/@',
])('only the credential in the fixed argument %s is hidden', async (link) => {
  const { fixed_arguments } = await exported({ fixed_arguments: { link: link.replace('@', TOKEN) } });
  expect(fixed_arguments).toEqual({ link });
});

test('settings whose names only mention a credential stay readable', async () => {
  const fields = {
    config: { headers: { 'X-Token-Type': 'access_token', 'X-Auth-Mode': 'strict' } },
    fixed_arguments: { token_mint: TOKEN, max_tokens: '4096', site: 'https://a.example:8443/@me?key=theme' },
  };
  expect(await exported(fields)).toMatchObject(fields);
});
