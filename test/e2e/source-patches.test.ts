import { refusal } from '../admin/admin-app';
import { operatorCommand } from '../support/signed-command';
import { startTarget, type Target } from '../support/target';

let target: Target;
beforeAll(async () => {
  target = await startTarget();
});
afterAll(() => target.close());

const documentOf = (...names: string[]) =>
  JSON.stringify({
    openapi: '3.0.0',
    info: { title: 'Shop', version: '1' },
    paths: Object.fromEntries(names.map((name) => [`/${name}`, { get: { operationId: name, responses: {} } }])),
  });

async function imported() {
  const backend = await target.backend(
    ({ headers }) => `${headers.authorization === 'Bearer t0ken'} ${headers['x-team']}`,
  );
  const { id, connect } = await target.toolkit();
  await target.admin.put(`/api/policies/${id}`, { allowed_targets: [backend.url, 'https://*'] });
  await target.admin.post(`/api/toolkits/${id}/import`, {
    type: 'openapi',
    document: documentOf('get_a', 'drop_a'),
    base_url: backend.url,
    config: { auth: 'bearer:t0ken' },
    include: { names: ['get_*'] },
    overrides: { get_a: { name: 'first' } },
  });
  return { id, at: `/api/toolkits/${id}/sources/openapi`, connect };
}

test('a patch keeps the credential, the selection, the overrides and the document', async () => {
  const { id, at, connect } = await imported();
  const stdin = documentOf('get_a', 'get_b', 'drop_a');
  await operatorCommand(target).output(`import ${id} - --update --yes`, { stdin });
  await target.admin.patch(at, { config: { headers: { 'X-Team': 'blue' } } });
  const client = await connect();
  expect((await client.toolNames()).sort()).toEqual(['first', 'get_b']);
  expect(await client.text('get_b')).toBe('true blue');
  expect(await target.admin.patch(`${at}?dry_run=true`, { include: null })).toMatchObject({ added: ['drop_a'] });
});

test('a patch neither renames a source nor takes its stored credential elsewhere', async () => {
  const { at } = await imported();
  const base_url = 'https://other.example.com';
  expect(await refusal(target.admin.patch(at, { name: 'other' }))).toBe("400 'name' can't be changed");
  expect(await refusal(target.admin.patch(at, { prefx: 'a' }))).toContain("did you mean 'prefix'");
  expect(await refusal(target.admin.patch(at, { base_url }))).toContain('would send the stored credential');
  expect(await target.admin.patch(at, { base_url, config: { auth: 'bearer:other' } })).toMatchObject({
    changed: ['first'],
  });
});
