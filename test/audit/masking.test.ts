import fc from 'fast-check';
import { parseJson } from '../../lambda/core/json';
import { callFacts, itemOf } from './facts';

const MASK = '[redacted]';
const CARD = '4111111111111111';
const base64 = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
const JWT = `${base64({ alg: 'HS256', typ: 'JWT' })}.${base64({ sub: 'ada' })}.${'Zq7'.repeat(14)}`;
const PEM = ['BEGIN', 'END'].map((edge) => `-----${edge} RSA PRIVATE KEY-----`).join(`\n${'Zq7'.repeat(40)}\n`);

const kept = (args: object, result?: string | object, callee = {}, audit = 'full') =>
  itemOf(callFacts({ arguments: args, callee }, { audit }), result);
const keptArgs = (args: object, inputSchema?: object) => JSON.parse(kept(args, '', { inputSchema }).args);
const keptText = (text: string) => kept({}, text).result;

describe('by name', () => {
  const SECRET =
    'password newPassword db_passwd passphrase api_key apiKey APIKey X-Api-Key-V2 client_secret access_token refreshToken ' +
    'token Authorization Set-Cookie private_key SecretAccessKey pin cvv2 otp ssn card_number password_confirmation ' +
    'newPass old_pass password_repeat passwordAgain password_text SecretString token_string secret_answer connectionString';
  test.each(SECRET.split(' '))('%s is masked in arguments, JSON and prose', (name) => {
    expect(keptArgs({ deep: [{ [name]: 'hunter2', n: 1 }] })).toEqual({ deep: [{ [name]: MASK, n: 1 }] });
    expect(keptText(`{ "${name}": 123, "n": 1 }`)).toBe(`{ "${name}": "${MASK}", "n": 1 }`);
    expect(keptText(`Sent ${name}=hunter2&n=1`)).toBe(`Sent ${name}=${MASK}&n=1`);
  });

  const ORDINARY =
    'max_tokens maxTokens next_page_token nextPageToken NextToken pageToken continuation_token input_tokens token_type ' +
    'key order_key sort_key idempotency_key author shipping boarding_pass signature code secret_name password_policy';
  test.each(ORDINARY.split(' '))('%s stays', (name) => {
    expect(keptArgs({ [name]: 'abc123' })).toEqual({ [name]: 'abc123' });
    expect(keptText(`Sent ${name}=abc123`)).toBe(`Sent ${name}=abc123`);
  });

  test.each([
    ['{"credentials":{"user":"a","x":["}"]},"n":1}', '{"credentials":"#","n":1}'],
    ['{"has_password":true,"token":null}', '{"has_password":true,"token":null}'],
    [
      '[{"name":"DB_PASSWORD","value":"a"},{"name":"TZ","value":"b"}]',
      '[{"name":"DB_PASSWORD","value":"#"},{"name":"TZ","value":"b"}]',
    ],
    ['{"pass\\u0077ord":"a"}\n{"pin":1}', '{"pass\\u0077ord":"#"}\n{"pin":"#"}'],
    ['{"body":"{\\"password\\":\\"a b\\",\\"n\\":1}"}', '{"body":"{\\"password\\":\\"#\\",\\"n\\":1}"}'],
    ['HTTP 400: {"password": "a \\" b", "n": 1}', 'HTTP 400: {"password": "#", "n": 1}'],
    ['HTTP 400: "{\\"password\\":\\"a b\\"}"', 'HTTP 400: "{\\"password\\":\\"#\\"}"'],
    ['HTTP 400: {"secret": {"a": "}"}, "n": 1}', 'HTTP 400: {"secret": #, "n": 1}'],
    ["{'password': 'a b', 'n': 1}", "{'password': '#', 'n': 1}"],
    ['{"n": 1, "password": oops}', '{"n": 1, "password": #'],
    ['{"password": "never closed', '{"password": "#'],
    ['user: ada\npassword: a b c\nport: 1', 'user: ada\npassword: #\nport: 1'],
    ['<user>ada</user><ns:Password>a b</ns:Password>', '<user>ada</user><ns:Password>#</ns:Password>'],
    ['mysql --password a1 --token "b c" --pin --port 1', 'mysql --password # --token "#" --pin --port 1'],
    ['[error] user[password]=a1 failed', '[error] user[password]=# failed'],
  ])('%j', (text, expected) => expect(keptText(text)).toBe(expected.replaceAll('#', MASK)));
});

