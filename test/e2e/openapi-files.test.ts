import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Backend } from '../support/backend';
import { operatorCommand } from '../support/signed-command';
import { uniqueId } from '../support/site';
import { startTarget, type Target } from '../support/target';

const operation = ($ref) => `{ get: { parameters: [{ name: q, in: query, schema: { $ref: '${$ref}' } }] } }`;
const root = (paths: Record<string, string>) =>
  `openapi: 3.2.0\npaths: {\n${Object.entries(paths)
    .map(([path, item]) => `  ${path}: ${item},\n`)
    .join('')}}\n`;
const FILES = {
  'api/openapi.yaml': root({ '/pets': '{ $ref: paths/pets.yaml }', '/lost': operation('lost.yaml') }),
  'api/paths/pets.yaml': `
query:
  operationId: findPets
  requestBody:
    required: true
    content: { application/json: { schema: { $ref: '../models/all.json#/Filter' } } }
  x-codeSamples: [{ $ref: sample.yaml }]
`,
  'api/models/all.json': '{"Filter": {"properties": {"age": {"$ref": "#/Age"}}}, "Age": {"type": "integer"}}',
};

let target: Target;
let api: Backend;
let cli: ReturnType<typeof operatorCommand>;
let folder: string;
beforeAll(async () => {
  target = await startTarget();
  api = await target.backend(() => 'ok');
  cli = operatorCommand(target);
  folder = mkdtempSync(join(tmpdir(), 'mcpgw-'));
  write(FILES);
});
afterAll(() => {
  rmSync(folder, { recursive: true });
  return target.close();
});

