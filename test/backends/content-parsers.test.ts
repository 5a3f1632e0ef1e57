import { MIMEType } from 'node:util';
import { fromJson, toBinary, toJsonString } from '@bufbuild/protobuf';
import fc from 'fast-check';
import { Linker, readDescriptor } from '../../lambda/backends/grpc/descriptors';
import { leastJsonLength } from '../../lambda/backends/grpc/json-size';
import { withFixedArguments } from '../../lambda/calls/fixed-arguments';
import { GatewayError } from '../../lambda/core/errors';
import { BackendError } from '../../lambda/outbound/backend-error';
import { retryAfterSeconds } from '../../lambda/outbound/failed-response';
import { charsetOf, essenceOf, isJsonType } from '../../lambda/outbound/media-type';
import { decodeText, legibleText } from '../../lambda/outbound/text';
import { shopDescriptor } from '../fixtures/grpc-shop';
import { attempt, forAll, joined, SEEDED, textOf } from '../support/properties';

test("a media type is read as Node's own parser reads it", async () => {
  const others = ['', '; v=1', '; xcharset=big5', '; title="a;charset=big5"', '; title="\\";charset=big5"'];
  const types = joined(
    ['application/json', ' Application/Problem+JSON ', 'text/plain', 'application/json-seq', 'text/notjson'],
    others,
    ['', ';charset=utf-8', '; CHARSET="Shift_JIS"'],
    others,
  );
  await forAll(types, ['charset', 'none'], (text) => {
    const { essence, subtype, params } = new MIMEType(text);
    const expected = [essence, params.get('charset') ?? undefined, subtype.split('+').at(-1) === 'json'];
    expect([essenceOf(text), charsetOf(text), isJsonType(text)]).toEqual(expected);
    return charsetOf(text) ? 'charset' : 'none';
  });
});

test('text comes back from the charset that its header or its byte order mark declares', () => {
  const encoders = {
    'utf-8': (text) => Buffer.from(text),
    'utf-16le': (text) => Buffer.from(text, 'utf16le'),
    'utf-16be': (text) => Buffer.from(text, 'utf16le').swap16(),
  };
  const property = fc.property(fc.string({ unit: 'grapheme' }), fc.string(), (text, anyHeader) => {
    for (const [charset, encode] of Object.entries(encoders)) {
      expect(decodeText(encode(text), `text/plain; charset=${charset}`)).toBe(text);
      expect(decodeText(encode(`\ufeff${text}`), `text/plain; charset=${anyHeader}`)).toBe(text);
    }
  });
  fc.assert(property, SEEDED);
});

test('any bytes are refused or decoded to their end, with a mark for a character that is cut short', async () => {
  const charsets = fc.constantFrom(undefined, 'utf-8', 'utf-16le', 'shift_jis', 'gb18030', 'windows-1252', 'klingon');
  const inputs = fc.tuple(fc.uint8Array({ maxLength: 6 }), charsets);
  await forAll(inputs, ['read', 'upstream_failed'], ([tail, charset]) => {
    const bytes = Buffer.from([0x61, ...tail]);
    const type = charset && `text/plain; charset=${charset}`;
    expect(legibleText(bytes, type)).not.toContain('\0');
    const { value, refused } = attempt(BackendError, () => decodeText(bytes, type));
    if (refused) expect([undefined, 'klingon']).toContain(charset);
    else if (charset === 'windows-1252') expect(value).toHaveLength(bytes.length);
    else expect(value).toBe(new TextDecoder(charset, { fatal: !charset }).decode(bytes));
    return refused ?? 'read';
  });
});

