import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { stringifyJson } from '../../lambda/core/json';
import { LIMITS } from '../../lambda/core/limits';
import { createOutbound } from '../../lambda/outbound/create-outbound';
import { redirected } from '../../lambda/outbound/redirects';
import type { Answer, Backend } from '../support/backend';
import { eventually } from '../support/eventually';
import { type Harness, OWNER, startHarness } from './harness';

const MiB = 1024 * 1024;

let harness: Harness;
let backend: Backend;
let answer: Answer;
beforeAll(async () => {
  harness = await startHarness();
  backend = await harness.backend((request, response) => answer(request, response));
});
afterAll(() => harness.close());

/** A tool whose backend does `respond`. */
function toolThat(respond, rest = {}) {
  answer = (request, response) => void respond(response, request);
  backend.requests.length = 0;
  return { endpoint_url: `${backend.url}/start`, ...rest };
}

function answering(status, headers, body, rest = {}) {
  return toolThat((response) => response.writeHead(status, headers).end(body), rest);
}

const typed = (type, body, rest = {}) => answering(200, type ? { 'content-type': type } : {}, body, rest);

describe('text', () => {
  test.each([
    ['application/json', '{"z": 9007199254740993, "a": 1.10}'],
    ['application/json', '{"content": [{"type": "text", "text": "a page"}], "isError": true}'],
    ['application/json', '{not json'],
    ['image/svg+xml', '<svg/>'],
    ['application/vnd.github.diff', '+ é'],
    [undefined, '你好'],
  ])('of type %s is the result as it is: %s', async (type, body) => {
    expect(await harness.call(typed(type, body))).toEqual({ content: [{ type: 'text', text: body }] });
  });

  test.each([
    ['text/plain; charset=ISO-8859-1', [0xe9], 'é'],
    ['text/plain; charset="windows-1252"', [0x80, 0x93], '€“'],
    ['text/html;charset=Shift_JIS', [0x93, 0xfa], '日'],
    ['text/plain; charset=utf-16le', [0xff, 0xfe, 0x41, 0], 'A'],
    ['text/plain; charset=UTF-16', [0xfe, 0xff, 0, 0x41], 'A'],
    ['text/csv', [0xff, 0xfe, 0x41, 0], 'A'],
    ['text/plain; charset=ISO-8859-1', [0xef, 0xbb, 0xbf, 0xc3, 0xa9], 'é'],
    ['application/csv; charset=ISO-8859-1', [0xe9], 'é'],
    ['application/json', [0xef, 0xbb, 0xbf, 0x31], '1'],
  ])('in %s is decoded', async (type, bytes, text) => {
    expect(await harness.text(typed(type, Buffer.from(bytes)))).toBe(text);
  });

  test.each([
    ['text/plain; charset=klingon', "charset 'klingon'"],
    ['text/plain', 'names no charset'],
  ])("in %s that can't be decoded is an error with the status and the start", async (type, cause) => {
    const body = Buffer.from('Un café', 'latin1');
    expect(await harness.error(typed(type, body))).toMatch(new RegExp(`${cause}.*HTTP 200 OK: Un caf`));
    expect(await harness.error(answering(400, { 'content-type': type }, body))).toMatch(/HTTP 400.*: Un caf/);
  });

  test.each([
    ['gzip', gzipSync],
    ['deflate', deflateSync],
    ['br', brotliCompressSync],
    ['gzip, br', (text) => brotliCompressSync(gzipSync(text))],
    ['identity', String],
  ])('compressed with %s is unpacked', async (encoding, pack) => {
    expect(await harness.text(answering(200, { 'content-encoding': encoding }, pack('héllo')))).toBe('héllo');
  });

  test('that is absent gives the status', async () => {
    expect(await harness.text(answering(204, { 'content-encoding': 'gzip' }))).toBe('HTTP 204 No Content');
    expect(await harness.text(answering(200, { 'content-encoding': 'gzip' }))).toBe('HTTP 200 OK');
    expect(await harness.text(answering(200, { 'content-encoding': 'br' }))).toBe('HTTP 200 OK');
    expect(await harness.text(answering(201, { location: '/orders/7' }))).toBe('HTTP 201 Created\nLocation: /orders/7');
  });
});

