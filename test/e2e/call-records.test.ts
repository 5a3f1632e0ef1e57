import { importUpstream } from '../fixtures/mcp/callers';
import { NOTE, startUpstream } from '../fixtures/mcp/upstream';
import { eventually } from '../support/eventually';
import { httpTool } from '../support/site';
import { startTarget, type Target } from '../support/target';

let target: Target;
beforeAll(async () => {
  target = await startTarget();
});
afterAll(() => target.close());

const read = async (id: string, query = {}) => (await target.admin.get(`/api/toolkits/${id}/calls`, { query })).items;

function recordsOf(id: string, count: number, state = 'finished') {
  return eventually(async () => {
    const records = await read(id, { state });
    expect(records).toHaveLength(count);
    return records;
  });
}

test('sensitive values reach the backend and the caller, and no record or log', async () => {
  const backend = await target.backend(({ url, body }, response) =>
    url === '/fail' ? response.writeHead(400).end(`${JSON.parse(body).logins[0].word} is wrong`) : body,
  );
  const inputSchema = {
    type: 'object',
    properties: { logins: { type: 'array', items: { $ref: '#/$defs/login' } } },
    $defs: { login: { allOf: [{ properties: { word: { type: 'string', format: 'password' } } }] } },
  };
  const tools = ['echo', 'fail'].map((name) => httpTool(name, `${backend.url}/${name}`, { inputSchema }));
  const kit = await target.toolkit({ tools }, { allowed_targets: [backend.url] });
  const args = ([word, api_key, card, signature]) => ({
    logins: [{ user: 'ada', word }],
    api_key,
    note: `Charge ${card}`,
    link: `https://files.example/a.pdf?X-Amz-Signature=${signature}`,
    order_id: '1767225600004',
    max_tokens: 100,
  });
  const secrets = ['open-sesame', 'second-marker', '4111 1111 1111 1111', 'abcdef123456'];
  const client = await kit.connect();
  expect(JSON.parse(await client.text('echo', args(secrets)))).toEqual(args(secrets));
  await client.call('fail', args(secrets));
  await client.call('misspelt', args(secrets)).catch(() => {});

  const records = await recordsOf(kit.id, 3);
  const masked = JSON.stringify(args(Array(4).fill('[redacted]')));
  expect(records[2]).toMatchObject({ arguments: masked, result_text: masked, truncated: false });
  expect(records[1]).toMatchObject({ arguments: masked, result_text: expect.stringContaining('[redacted] is wrong') });
  const everything = JSON.stringify(records) + (await target.logText());
  for (const secret of secrets) expect(everything).not.toContain(secret);
});

test('a slow call has a record while it runs, which is then completed', async () => {
  const backend = await target.backend(async () => ({ early: (await recordsOf(kit.id, 1, 'running'))[0] }));
  const kit = await target.toolkit({ tools: [httpTool('slow', backend.url)] }, { allowed_targets: [backend.url] });
  const { early } = JSON.parse(await (await kit.connect()).text('slow', { n: 1 }));
  expect(early).toMatchObject({ tool_name: 'slow', arguments: '{"n":1}' });
  expect(await recordsOf(kit.id, 1)).toMatchObject([{ id: early.id, is_error: false }]);
  expect(await read(kit.id)).toHaveLength(1);
});

test("under `audit: full`, a client's or an operator's call is on record when it reaches the backend", async () => {
  const backend = await target.backend(async () => ({ running: (await read(kit.id, { state: 'running' })).length }));
  const policy = { allowed_targets: [backend.url], audit: 'full' };
  const kit = await target.toolkit({ tools: [httpTool('look', backend.url)] }, policy);
  expect(await (await kit.connect()).text('look')).toBe('{"running":1}');
  await recordsOf(kit.id, 1);
  const { content } = await target.admin.post(`/api/toolkits/${kit.id}/tools/look/call`, {});
  expect(content[0].text).toBe('{"running":1}');
});

test('prompts and resources are recorded, found or not', async () => {
  const upstream = target.own(await startUpstream('sessions', '2025-11-25'));
  const kit = await importUpstream(target, upstream.url, { prefix: 'up_' });
  const { client } = await kit.connect();
  await client.getPrompt({ name: 'up_hello', arguments: { name: 'Bo' } });
  for (const uri of [NOTE, 'notes://day/monday']) await client.readResource({ uri });
  await expect(client.getPrompt({ name: 'absent', arguments: { name: 'Bo' } })).rejects.toThrow('not found');
  await expect(client.readResource({ uri: 'absent://x' })).rejects.toThrow('not found');
  await expect(client.getPrompt({ name: 7 })).rejects.toThrow('must be a string');

  expect((await recordsOf(kit.id, 6)).reverse()).toMatchObject([
    { method: 'prompts/get', tool_name: 'up_hello', arguments: '{"name":"Bo"}', result_text: 'Hello, Bo' },
    { method: 'resources/read', tool_name: NOTE, result_text: `[resource ${NOTE}]\nText of ${NOTE}`, is_error: false },
    { method: 'resources/read', tool_name: 'notes://day/{day}', arguments: '{"uri":"notes://day/monday"}' },
    { method: 'prompts/get', tool_name: 'absent', arguments: '{}', is_error: true },
    { method: 'resources/read', tool_name: 'absent://x', is_error: true },
    { method: 'prompts/get', tool_name: '', is_error: true },
  ]);
  expect(await read(kit.id, { method: 'prompts/get' })).toHaveLength(3);
});
