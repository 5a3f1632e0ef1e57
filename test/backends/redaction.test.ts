/** Each tool is sealed as a publish would seal it, so a value reaches the redactor as `${secret:….moved-…}`. */
import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { sealLiterals } from '../../lambda/secrets/literals';
import { Redactor } from '../../lambda/secrets/redactor';
import type { Backend } from '../support/backend';
import { type Harness, OWNER, startHarness } from './harness';

const UUID = '3f2b8c1e-7a4d-4e9b-9c55-0d1e2f3a4b5c';
const TOKEN = 'q7Zp2LxV9mKc4TbN8wRd3HsJ';

let harness: Harness;
let backend: Backend;
let answer: { status: number; type: string; body: string | Buffer };
beforeAll(async () => {
  harness = await startHarness();
  backend = await harness.backend((_request, response) =>
    response.writeHead(answer.status, { 'content-type': answer.type }).end(answer.body),
  );
  const secrets = { user: 'reporting-bot', tenant: UUID, tenant_token: UUID, opaque: 'correct-horse', pin: '90210777' };
  for (const [name, value] of Object.entries(secrets)) await harness.secrets.put(OWNER, name, value);
});
afterAll(() => harness.close());

async function resultOf(
  { path = '', fixed_arguments, outputSchema, ...config },
  body,
  status = 200,
  type = 'text/plain',
) {
  const tool = { endpoint_url: backend.url + path, config, fixed_arguments, outputSchema };
  const { holder, literals } = await sealLiterals(harness.secrets, OWNER.id, tool);
  for (const [name, value] of literals) await harness.secrets.put(OWNER, name, value);
  answer = { status, type, body };
  return harness.call(holder);
}
const textOf = async (...args) => (await resultOf(...args)).content[0].text;

describe('ordinary data', () => {
  test.each([
    [{ path: '/?order_key=created_at' }, '{"created_at":1,"order_key":"created_at","next":"/?order_key=created_at"}'],
    [{ query: { metric_key: 'token_count' } }, '{"metric":"token_count"}'],
    [{ query: { key: 'PROJ-1234' } }, '{"key":"PROJ-1234"}'],
    [{ path: '/?code=EURUSD' }, '{"code":"EURUSD"}'],
    [{ query: { locale: 'sk-SK', auth: 'true' } }, '{"locale":"sk-SK","auth":"true"}'],
    [{ headers: { 'X-Tenant-Key': 'acme-prod' } }, '{"tenant":"acme-prod","key":"acme-prod","host":"acme-prod.io"}'],
    [{ headers: { 'X-Routing-Group-Key': 'blue-team' } }, 'Nothing for blue-team'],
    [{ headers: { 'X-Tenant-Key': UUID } }, `{"tenant_id":"${UUID}","self":"/tenants/${UUID}"}`],
    [{ headers: { 'X-Tenant-Id': '${secret:tenant}' } }, `{"owner":"${UUID}"}`],
    [{ path: '/tenants/${secret:tenant}' }, `{"id":"${UUID}"}`],
    [{ headers: { Cookie: 'lang=en-GB' } }, '{"link":"/help?lang=en-GB"}'],
    [{ auth: 'basic:reporting-bot:' }, '{"author":"reporting-bot"} reporting-bot: done'],
    [{ auth: `basic:reporting-bot:${TOKEN}` }, '{"author":"reporting-bot"}'],
    [{ auth: `basic:\${secret:user}:${TOKEN}` }, '{"user":"reporting-bot"}'],
    [{ auth: `basic:${UUID}:${TOKEN}` }, `{"account":"${UUID}"}`],
    [{ headers: { Authorization: `Basic ${btoa(`reporting-bot:${TOKEN}`)}` } }, '{"author":"reporting-bot"}'],
    [
      { fixed_arguments: { token: 'USDC', key: 'reports/2031/q1.pdf' } },
      '{"token":"USDC","key":"reports/2031/q1.pdf"}',
    ],
  ])('with %j, is untouched in a result and in an error: %s', async (definition, body) => {
    expect(await textOf(definition, body)).toBe(body);
    expect(await textOf(definition, body, 404)).toBe(`The backend answered HTTP 404 Not Found: ${body}`);
  });

  test('keeps its keys, and so still matches its outputSchema', async () => {
    const outputSchema = { type: 'object', required: ['created_at'] };
    const result = await resultOf({ path: '/?order_key=created_at', outputSchema }, '{"created_at":1}');
    expect(result.structuredContent).toEqual({ created_at: 1 });
  });
});