test('binary answers keep their bytes, in the block that suits them', async () => {
  const bytes = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 255]);
  const data = bytes.toString('base64');
  const blockOf = async (type, body = bytes) => (await harness.call(typed(type, body))).content[0];
  expect(await blockOf('image/PNG; charset=utf-8')).toEqual({ type: 'image', mimeType: 'image/png', data });
  expect(await blockOf('audio/wav')).toEqual({ type: 'audio', mimeType: 'audio/wav', data });
  expect((await blockOf(undefined)).resource).toMatchObject({ mimeType: 'application/octet-stream', blob: data });
  expect(await blockOf('application/pdf', Buffer.from('%PDF'))).toEqual({
    type: 'resource',
    resource: { uri: 'mcpgw://kit/tool/request-1', mimeType: 'application/pdf', blob: 'JVBERg==' },
  });
});

test('passes on an MCP result only when told to, and only a real one', async () => {
  const mcp = { config: { result: 'mcp' } };
  const result = '{"content":[],"structuredContent":{"n":9007199254740993},"extra":1}';
  expect(stringifyJson(await harness.call(typed('application/json', result, mcp)))).toBe(result);
  expect(await harness.error(typed('application/json', '{"content":[1]}', mcp))).toContain('not the MCP tool result');
  expect(await harness.error(typed('text/html', '<html>', mcp))).toMatch(/not valid JSON.*<html>/);
});

test('gives structured content for an outputSchema, or says how the answer differs', async () => {
  const rest = { outputSchema: { type: 'object', properties: { n: { type: 'number' } } } };
  expect((await harness.call(typed('application/json', '{"n":1}', rest))).structuredContent).toEqual({ n: 1 });
  const long = JSON.stringify({ n: null, rest: 'x'.repeat(5_000) });
  expect(await harness.call(typed('application/json', long, rest))).toMatchObject({
    isError: true,
    content: [{ text: expect.stringMatching(/'n' must be number.*succeeded/) }, { text: long }],
  });
});

describe('a tool error', () => {
  test('has the status and the start of the body', async () => {
    const text = await harness.error(answering(422, { 'content-encoding': 'gzip' }, gzipSync('why '.repeat(MiB))));
    expect(text).toMatch(/^The backend answered HTTP 422 Unprocessable Entity: why why .*…$/);
    expect(text.length).toBeLessThan(2_100);
    expect(await harness.error(answering(304, {}))).toBe('The backend answered HTTP 304 Not Modified.');
    expect(await harness.error(answering(429, { 'retry-after': '9' }))).toContain('retry after 9 s');
    const dated = { date: 'Fri, 01 Jan 2027 00:00:00 GMT', 'retry-after': 'Fri, 01 Jan 2027 00:02:00 GMT' };
    expect(await harness.error(answering(503, dated))).toContain('retry after 120 s');
  });

  test("has the status even if the body doesn't end", async () => {
    const tool = toolThat((response) => response.writeHead(500).write('oops'));
    expect(await harness.error(tool)).toBe('The backend answered HTTP 500 Internal Server Error: oops');
  });

  test('is what a cut or corrupt body gives, never half a result', async () => {
    const cut = toolThat((response) => response.write('half', () => response.destroy()));
    expect(await harness.error(cut)).toContain('broke off');
    for (const body of ['not gzip', gzipSync('x'.repeat(999)).subarray(0, 20)]) {
      expect(await harness.error(answering(200, { 'content-encoding': 'gzip' }, body))).toContain(
        "can't be decompressed",
      );
    }
    expect(await harness.error(answering(200, { 'content-encoding': 'br' }, 'not brotli at all'))).toContain(
      'decompressed',
    );
  });

  test.each([
    ['SSH-2.0-OpenSSH\r\n', 'valid HTTP'],
    ['HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n', 'another protocol'],
    ['', 'closed the connection'],
  ])('is what the answer %j gives, and then a closed port', async (bytes, cause) => {
    const server = createServer((socket) => socket.once('data', () => socket.end(bytes))).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const tool = { endpoint_url: `http://127.0.0.1:${server.address().port}` };
    expect(await harness.error(tool)).toContain(cause);
    await new Promise((done) => server.close(done));
    expect(await harness.error(tool)).toContain('could not be reached (ECONNREFUSED)');
  });

  test.each([
    ['says nothing', () => {}],
    ['stops in the body', (response) => response.write('start')],
  ])('comes at timeout_ms from a backend that %s', async (_name, respond) => {
    expect(await harness.error(toolThat(respond, { config: { timeout_ms: 150 } }))).toContain('timed out after 150 ms');
  });

  test('comes on cancellation, which closes the connection', async () => {
    const cancel = new AbortController();
    let closed = false;
    const tool = toolThat((response) => {
      response.on('close', () => (closed = true));
      cancel.abort();
    });
    expect(await harness.error(tool, {}, { signal: cancel.signal })).toContain('cancelled');
    await eventually(() => closed);
  });
});

