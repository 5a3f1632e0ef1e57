import { eventually } from '../support/eventually';
import { operatorCommand } from '../support/signed-command';
import { httpTool, uniqueId } from '../support/site';
import { startTarget, type Target } from '../support/target';

const name = uniqueId('Laptop of');
let target: Target;
let kits: Awaited<ReturnType<Target['toolkit']>>[];
let key: Awaited<ReturnType<Target['key']>>;

const list = async (path: string, query = {}) => (await target.admin.get(path, { query })).items;

beforeAll(async () => {
  target = await startTarget();
  const { url } = await target.backend();
  const newKit = () => target.toolkit({ tools: [httpTool('echo', url)] }, { allowed_targets: [url] });
  kits = [await newKit(), await newKit()];
  key = await target.key([kits[0].id, kits[1].id], { name });
  for (const kit of kits) {
    await (await kit.connect({ key: key.api_key })).call('echo');
    await (await kit.connect()).call('echo');
    await target.admin.post(`/api/toolkits/${kit.id}/tools/echo/call`, {});
    await eventually(async () => expect(await list(`/api/toolkits/${kit.id}/calls`)).toHaveLength(3));
  }
});
afterAll(() => target.close());

test("a record has its key's present name, even once the key is revoked", async () => {
  const [{ id, keyId }] = kits;
  await target.admin.patch(`/api/keys/${keyId}`, { name: 'Renamed' });
  await target.admin.delete(`/api/keys/${keyId}`);
  const records = await list(`/api/toolkits/${id}/calls`);
  expect(records.map(({ key_name }) => key_name)).toEqual([null, 'Renamed', name]);
  expect(await target.admin.get(`/api/toolkits/${id}/calls/${records[2].id}`)).toEqual(records[2]);
});

test("calls are found by their key's name, which tells a team nothing of keys that haven't called", async () => {
  const at = `/api/toolkits/${kits[0].id}/calls`;
  const caller = `key:${key.id}`;
  expect(await list('/api/calls', { key_name: name.toUpperCase() })).toMatchObject([{ caller }, { caller }]);
  expect(await list(at, { key_name: name })).toMatchObject([{ caller, toolkit_id: kits[0].id }]);

  const elsewhere = await target.admin.get(`/api/keys/${kits[1].keyId}`);
  for (const key_name of [elsewhere.name, 'No such key']) {
    expect(await target.admin.get(at, { query: { key_name } })).toEqual({ items: [], next_cursor: null });
  }
});

test('keys are found by words of their name, or by their id', async () => {
  const ids = async (q: string) => (await list('/api/keys', { q })).map(({ id }) => id);
  for (const q of [`${name.slice(-8)} LAPTOP`, key.id, `sk-${key.id}`]) expect(await ids(q)).toEqual([key.id]);
  expect(await ids(`${name} absent`)).toEqual([]);
});

test("mcpgw shows a key's name, and finds by it or by a pasted key", async () => {
  const cli = operatorCommand(target);
  await target.admin.patch(`/api/keys/${kits[1].keyId}`, { name: 'build-server' });
  expect(await cli.output(`calls ${kits[1].id}`)).toMatch(new RegExp(`key:${kits[1].keyId} +build-server`));
  for (const caller of ['build-server', kits[1].key, kits[1].keyId, `key:${kits[1].keyId}`]) {
    const found = await cli.json(`calls --toolkit ${kits[1].id} --caller ${caller}`);
    expect(found).toMatchObject([{ key_name: 'build-server' }]);
  }
  expect(await cli.json(`key list --search ${key.api_key}`)).toMatchObject([{ name }]);
});

test("all calls are filtered by toolkit, even a deleted one's", async () => {
  const { id } = kits[1];
  await target.admin.delete(`/api/toolkits/${id}`);
  expect(await list('/api/calls', { toolkit: id })).toMatchObject(Array(3).fill({ toolkit_id: id }));
});

test('a rotation says when it ends an earlier grace, or leaves a key expired', async () => {
  const { id } = await target.key(['*']);
  const rotate = async () => (await target.admin.post(`/api/keys/${id}/rotate`, {})).warnings;
  expect(await rotate()).toEqual([]);
  expect(await rotate()).toEqual([expect.stringContaining('has stopped working')]);
  await target.admin.patch(`/api/keys/${id}`, { expires_at: new Date(Date.now() + 2_000).toISOString() });
  await eventually(async () => expect(await rotate()).toEqual([expect.stringContaining('stays expired')]));
});
