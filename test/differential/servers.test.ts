/** Published servers, and one whose lists differ by era. They touch only loopback and a scratch folder. */
import { realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startTwoEras } from '../fixtures/mcp/two-eras';
import { startGateway, type TestGateway } from '../support/gateway';
import { tempFolder } from '../support/processes';
import { call, expectSameAnswers, hostOn, type Request, WAYS } from './compare';
import { npmServer, startStdio } from './stdio';

let gateway: TestGateway;
let folder: string;
beforeAll(async () => {
  gateway = await startGateway();
  folder = realpathSync(gateway.own(tempFolder()).path);
});
afterAll(() => gateway.close());

/** @param signs Text that the answers must hold, since two sides that both fail would also agree. */
function compareOver(program: () => object, requests: () => Request[], signs: string[]) {
  let server: Awaited<ReturnType<typeof startStdio>>;
  beforeAll(async () => {
    server = gateway.own(await startStdio(program()));
  });
  test.each(WAYS)('a caller on %s, with the server hosted as %s', async (transport, hosting) => {
    const answers = await expectSameAnswers(gateway, await hostOn(gateway, hosting, server), transport, requests());
    for (const sign of signs) expect(answers).toContain(sign);
  });
}

describe('server-memory', () => {
  const entities = ['Ada', '北京 🌍'].map((name) => ({ name, entityType: 'thing', observations: ['a "quote"\n'] }));
  compareOver(
    () => npmServer('@modelcontextprotocol/server-memory', [], { MEMORY_FILE_PATH: join(folder, 'memory.jsonl') }),
    () => [
      call('create_entities', { entities }),
      call('create_relations', { relations: [{ from: 'Ada', to: '北京 🌍', relationType: 'visits' }] }),
      call('add_observations', { observations: [{ entityName: 'Nobody', contents: ['x'] }] }),
      call('search_nodes', { query: 'ada' }),
      call('open_nodes', { names: [] }),
      call('read_graph'),
      ['resources/read', { uri: 'memory://knowledge-graph' }],
      call('delete_entities', { entityNames: entities.map(({ name }) => name) }),
    ],
    ['"relationType":"visits"', 'Nobody not found'],
  );
});

describe('server-filesystem', () => {
  const at = (name: string) => ({ path: join(folder, name) });
  beforeAll(() => writeFileSync(at('dot.gif').path, Buffer.from('R0lGODlhAQABAAAAACw=', 'base64')));
  compareOver(
    () => npmServer('@modelcontextprotocol/server-filesystem', [folder]),
    () => [
      call('write_file', { ...at('note.txt'), content: 'héllo\r\nworld\n\u0000' }),
      call('edit_file', { ...at('note.txt'), edits: [{ oldText: 'world', newText: 'there' }] }),
      call('read_text_file', { ...at('note.txt'), head: 2 }),
      call('read_text_file', at('missing.txt')),
      call('read_media_file', at('dot.gif')),
      call('read_multiple_files', { paths: [at('note.txt').path, at('missing.txt').path] }),
      call('directory_tree', at('.')),
      call('search_files', { ...at('.'), pattern: '*.gif' }),
      call('list_allowed_directories'),
    ],
    ['+there', 'ENOENT', '"mimeType":"image/gif"'],
  );
});

describe('server-everything', () => {
  compareOver(
    () => npmServer('@modelcontextprotocol/server-everything', ['stdio']),
    () => [
      ['resources/templates/list', {}],
      call('get-sum', { a: 1.5, b: 2 }),
      call('get-annotated-message', { messageType: 'error', includeImage: true }),
      call('get-resource-links', { count: 2 }),
      call('get-structured-content', { location: 'Chicago' }),
      ['prompts/get', { name: 'args-prompt', arguments: { city: 'Oslo' } }],
      ['prompts/get', { name: 'args-prompt', arguments: {} }],
      ['resources/read', { uri: 'demo://resource/static/document/features.md' }],
      [
        'completion/complete',
        { ref: { type: 'ref/prompt', name: 'completable-prompt' }, argument: { name: 'department', value: 'S' } },
      ],
    ],
    ['3.5', 'Oslo', 'Sales', '"code":-32602'],
  );
});

const PYTHON_SERVER = process.env.MCPGW_TEST_FETCH_SERVER;

// .ci/checks/differential installs it.
(PYTHON_SERVER ? describe : describe.skip)('mcp-server-fetch, in Python', () => {
  let url: string;
  beforeAll(async () => {
    // Plain text, because for HTML the server installs a program from npm.
    const site = await gateway.backend((_request, response) =>
      response.writeHead(response.req.url === '/page' ? 200 : 404, { 'content-type': 'text/plain' }).end('Héllo, page'),
    );
    url = new URL('/page', site.url).href;
  });
  compareOver(
    () => ({ command: PYTHON_SERVER }),
    () => [
      call('fetch', { url }),
      call('fetch', { url, max_length: 3, start_index: 1, raw: true }),
      call('fetch', { url: `${url}/missing` }),
      ['prompts/get', { name: 'fetch', arguments: { url } }],
      ['prompts/get', { name: 'fetch', arguments: {} }],
    ],
    ['Héllo, page', 'status code 404', 'URL is required'],
  );
});

describe('a server that lists different tools in each era', () => {
  test.each([
    ['streamable', [call('common'), call('old_only'), call('lookup', { id: 1 })]],
    ['stateless', [call('common'), call('new_only'), call('lookup', { key: 'a' })]],
  ])('a caller on %s', async (transport, requests) => {
    const { url } = gateway.own(await startTwoEras());
    expect(await expectSameAnswers(gateway, url, transport, requests)).not.toMatch(/"isError"|"code"/);
  });
});