test.each([{}, { 'content-encoding': 'gzip' }])(
  'closing a response with %j ends a read in progress',
  async (headers) => {
    const { endpoint_url: url } = toolThat((response) => response.writeHead(200, headers).flushHeaders());
    const egress = createOutbound(harness.platform).open({ ...OWNER, policy: {} }, {});
    for (const read of [(response) => response.text(), (response) => response.chunks().next()]) {
      const response = await egress.request({ url, method: 'GET', signal: new AbortController().signal });
      const reading = read(response);
      response.close();
      await expect(reading).rejects.toThrow('broke off');
    }
  },
);

test('a connection that the server closed while the process was frozen is not used', async () => {
  let socket: Socket;
  const tool = toolThat((response) => {
    socket = response.socket;
    response.end('fine');
  });
  await harness.text(tool);
  await new Promise(setImmediate);
  socket.destroy();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1_600);
  expect(await harness.text(tool)).toBe('fine');
  expect(backend.requests).toHaveLength(2);
});

describe('the result limit', () => {
  const LIMIT = 'larger than the limit of 16 MiB';

  test('lets a result of that size through, and refuses one byte more', async () => {
    expect((await harness.text(typed('text/plain', Buffer.alloc(LIMITS.resultBytes, 'x')))).length).toBe(16 * MiB);
    expect(await harness.error(typed('text/plain', Buffer.alloc(LIMITS.resultBytes + 1, 'x')))).toContain(LIMIT);
  });

  test('refuses a declared length without waiting for the body', async () => {
    const tool = toolThat((response) => response.writeHead(200, { 'content-length': 17 * MiB }).flushHeaders());
    expect(await harness.error(tool)).toContain(LIMIT);
  });

  test('stops reading an endless body', async () => {
    let sent = 0;
    let stopped = Promise.resolve();
    const chunk = Buffer.alloc(MiB, 'x');
    function* endless() {
      for (; ; sent++) yield chunk;
    }
    const tool = toolThat((response) => {
      stopped = pipeline(Readable.from(endless()), response).catch(() => {});
    });
    expect(await harness.error(tool)).toContain(LIMIT);
    await stopped;
    expect(sent).toBeLessThan(64);
  });

  test('stops unpacking a body of 1 GiB', async () => {
    const bomb = Buffer.concat(Array(1024).fill(gzipSync(Buffer.alloc(MiB))));
    const before = process.memoryUsage().arrayBuffers;
    expect(await harness.error(answering(200, { 'content-encoding': 'gzip' }, bomb))).toContain(LIMIT);
    expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(64 * MiB);
  });
});

