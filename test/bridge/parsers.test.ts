import { Readable } from 'node:stream';
import fc from 'fast-check';
import { endpointUrl } from '../../lambda/backends/mcp-bridge/http-sse';
import { messagesOf, parseMessages, readEvents } from '../../lambda/backends/mcp-bridge/messages';
import { stringifyJson } from '../../lambda/core/json';
import { BackendError } from '../../lambda/outbound/backend-error';

const RUNS = { seed: 5, numRuns: 300 };

const object = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2, stringUnit: 'grapheme' }), { maxKeys: 3 });
const id = fc.oneof(fc.integer(), fc.string());
const jsonrpc = fc.constant('2.0');
const message = fc.oneof(
  fc.record({ jsonrpc, id, method: fc.string(), params: object }, { requiredKeys: ['jsonrpc', 'method'] }),
  fc.record({ jsonrpc, id, result: object }),
  fc.record({ jsonrpc, id, error: fc.record({ code: fc.integer(), message: fc.string(), data: object }) }),
);

/** What `work` returns, or undefined if it refuses in the one way that callers expect. */
function unlessRefused<T>(work: () => T) {
  try {
    return work();
  } catch (error) {
    expect(error).toBeInstanceOf(BackendError);
  }
}

test('messages come out of an event stream unchanged, however it is written and cut', async () => {
  const stream = fc.record({
    messages: fc.array(message, { maxLength: 5 }),
    newline: fc.constantFrom('\n', '\r\n'),
    indent: fc.constantFrom(0, 1),
    start: fc.constantFrom('', '\uFEFF'),
    between: fc.constantFrom('', ': comment\n\n', 'data:\n\n', 'event: other\ndata: no JSON\n\n', 'unknown: field\n'),
    cuts: fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 }),
  });
  const check = fc.asyncProperty(stream, async ({ messages, newline, indent, start, between, cuts }) => {
    const event = (each, index) =>
      `id: ${index}\n${JSON.stringify(each, null, indent).replace(/(^|\n)/g, '$1data: ')}\n\n`;
    const bytes = Buffer.from(start + messages.map(event).join(between).replaceAll('\n', newline));
    const chunks = [];
    for (let at = 0; at < bytes.length; at += chunks.at(-1).length) {
      chunks.push(bytes.subarray(at, at + cuts[chunks.length % cuts.length]));
    }
    const cursor = {};
    const read = [];
    for await (const each of readEvents(Readable.from(chunks), cursor)) read.push(...messagesOf(each));
    expect(stringifyJson(read)).toBe(JSON.stringify(messages));
    expect(cursor.lastEventId).toBe(messages.length > 0 ? String(messages.length - 1) : undefined);
  });
  await fc.assert(check, RUNS);
});

test('any text is refused, or gives messages with a method, a result or an error of the right type', () => {
  const field = fc.constantFrom('jsonrpc', 'id', 'method', 'params', 'result', 'error');
  const damaged = fc
    .tuple(message, field, fc.jsonValue({ maxDepth: 1 }))
    .map(([each, key, value]) => ({ ...each, [key]: value }));
  const text = fc.oneof(
    fc.string(),
    fc.json(),
    damaged.map((each) => JSON.stringify(each)),
  );
  const isObject = (value) => Object.prototype.toString.call(value) === '[object Object]';
  const check = fc.property(text, (input) =>
    (unlessRefused(() => parseMessages(input)) ?? []).every((each) => {
      if ('method' in each) return typeof each.method === 'string' && isObject(each.params ?? {});
      return each.error ? Number.isInteger(each.error.code) : isObject(each.result);
    }),
  );
  fc.assert(check, { ...RUNS, numRuns: 1_000 });
});

test("a server's message endpoint stays on its origin and never names a secret", () => {
  const base = 'https://mcp.example/sse';
  const pieces = [
    '/',
    '//',
    '\\',
    '..',
    '?',
    '#',
    '@',
    ':',
    'https:',
    'blob:',
    'mcp.example',
    'other.example',
    '${secret:A}',
    '\t',
  ];
  const endpoint = fc.array(fc.constantFrom(...pieces), { maxLength: 7 }).map((each) => each.join(''));
  const check = fc.property(endpoint, (text) => {
    const url = unlessRefused(() => endpointUrl(text, base)) ?? base;
    return url.startsWith('https://mcp.example/') && !url.includes('${');
  });
  fc.assert(check, { ...RUNS, numRuns: 2_000, examples: [['blob:https://mcp.example/x']] });
  expect(endpointUrl('/messages?sessionId=1', base)).toBe('https://mcp.example/messages?sessionId=1');
});