describe("the least length of a gRPC answer's JSON", () => {
  const { output } = new Linker(readDescriptor(shopDescriptor())).method({
    service: 'shop.v1.Orders',
    method: 'Echo',
  }).method;
  const some = (fields) => fc.record(fields, { requiredKeys: [] });
  const line = some({ sku: fc.string(), count: fc.nat() });
  const { order } = fc.letrec((tie) => ({
    order: some({
      lines: fc.array(line),
      byPosition: fc.dictionary(fc.nat(99).map(String), line),
      offsets: fc.array(fc.integer()),
      extra: fc.dictionary(fc.constantFrom('a', 'b'), fc.constantFrom(null, {}, [[], {}])),
      hold: fc.constant('1s'),
      card: fc.string(),
      parent: fc.oneof({ maxDepth: 2 }, fc.constant({}), tie('order')),
    }),
  }));

  test('is never more than the real one, and counts every message inside', () => {
    const linesIn = ({ lines = [], byPosition = {}, parent }) =>
      lines.length + Object.keys(byPosition).length + (parent ? linesIn(parent) : 0);
    const property = fc.property(order, (json) => {
      const message = fromJson(output, json);
      const least = leastJsonLength(output, toBinary(output, message));
      expect(least).toBeLessThanOrEqual(toJsonString(output, message, { alwaysEmitImplicit: true }).length);
      expect(least).toBeGreaterThan(linesIn(json) * '"sku":0,"count":0'.length);
    });
    fc.assert(property, { ...SEEDED, numRuns: 100 });
  });

  test('of damaged bytes is a number, or an error that names the damage', async () => {
    await forAll(fc.tuple(order, fc.nat(), fc.nat(255)), ['measured', 'refused'], ([json, at, byte]) => {
      const bytes = toBinary(output, fromJson(output, json));
      bytes[at % bytes.length] = byte;
      try {
        return Number.isSafeInteger(leastJsonLength(output, bytes)) && 'measured';
      } catch (error) {
        expect(error.message).toMatch(/EOF|tag|wire type|varint/);
        return 'refused';
      }
    });
  });
});

test("fixed arguments take the caller's attributes as data, and can't be overridden", async () => {
  const reference = (name) => `\${caller:${name}}`;
  const literal = textOf(['a', '$&', '}', ' ', 'caller:']);
  const attribute = fc.oneof(literal, fc.constantFrom(reference('team'), 0, false, ['a'], [], null));
  const inputs = fc.record({
    field: fc.constantFrom('owner', '__proto__'),
    name: fc.constantFrom('team', 'team', 'constructor'),
    around: fc.tuple(literal, literal),
    team: attribute,
  });
  await forAll(inputs, ['filled', 'forbidden'], ({ field, name, around, team }) => {
    const fixed = { [field]: [reference(name), { text: `<${around.join(reference(name))}` }] };
    const given = { [field]: 'mine', free: reference('team') };
    const { value, refused } = attempt(GatewayError, () => withFixedArguments(given, fixed, { attributes: { team } }));
    expect(!refused).toBe(name === 'team' && !['""', '[]', 'null'].includes(JSON.stringify(team)));
    if (refused) return refused;
    const text = `<${around.join(typeof team === 'string' ? team : JSON.stringify(team))}`;
    expect(Object.entries(value)).toEqual([
      ['free', given.free],
      [field, [team, { text }]],
    ]);
    return 'filled';
  });
});

test('Retry-After means the same as seconds and as a date, and any other text is no negative wait', () => {
  const wait = (after, date) => retryAfterSeconds({ headers: { 'retry-after': after, date } });
  const dateAt = (seconds) => new Date(seconds * 1000).toUTCString();
  const property = fc.property(fc.integer({ min: 1e9, max: 2e9 }), fc.nat(1e6), fc.string(), (now, seconds, text) => {
    const waits = [String(seconds), dateAt(now + seconds), dateAt(now - seconds)].map((after) =>
      wait(after, dateAt(now)),
    );
    expect(waits).toEqual([seconds, seconds, 0]);
    expect(wait(text, dateAt(now))).toBeGreaterThanOrEqual(0);
  });
  fc.assert(property, SEEDED);
});
