/** A shared process decodes a large text in pieces. Whatever reads it must see the same as if it had come whole. */
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { api } from '../../lambda/admin-client/client';
import { LongText } from '../../lambda/core/long-text';
import { Redactor } from '../../lambda/secrets/redactor';
import { eventually } from '../support/eventually';
import { startGateway, type TestGateway } from '../support/gateway';
import { SEEDED } from '../support/properties';
import { httpTool } from '../support/site';

// Its length is odd in each encoding's units, so that pieces end inside characters.
const TEXT = 'é😀"日\n.'.repeat(90_001);
const TOKEN = 'a-token-for-the-backend-0123456789';

let gateway: TestGateway;
beforeAll(async () => {
  gateway = await startGateway({ requireKeys: true });
});
afterAll(() => gateway.close());

async function answered(body: Buffer | string, headers: object, config = {}, policy = {}) {
  const { url } = await gateway.backend((_, response) => void response.writeHead(200, { ...headers }).end(body));
  const kit = await gateway.toolkit(
    { tools: [httpTool('long', url, { config })] },
    { allowed_targets: [url], ...policy },
  );
  const { content, isError } = await (await kit.connect()).client.callTool({ name: 'long' });
  return { id: kit.id, text: content[0].text as string, isError };
}

const typed = (type: string) => ({ 'content-type': type });

function longText(pieces: string[]) {
  const text = new LongText();
  for (const piece of pieces) text.add(piece);
  return text;
}

test.each([
  ['UTF-8', typed('application/json'), Buffer.from(TEXT), TEXT],
  ['UTF-8 with a mark', typed('text/csv; charset=latin1'), Buffer.from(`\ufeff${TEXT}`), TEXT],
  [
    'UTF-8 with a mark in each line',
    typed('text/csv'),
    Buffer.from('\ufeff'.repeat(300_001)),
    '\ufeff'.repeat(300_000),
  ],
  ['UTF-16', typed('text/plain'), Buffer.from(`\ufeff${TEXT}`, 'utf16le'), TEXT],
  ['Shift JIS', typed('text/html; charset=Shift_JIS'), Buffer.alloc(900_000, '93fa41', 'hex'), '日A'.repeat(300_000)],
  ['gzip', { ...typed('text/plain'), 'content-encoding': 'gzip' }, gzipSync(TEXT), TEXT],
  ['no type', {}, Buffer.from(TEXT), TEXT],
])('%s arrives whole', async (_, headers, body, text) => {
  const added = jest.spyOn(LongText.prototype, 'add').mockClear();
  expect((await answered(body, headers)).text === text).toBe(true);
  // Without a type, only all of its bytes can say that it is text.
  expect(added.mock.calls.length > 2).toBe('content-type' in headers);
});

test.each([
  ['a wrong byte in its middle', Buffer.concat([Buffer.from(TEXT), Buffer.from([0xff]), Buffer.from(TEXT)])],
  ['half a character at its end', Buffer.from(`${TEXT}日`).subarray(0, -1)],
])('one with no charset and %s is an error with the status and the start', async (_, body) => {
  const { text, isError } = await answered(body, typed('text/plain'));
  expect(isError).toBe(true);
  expect(text).toMatch(/names no charset.*HTTP 200 OK: é😀"日/);
});

test('its record has its start, and usage counts its bytes', async () => {
  const { id } = await answered(TEXT, typed('text/plain'), {}, { audit: 'full' });
  await eventually(async () => {
    const [record] = (await gateway.admin.get(api`/toolkits/${id}/calls`)).items;
    expect(record).toMatchObject({ state: 'finished', truncated: true });
    expect(Buffer.byteLength(record.result_text)).toBeGreaterThan(250 * 1024);
    expect(TEXT.startsWith(record.result_text.replace('…[cut]', ''))).toBe(true);
    const { items } = await gateway.admin.get(api`/toolkits/${id}/usage`);
    expect(items).toMatchObject([{ response_bytes: Buffer.byteLength(TEXT) }]);
  });
});

test('credentials, masks and selections apply to all of it', async () => {
  const rows = JSON.stringify([TEXT, TOKEN, 'ann@example.com']);
  const json = typed('application/json');
  const end = async (...terms) => (await answered(rows, json, ...terms)).text.slice(-70);
  expect(await end({ auth: `bearer:${TOKEN}` })).toContain('"[redacted]","ann@example.com"]');
  expect(await end({}, { mask: ['email'] })).toContain(`"${TOKEN}","[redacted]"]`);
  expect(await end({ select: '[1:]' })).toBe(`["${TOKEN}","ann@example.com"]`);
});

test('a credential is taken out wherever pieces part it', () => {
  const redactor = new Redactor();
  redactor.add(TOKEN);
  for (let at = 0; at <= TOKEN.length; at++) {
    const block = longText([`Sent ${TOKEN.slice(0, at)}`, `${TOKEN.slice(at)} too`]).toBlock();
    expect(redactor.json({ content: [block] })).toEqual({ content: [{ type: 'text', text: 'Sent [redacted] too' }] });
  }
});

test('pieces of any size hold what their text holds', () => {
  const text = (minLength: number) => fc.string({ unit: fc.constantFrom('a', 'b'), minLength, maxLength: 6 });
  const property = fc.property(fc.array(text(0)), text(1), fc.nat(20), (pieces, part, length) => {
    const [long, whole] = [longText(pieces), pieces.join('')];
    expect(long.includes(part)).toBe(whole.includes(part));
    expect(long.start(length).slice(0, length + 1)).toBe(whole.slice(0, length + 1));
  });
  fc.assert(property, { ...SEEDED, numRuns: 1_000 });
});
