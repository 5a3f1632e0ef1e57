import { httpTool } from '../support/site';
import { useToolkit } from './source-rig';

const rig = useToolkit();
const TOKEN = 'q7Zp2LxV9mKc4TbN8wRd3HsJ';

async function exported(fields) {
  await rig.apply({ tools: [httpTool('t', 'https://a.example', fields)] });
  const { tools } = await rig.exported();
  return JSON.parse(JSON.stringify(tools[0]).replace(/\$\{secret:[\w-]+\.moved-\w+\}/g, '@'));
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

describe("a moved credential's name", () => {
  const config = { auth: `bearer:${TOKEN}`, headers: { 'X-API-Key': TOKEN } };
  const manifest = { tools: [httpTool('t', `https://a.example?access_token=${TOKEN}`, { config })] };

  test('says what it is for, is the same each time, and cannot be set', async () => {
    await rig.apply(manifest);
    const names = await rig.admin.get<string[]>(`${rig.kit}/secrets`);
    expect(names.map((name) => name.replace(/[0-9a-f]{24}$/, ''))).toEqual([
      'access_token.moved-',
      'bearer-token.moved-',
      'x-api-key.moved-',
    ]);
    expect(await rig.apply(manifest)).toMatchObject({ has_changes: false, warnings: [] });
    for (const name of [names[0], 'literal-0']) {
      await expect(rig.admin.put(`${rig.kit}/secrets/${name}`, { value: 'x' })).rejects.toThrow('never changes');
    }
  });
});