describe('by shape', () => {
  test.each([
    [`Use ${JWT}.`, 'Use #.'],
    [`next=%3D${JWT}`, 'next=%3D#'],
    [`Paid with ${CARD}.`, 'Paid with #.'],
    ['In 2026 4111 1111 1111 1111 123', 'In 2026 # 123'],
    ['5555-5555-5555-4444, 3782 822463 10005', '#, #'],
    [`a ${PEM} b`, 'a # b'],
    [`ghp_${'a1'.repeat(18)} AKIA${'A1'.repeat(8)} sk-proj-${'a1'.repeat(20)}`, '# # #'],
    ['Sent Bearer abc123def456 and Basic YWRhOmh1bnRlcjI=', 'Sent Bearer # and Basic #'],
    ['postgres://ada:p@ss@db.example/x', 'postgres://ada:#@db.example/x'],
    [
      'https://b.example/a.pdf?X-Amz-Credential=A%2F1&X-Amz-Expires=60&X-Amz-Security-Token=Zq7&X-Amz-Signature=ab12',
      'https://b.example/a.pdf?X-Amz-Credential=#&X-Amz-Expires=60&X-Amz-Security-Token=#&X-Amz-Signature=#',
    ],
    [
      '?to=https%3A%2F%2Fb.example%3FX-Amz-Signature%3Dab12%26n%3D1',
      '?to=https%3A%2F%2Fb.example%3FX-Amz-Signature%3D#%26n%3D1',
    ],
    [`${CARD}-12/29`, '#-12/29'],
    ['https://b.example/a?sv=2024&sig=ab%2F12', 'https://b.example/a?sv=2024&sig=#'],
  ])('%j', (text, masked) => {
    const expected = masked.replaceAll('#', MASK);
    expect(keptText(text)).toBe(expected);
    expect(keptArgs({ note: text })).toEqual({ note: expected });
  });

  test.each([
    'Order 4111111111111112 at 1767225600004, or 1767225600000004, or 20261231195959',
    '112-4111111-1111111 and 41111111-1111-1111-8111-411111111111, 0.4111111111111111',
    `{"order_id": ${CARD}, "ids": ["${CARD}"], "big": 9007199254740993, "x": 1.0, "s": "\\u00e9"}`,
    `order_id=${CARD}`,
    `cursor=${base64({ offset: 100, sort: 'created_at' })}`,
    'Bearer authentication or a Basic subscription; see surveyJsonDefinitionFile.json at https://a.example:8443/@ada',
  ])('%j stays', (text) => expect(keptText(text)).toBe(text));

  test('a card that is a number, or a key, leaves valid JSON', () => {
    expect(keptArgs(parseJson(`{"n":${CARD},"${JWT}":1}`))).toEqual({ n: MASK, [MASK]: 1 });
  });
});

describe('by schema', () => {
  const word = { type: 'string', format: 'password' };
  const holder = { properties: { a: word } };
  test.each([
    ['format', holder],
    ['writeOnly', { properties: { a: { writeOnly: true } } }],
    ['$ref', { properties: { a: { $ref: '#/$defs/w' } }, $defs: { w: { $ref: '#/$defs/x' }, x: word } }],
    ['an anchor', { properties: { a: { $ref: '#w' } }, $defs: { w: { $anchor: 'w', ...word } } }],
    ['an id', { properties: { a: { $ref: 'urn:w' } }, $defs: { w: { $id: 'urn:w', ...word } } }],
    ['allOf', { allOf: [{ $ref: '#' }, holder] }],
    ['oneOf in anyOf', { anyOf: [{}, { oneOf: [holder] }] }],
    ['else', { if: {}, else: holder }],
    ['dependentSchemas', { dependentSchemas: { b: holder } }],
    ['additionalProperties', { properties: { b: {} }, additionalProperties: word }],
    ['patternProperties', { properties: { b: {} }, patternProperties: { '^a': word } }],
  ])('through %s', (_, schema) => expect(keptArgs({ a: 'one', b: 'two' }, schema)).toEqual({ a: MASK, b: 'two' }));

  test('through arrays, tuples and recursion', () => {
    const properties = { a: word, pair: { prefixItems: [{}, word] }, kids: { items: { $ref: '#' } } };
    const tree = (x) => ({ kids: [{}, { kids: [{ a: x, pair: ['k', x, 'l'] }] }] });
    expect(keptArgs(tree('x'), { properties })).toEqual(tree(MASK));
  });

  test('in a result, as text or as structured content', () => {
    const [outputSchema, value] = [{ properties: { rows: { items: holder } } }, { rows: [{ a: 'x', b: 'y' }] }];
    for (const result of [JSON.stringify(value), { content: [], structuredContent: value }]) {
      expect(kept({}, result, { outputSchema }).result).toBe(`{"rows":[{"a":"${MASK}","b":"y"}]}`);
    }
  });

  test('where an error repeats what was sent, from however far into the arguments', () => {
    const a = 'blue "moon" & co';
    const error = `No ${a}, ${JSON.stringify(a)}, ${encodeURIComponent(a)} or 4321 for 943210: blue "mo…`;
    const item = kept({ text: 'x'.repeat(50_000), a, pin: 4321 }, error, { inputSchema: holder }, 'truncated');
    expect(item.result).toBe('No #, "#", # or # for 943210: #…'.replaceAll('#', MASK));
  });

  test('with too many secrets to look for, no value or result is kept', () => {
    const users = Array.from({ length: 101 }, (_, n) => ({ password: `word-${n}` }));
    expect(kept({ users }, 'word-100')).toMatchObject({ args: `{"users":"${MASK}"}`, result: `${MASK}…[cut]` });
  });

  test('with no schema to go by, only the names are kept', () => {
    expect(itemOf(callFacts({ arguments: { a: 'x' }, callee: undefined })).args).toBe(`{"a":"${MASK}"}`);
  });
});