test.each([
  [{ headers: { 'X-Api-Key': UUID } }, UUID],
  [{ headers: { 'X-Api-Key-V2': 'plain-words' } }, 'plain-words'],
  [{ headers: { 'X-Passphrase': 'open sesame now' } }, 'open sesame now'],
  [{ headers: { 'X-Vendor-Key': UUID } }, UUID],
  [{ headers: { 'X-Tenant-Key': TOKEN } }, TOKEN],
  [{ headers: { 'X-Tenant-Key': '${secret:tenant_token}' } }, UUID],
  [{ headers: { 'X-Odd': '${secret:opaque}' } }, 'correct-horse'],
  [{ headers: { Cookie: `lang=en; remember=${TOKEN}` } }, TOKEN],
  [{ headers: { Authorization: `Basic ${btoa(`me:${TOKEN}`)}` } }, TOKEN],
  [{ query: { key: UUID } }, UUID],
  [{ query: { code: 'orders-function-2031' } }, 'orders-function-2031'],
  [{ query: { key: 'my-secret-word' } }, 'my-secret-word'],
  [{ path: `/?code=${TOKEN}%3D%3D` }, `${TOKEN}==`],
  [{ path: `/services/T0123ABC/B0456DEF/${TOKEN}` }, TOKEN],
  [{ auth: `basic:${TOKEN}:` }, TOKEN],
  [{ auth: `basic:${TOKEN}:X` }, TOKEN],
  [{ auth: `basic:${btoa(`me:${TOKEN}`)}` }, TOKEN],
  [{ auth: 'basic:me:hunter2' }, 'hunter2'],
  [{ fixed_arguments: { login: { api_key: 'plain-words' } } }, 'plain-words'],
  [{ headers: { 'X-Api-Key-Backup': TOKEN } }, TOKEN],
  [{ fixed_arguments: { dsn: `postgres://me:${TOKEN}@db/x` } }, TOKEN],
  [{ fixed_arguments: { list: ['as ${secret:opaque}'] } }, 'correct-horse'],
])('with %j, the credential %s is taken out wherever it stands', async (definition, credential) => {
  for (const status of [200, 401]) {
    expect(await textOf(definition, `I got ${credential} today`, status)).toMatch(/(^|: )I got \[redacted] today$/);
  }
});

describe('an echo under its label', () => {
  test.each(['key', 'code', 'sig'])('is taken out for a plain word under %s', async (name) => {
    const echo = (value) => `{"url":"/?${name}=${value}","args":{"${name}":"${value}"},"text":"letmein"}`;
    expect(await textOf({ path: `/?${name}=letmein` }, echo('letmein'))).toBe(echo('[redacted]'));
    expect(await textOf({ query: { [name]: 'letmein' } }, 'Bad key letmein', 401)).toMatch(/Bad key \[redacted]$/);
  });

  test.each([
    ['{"x-tenant-key": "@"}'],
    ["{'HTTP_X_TENANT_KEY': '@'}"],
    ['{"X-Tenant-Key":["@"]}'],
    [String.raw`"host: a\nx-tenant-key: @"`],
    ['{"api_key":"@"}'],
  ])('is taken out of %s, and the same value beside it is not', async (echo) => {
    for (const value of ['acme-prod', UUID]) {
      const text = await textOf({ headers: { 'X-Tenant-Key': value } }, `${echo.replace('@', value)} of ${value}`);
      expect(text).toBe(`${echo.replace('@', '[redacted]')} of ${value}`);
    }
  });

  test('is taken out of structured content, and leaves JSON whole when it is a number', async () => {
    const definition = { auth: 'bearer:sesame', query: { pin: '${secret:pin}' }, outputSchema: { type: 'object' } };
    const result = await resultOf(definition, '{"token":["sesame"],"seed":"sesame","pin":90210777,"zip":90210777}');
    const expected = { token: ['[redacted]'], seed: 'sesame', pin: '[redacted]', zip: 90210777 };
    expect([result.structuredContent, JSON.parse(result.content[0].text)]).toEqual([expected, expected]);
  });
});

test("a weak password is taken out of any error where it is a word, an MCP result's too", async () => {
  const auth = 'basic:me:text';
  expect(await textOf({ auth }, 'No text in this context', 401)).toContain('No [redacted] in this context');
  const failure = (text) => ({ content: [{ type: 'text', text }], isError: true });
  expect(await resultOf({ auth, result: 'mcp' }, JSON.stringify(failure('Not text')))).toEqual(
    failure('Not [redacted]'),
  );
});

describe('binary content', () => {
  const around = (middle: Buffer) => Buffer.concat([Buffer.from([0, 255, 0xc3]), middle, Buffer.from([0x80, 0])]);
  const bytesOf = ({ content: [block] }) => Buffer.from(block.data ?? block.resource.blob, 'base64');

  test.each(['application/octet-stream', 'image/svg', 'audio/wav'])('of type %s loses only the token', async (type) => {
    const result = await resultOf({ auth: `bearer:${TOKEN}` }, around(Buffer.from(TOKEN)), 200, type);
    expect(bytesOf(result)).toEqual(around(Buffer.from('[redacted]**************')));
  });

  test('loses a credential in UTF-8 or UTF-16, and keeps its length', async () => {
    const password = 'pässwörd-€uro';
    for (const encoding of ['utf8', 'utf16le']) {
      const body = around(Buffer.from(password, encoding));
      const bytes = bytesOf(await resultOf({ auth: `basic:me:${password}` }, body, 200, 'application/pdf'));
      expect([bytes.length, bytes.includes('[redacted]'), bytes.includes('uro', 0, encoding)]).toEqual([
        body.length,
        true,
        false,
      ]);
    }
  });

  test('that holds no credential is the very same object', () => {
    const redactor = new Redactor();
    for (const credential of [TOKEN, 'AAAA', randomUUID()]) redactor.add(credential);
    const property = fc.property(fc.uint8Array({ maxLength: 300 }), (bytes) => {
      const blob = Buffer.concat([Buffer.alloc(3), bytes]).toString('base64');
      const result = { contents: [{ uri: 'a://b', blob }], isError: true };
      return redactor.json(result) === result;
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