describe('a redirect', () => {
  const redirecting = (status, location) =>
    toolThat((response, { url }) => (url === '/end' ? response : response.writeHead(status, { location })).end('done'));

  test.each([
    [301, 'POST', '{}'],
    [302, 'GET', ''],
    [303, 'GET', ''],
    [307, 'POST', '{}'],
  ])('with %i inside the origin is followed by a %s', async (status, method, body) => {
    expect(await harness.text(redirecting(status, '/end'))).toBe('done');
    expect(backend.requests[1]).toMatchObject({ method, body });
  });

  test('to another origin is not followed', async () => {
    const other = await harness.backend();
    const text = await harness.error(redirecting(302, `${other.url}/end?token=private`));
    expect(text).toContain(`another origin, ${other.url},`);
    expect(other.requests).toEqual([]);
  });

  test.each(['DELETE', 'PATCH', 'PUT'])('with 302 never repeats a %s elsewhere', async (method) => {
    const text = await harness.error({ ...redirecting(302, '/end'), config: { method } });
    expect(text).toMatch(/HTTP 302.*may have acted/);
    expect(backend.requests).toHaveLength(1);
  });

  const followed = (location) =>
    redirected({ url: new URL('https://a.example/'), method: 'GET' }, { status: 301, headers: { location } }).url.href;

  test('keeps the bytes of a path that is not ASCII', () => {
    expect(followed(Buffer.from('/café').toString('latin1'))).toBe('https://a.example/caf%C3%A9');
  });

  test('to another scheme is refused, even one that claims the same origin', () => {
    expect(() => followed('blob:https://a.example/x')).toThrow('not HTTP');
  });

  test('that loops ends', async () => {
    expect(await harness.error(redirecting(307, '/start'))).toContain('redirected more than 5 times');
  });
});

describe('retries', () => {
  const unavailable = (response) => response.writeHead(503).end();
  const reset = (response) => response.destroy();

  test.each([
    ['without retry', unavailable, { config: { method: 'GET' } }, 1],
    ['of a GET', unavailable, { config: { method: 'GET', retry: 2 } }, 3],
    ['of a PUT that is reset', reset, { config: { method: 'PUT', retry: 1 } }, 2],
    ['of a POST', unavailable, { config: { retry: 2 } }, 1],
    ['of a POST that is reset', reset, { config: { retry: 2 } }, 1],
    ['of an idempotent POST', reset, { config: { retry: 1 }, annotations: { idempotentHint: true } }, 2],
    ['of a 404', (response) => response.writeHead(404).end(), { config: { method: 'GET', retry: 2 } }, 1],
    [
      'with a Retry-After past the time-out',
      (response) => response.writeHead(429, { 'retry-after': '60' }).end(),
      { config: { method: 'GET', retry: 2 } },
      1,
    ],
  ])('%s', async (_name, respond, rest, requests) => {
    await harness.error(toolThat(respond, rest));
    expect(backend.requests).toHaveLength(requests);
  });

  test('repeat a POST that never arrived, after growing waits', async () => {
    const gone = await harness.backend();
    await gone.close();
    const sleep = jest.spyOn(harness.platform.clock, 'sleep').mockResolvedValue();
    await harness.error({ endpoint_url: gone.url, config: { retry: 3 } });
    const waits = sleep.mock.calls.map(([ms]) => ms);
    sleep.mockRestore();
    expect(waits.map((ms, n) => ms >= 100 * 2 ** n && ms <= 200 * 2 ** n)).toEqual([true, true, true]);
  });

  test('give the first success', async () => {
    const flaky = (response) => response.writeHead(backend.requests.length === 1 ? 502 : 200).end('body');
    expect(await harness.text(toolThat(flaky, { config: { method: 'GET', retry: 3 } }))).toBe('body');
    expect(backend.requests).toHaveLength(2);
  });
});