describe('cutting', () => {
  const SECRETS = [CARD, JWT, PEM, 'password=Zq7Zq7Zq7', 'https://a:Zq7Zq7Zq7@b.example'];

  test('leaves no part of a secret, at the cut or at the end of what is read', () => {
    // A long secret shrinks to a mask, which brings the end of what is read into what is kept.
    const fillers = (n) => ['.'.repeat(n), `token=${'x'.repeat(8_200 + n)} `];
    for (let length = 300; length < 760; length += 3) {
      for (const text of SECRETS.flatMap((secret) => fillers(length).map((filler) => `${filler} ${secret}`))) {
        const items = [kept({}, text, {}, 'truncated'), kept({ text }, JSON.stringify([text]), {}, 'truncated')];
        expect(items.map(({ args, result }) => args + result).join()).not.toMatch(/41|Zq|eyJ/);
      }
    }
  });

  test("leaves no part of a card that a backend's error was cut in", () => {
    expect(keptText('HTTP 400: declined 4111 1111 1111 1…')).toBe(`HTTP 400: declined ${MASK}…`);
  });

  test('leaves arguments as valid JSON, unchanged if they fit', () => {
    const long = fc.tuple(fc.string({ unit: 'binary' }), fc.nat(2_000)).map(([part, times]) => part.repeat(times));
    const values = fc.oneof(fc.jsonValue(), long, fc.array(fc.jsonValue({ maxDepth: 3 }), { size: 'medium' }));
    const property = fc.property(fc.dictionary(fc.oneof(fc.string(), long), values), (args) => {
      const item = kept(args, '', {}, 'truncated');
      expect(typeof JSON.parse(item.args)).toBe('object');
      expect(Buffer.byteLength(item.args)).toBeLessThan(750);
      if (item.cut) expect(item.args).toMatch(/…\[cut\]"(:null)?[\]}]+$/);
      else if (!item.args.includes(MASK)) expect(item.args).toBe(JSON.stringify(args));
    });
    fc.assert(property, { seed: 6, numRuns: 300 });
  });

  test('takes any text, and changes none that holds nothing sensitive', () => {
    const pieces = fc.constantFrom(...'{}[]:," \n\\', '"a"', '"a":', '1', 'true', '\\u00', 'é', 'x'.repeat(3_000));
    const property = fc.property(fc.array(pieces, { size: 'medium' }), (parts) => {
      const text = parts.join('');
      expect(keptText(text)).toBe(text);
      expect(kept({}, text, {}, 'truncated').result.replace('…[cut]', '')).toMatch(/^[^…]*$/);
    });
    fc.assert(property, { seed: 7, numRuns: 500 });
  });

  test('reads only the start of a large result', () => {
    let reads = 0;
    const counted = (item) =>
      new Proxy(Array(1_000_000).fill(item), {
        get(items, key) {
          reads++;
          return items[key];
        },
      });
    for (const result of [
      { content: counted({ type: 'text', text: '' }) },
      { structuredContent: { rows: counted(1) } },
    ]) {
      expect(kept({}, result, {}, 'truncated').cut).toBe(true);
    }
    expect(reads).toBeLessThan(50_000);
  });
});