function write(files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

function serve(files: Record<string, string | number>) {
  return target.backend(({ url }, response) => {
    if (url === '/docs') return response.writeHead(302, { location: '/api/openapi.yaml' }).end();
    const file = files[url.slice(1)] ?? 404;
    return typeof file === 'number' ? response.writeHead(file).end() : file;
  });
}

async function importFrom(url: string, allowed: string[], source = {}) {
  const kit = await target.toolkit({}, { allowed_targets: [api.url, ...allowed] });
  const body = { type: 'openapi', url, base_url: api.url, ...source };
  return { kit, plan: await target.admin.post(`/api/toolkits/${kit.id}/import`, body) };
}

async function expectFindsPets(id: string) {
  const connection = await target.connect(id, { key: (await target.key([id])).api_key });
  await connection.text('findPets', { age: 3 });
  expect(api.requests.at(-1)).toMatchObject({ method: 'QUERY', url: '/pets', body: '{"age":3}' });
  expect((await connection.call('findPets', { age: 'old' })).isError).toBe(true);
}

describe('from a URL', () => {
  test('the files that tools need are fetched, from where a redirect led, and a missing one costs its operation', async () => {
    const docs = await serve(FILES);
    const { kit, plan } = await importFrom(`${docs.url}/docs`, [docs.url]);
    expect(plan.skipped).toEqual([{ name: 'get_lost', reason: "The file 'lost.yaml' answered with status 404" }]);
    expect(docs.requests.map(({ url }) => url.slice(1)).sort()).toEqual(
      ['docs', 'api/lost.yaml', ...Object.keys(FILES)].sort(),
    );
    await expectFindsPets(kit.id);
  });

  test("nothing is fetched from another origin, and a $ref can't ask for a secret", async () => {
    const other = await serve({ 'a.yaml': 'type: string' });
    const paths = {
      '/a': operation(`${other.url}/a.yaml`),
      '/b': operation('b.yaml?k=${secret:KEY}'),
      '/c': '{ get: {} }',
    };
    const docs = await serve({ 'openapi.yaml': root(paths) });
    const { plan } = await importFrom(`${docs.url}/openapi.yaml`, [docs.url, other.url]);
    expect(plan.added).toEqual(['get_c']);
    expect(plan.skipped[0].reason).toMatch(/is not at the document's origin/);
    expect(other.requests).toEqual([]);
    expect(docs.requests.at(-1).url).toBe('/b.yaml?k=%24%7Bsecret:KEY}');
  });

  test("the files get the API's credential only if they are at the API", async () => {
    const docs = await serve(FILES);
    const config = { headers: { 'X-Api-Key': 'pets-key' } };
    for (const [base_url, sent] of [
      [api.url, undefined],
      [docs.url, 'pets-key'],
    ]) {
      await importFrom(`${docs.url}/api/openapi.yaml`, [docs.url], { base_url, config });
      expect(docs.requests.splice(0).map(({ headers }) => headers['x-api-key'])).toEqual(Array(4).fill(sent));
    }
  });

  test('a passing fault fails the import, so that a refresh drops no tool for it', async () => {
    const docs = await serve({ ...FILES, 'api/models/all.json': 503 });
    await expect(importFrom(`${docs.url}/docs`, [docs.url])).rejects.toThrow(/'all.json' answered with status 503/);
  });
});

describe('from a folder', () => {
  async function allowed() {
    const id = uniqueId();
    await cli.output(`policy set ${id} --allow ${api.url}`);
    return id;
  }

  test('mcpgw import joins the files, and the export needs none of them', async () => {
    const id = await allowed();
    const printed = await cli.output(`import ${id} ${folder}/api/openapi.yaml --base-url ${api.url} --yes`);
    expect(printed).toContain("get_lost: The file 'lost.yaml' can't be read: there is no such file");
    await expectFindsPets(id);
    const exported = await cli.output(`export ${id}`);
    expect(exported).not.toContain(folder);
    expect(await cli.output('plan -', { stdin: exported })).toContain('No changes.');
  });

  test.each([
    ['names a file', 'file: api/openapi.yaml'],
    ['holds a document', `document: ${JSON.stringify(root({ '/pets': '{ $ref: api/paths/pets.yaml }' }))}`],
  ])("a manifest's source that %s", async (_, field) => {
    const id = await allowed();
    write({ 'pets.yaml': `id: ${id}\nsources: [{\n  type: openapi, base_url: '${api.url}', ${field}\n}]\n` });
    await cli.output(`apply ${folder}/pets.yaml --yes`);
    await expectFindsPets(id);
    expect(await cli.output(`plan ${folder}/pets.yaml`)).toContain('No changes.');
  });

  test('nothing outside the folder is read, nor a hidden file', async () => {
    const refs = ['../private.yaml', `${folder}/private.yaml`, 'link.yaml', '.env', `${api.url}/a.yaml`];
    const paths = Object.fromEntries(refs.map((ref, at) => [`/p${at}`, operation(ref)]));
    write({ 'private.yaml': 'title: marker', 'api/.env': 'title: marker', 'api/prying.yaml': root(paths) });
    symlinkSync(join(folder, 'private.yaml'), join(folder, 'api/link.yaml'));
    const id = await allowed();
    const { skipped } = await cli.json(`import ${id} ${folder}/api/prying.yaml --base-url ${api.url} --yes`);
    expect(skipped.map(({ reason }) => /is (outside|hidden|not in)/.exec(reason)?.[1])).toEqual([
      'outside',
      'outside',
      'outside',
      'hidden',
      'not in',
    ]);
    expect(await cli.output(`export ${id}`)).not.toContain('marker');

    write({ 'api/kit.yaml': `id: ${id}\nsources:\n  - type: openapi\n    file: ../private.yaml\n` });
    const { stderr } = await cli.attempt(`plan ${folder}/api/kit.yaml`);
    expect(stderr).toContain("kit.yaml:4:5: 'sources[0].file' is outside the folder");
  });

  test('the API reads no file', async () => {
    const sources = [{ type: 'openapi', file: `${folder}/api/openapi.yaml` }];
    const id = uniqueId();
    await expect(target.admin.put(`/api/toolkits/${id}/manifest`, { id, sources })).rejects.toThrow(/is read by mcpgw/);
  });
});
