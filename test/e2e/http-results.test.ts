import type { Answer } from '../support/backend';
import type { Connection } from '../support/clients';
import { startTarget, type Target } from '../support/target';

const KEY = 'k3y/With+Signs-0123456789';
const JPEG = Buffer.from('ffd8ffe000104a46494600', 'hex');
const TIFF = Buffer.from('49492a0008000000', 'hex');
const PNG = Buffer.from('89504e470d0a1a0a0000', 'hex');

let target: Target;
let connection: Connection;
let answer: Answer;
beforeAll(async () => {
  target = await startTarget();
  const api = await target.backend((request, response) => answer(request, response));
  const kit = await target.toolkit({}, { allowed_targets: [api.url] });
  for (const [name, timeout_ms] of Object.entries({ read: 20_000, watch: 1_000 })) {
    await target.admin.post(`/api/toolkits/${kit.id}/tools`, {
      name,
      description: 'Reads',
      inputSchema: { type: 'object' },
      endpoint_type: 'http',
      endpoint_url: `${api.url}/items`,
      config: { method: 'GET', query: { api_key: KEY }, timeout_ms },
    });
  }
  connection = await kit.connect();
});
afterAll(() => target.close());

function resultOf(respond, tool = 'read') {
  answer = (request, response) => void respond(response, request);
  return connection.call(tool, {});
}
const texts = ({ content }) => content.map(({ text }) => text);

describe('headers', () => {
  test('about pages follow the body, without credentials or other headers', async () => {
    const result = await resultOf((response, { url }) => {
      const link = `</a.css>; rel=preload, <https://me:pw@api.example${url}&page=2&ids=1,2>; rel="next"`;
      response.writeHead(200, { link, 'x-total-count': 41, 'set-cookie': 's=1', 'x-auth-token': 't' }).end('[1]');
    });
    expect(texts(result)).toEqual([
      '[1]',
      'Link: <https://api.example/items?api_key=[redacted]&page=2&ids=1,2>; rel="next"\nX-Total-Count: 41',
    ]);
  });

  test.each([
    [200, { 'x-next-page': '3' }, ['X-Next-Page: 3']],
    [200, { 'x-wp-totalpages': '3' }, ['X-Wp-Totalpages: 3']],
    [206, { 'content-range': '0-24/319' }, ['Content-Range: 0-24/319']],
    [202, { 'operation-location': '/jobs/7' }, ['Operation-Location: /jobs/7']],
    [200, { link: '</next.js>; rel=preload', etag: '"1"' }, []],
  ])('of a %i with %j add %j', async (status, headers, added) => {
    expect(texts(await resultOf((response) => response.writeHead(status, headers).end('[]')))).toEqual([
      '[]',
      ...added,
    ]);
  });
});

test.each([
  ['image/png', 'image', 'image/jpeg', JPEG],
  ['image/jpg', 'image', 'image/jpeg', JPEG],
  ['image/tiff', 'image', 'image/png', PNG],
  ['image/tiff', 'resource', 'image/tiff', TIFF],
  ['image/png', 'resource', 'image/tiff', TIFF],
])('what is labelled %s can be a block of type %s that says %s', async (label, type, mimeType, bytes) => {
  const { content } = await resultOf((response) => response.writeHead(200, { 'content-type': label }).end(bytes));
  const data = bytes.toString('base64');
  expect(content).toMatchObject([type === 'image' ? { type, mimeType, data } : { resource: { mimeType, blob: data } }]);
});

describe('a stream', () => {
  const open = (type, text) => (response) => response.writeHead(200, { 'content-type': type }).write(text);

  test.each([
    ['text/event-stream', `data: ${KEY}\n\ndata: ${KEY.slice(0, 12)}`, 'data: [redacted]\n\n'],
    ['application/x-ndjson; charset=utf-8', '{"n":1}\n{"n"', '{"n":1}\n'],
  ])('of %s that stays open gives the lines that had arrived', async (type, sent, shown) => {
    const result = await resultOf(open(type, sent), 'watch');
    expect(result.isError).toBeFalsy();
    expect(texts(result)).toEqual([shown, expect.stringContaining('still open')]);
  });

  test('with no whole line times out', async () => {
    const result = await resultOf(open('text/event-stream', 'data'), 'watch');
    expect([result.isError, texts(result)]).toEqual([true, [expect.stringContaining('timed out after 1000 ms')]]);
  });

  test('that ends is given whole', async () => {
    const ended = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end('data: 1');
    expect(texts(await resultOf(ended))).toEqual(['data: 1']);
  });
});
