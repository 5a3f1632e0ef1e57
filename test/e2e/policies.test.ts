import { refusal } from '../admin/admin-app';
import { commandFor } from '../support/command';
import { operatorCommand } from '../support/signed-command';
import { uniqueId } from '../support/site';
import { startTarget, type Target } from '../support/target';

let target: Target;
let cli: ReturnType<typeof operatorCommand>;
beforeAll(async () => {
  target = await startTarget();
  cli = operatorCommand(target);
});
afterAll(() => target.close());

const tagOf = async (path: string) => (await target.admin.request('GET', path)).headers.get('etag');
const ifMatch = (tag: string) => ({ headers: { 'if-match': tag } });

describe('edits at once', () => {
  test("a policy's ETag changes with the policy alone, and a stale one is refused", async () => {
    const { id } = await target.toolkit({}, { public: true, audit: 'full' });
    const path = `/api/policies/${id}`;
    const read = await tagOf(path);
    await target.admin.patch(`/api/toolkits/${id}`, { description: 'Published since' });

    const written = await target.admin.request('PUT', path, { audit: 'metadata', public: false }, ifMatch(read));
    expect([written.status, written.headers.get('etag')]).toEqual([200, await tagOf(path)]);
    expect(await refusal(target.admin.put(path, { public: true }, ifMatch(read)))).toMatch(/^412 The policy of/);
    expect(await refusal(target.admin.put(path, { public: true }, ifMatch('a b')))).toMatch(/^400 If-Match/);
    expect(await target.admin.get(path)).toEqual({ public: false, audit: 'metadata' });
  });

  test('of the writers who saw no policy, one wins', async () => {
    const path = `/api/policies/${uniqueId()}`;
    const writes = [1, 2, 3].map((limit) =>
      target.admin.request('PUT', path, { anonymous_rate_limit: limit }, ifMatch('0')),
    );
    const statuses = (await Promise.all(writes)).map(({ status }) => status);
    expect(statuses.toSorted()).toEqual([200, 412, 412]);
    expect(await target.admin.get(path)).toMatchObject({ anonymous_rate_limit: statuses.indexOf(200) + 1 });
  });

  test('mcpgw loses none', async () => {
    const { id } = await target.toolkit({}, { public: true });
    const hosts = ['https://a.example.com', 'https://b.example.com', 'https://c.example.com'];
    const edits = ['--no-public', '--audit metadata', ...hosts.map((host) => `--allow ${host}`)];
    await Promise.all(edits.map((flags) => cli.output(`policy set ${id} ${flags}`)));
    const { allowed_targets, ...rest } = await cli.json(`policy get ${id}`);
    expect([allowed_targets.sort(), rest]).toEqual([hosts, { public: false, audit: 'metadata' }]);
  });

  test("mcpgw keeps a newer gateway's fields", async () => {
    const newer = await target.backend(() => ({ public: true, mask: ['email'] }));
    await commandFor(newer.url).output('policy set orders --no-public');
    expect(JSON.parse(String(newer.requests.at(-1).body))).toEqual({ public: false, mask: ['email'] });
  });

  test("a key's terms can be changed on condition that no one else has", async () => {
    const path = `/api/keys/${(await target.key(['a', 'b'])).id}`;
    const read = await tagOf(path);
    await target.admin.patch(path, { toolkit_ids: ['a'] }, ifMatch(read));
    expect(await refusal(target.admin.patch(path, { toolkit_ids: ['a', 'b', 'c'] }, ifMatch(read)))).toMatch(
      /^412 Key/,
    );
    expect(await target.admin.get(path)).toMatchObject({ toolkit_ids: ['a'] });
  });
});

describe('a restored toolkit', () => {
  async function restored(own: object, since?: object) {
    const { id } = await target.toolkit({}, own);
    await target.admin.delete(`/api/toolkits/${id}`);
    if (since) await target.admin.put(`/api/policies/${id}`, since);
    const { stderr } = await cli.attempt(`toolkit restore ${id}`);
    return { id, stderr, policy: await target.admin.get(`/api/policies/${id}`) };
  }
  const open = { public: true, audit: 'full', anonymous_rate_limit: 500, allowed_targets: ['https://*', 'lambda:a-*'] };
  const closed = { public: false, audit: 'metadata', anonymous_rate_limit: 5, allowed_targets: ['lambda:a-1'] };

  test('has its own policy, if none was set since', async () => {
    expect(await restored(open)).toMatchObject({ policy: open, stderr: '' });
  });

  test('is as closed as a policy that was set since, and says what it had', async () => {
    const { id, policy, stderr } = await restored(open, closed);
    expect(policy).toEqual(closed);
    expect(stderr).toContain('allowed_targets: was ["https://*","lambda:a-*"], and is ["lambda:a-1"]');
    await expect(target.connect(id)).rejects.toThrow();
  });

  test('is as closed as an empty one', async () => {
    const { policy } = await restored(open, {});
    expect(policy).toEqual({ public: false, anonymous_rate_limit: 100, allowed_targets: ['https://*'] });
  });

  test('is not opened by one that was meant for the next toolkit', async () => {
    expect((await restored(closed, { ...open, audit: undefined })).policy).toEqual(closed);
  });
});
