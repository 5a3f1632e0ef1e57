import fc from 'fast-check';
import { ExactNumber, parseJson } from '../../lambda/core/json';
import { checkSchema } from '../../lambda/json-schema/check';
import { compileSchema } from '../../lambda/json-schema/validate/compile';
import { canonicalNumber, compare, isMultiple } from '../../lambda/json-schema/validate/decimal';
import { prepareSchema } from '../../lambda/json-schema/validate/prepare';
import { findFaults } from '../../lambda/json-schema/validate/validate';

const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });

/** The faults of the JSON `value` as the argument `x`, whose schema is the JSON `schema`. */
function faultsOf(schema, value) {
  const published = object({ x: parseJson(schema) });
  checkSchema(published);
  return findFaults(published, parseJson(`{"x": ${value}}`));
}

test('names every fault by its place, in words that a model can act on', () => {
  const schema = object(
    {
      unit: { enum: ['c', 'f'] },
      lines: { type: 'array', items: object({ count: { type: ['integer', 'null'], minimum: 1 } }) },
    },
    { required: ['city'], additionalProperties: false },
  );
  expect(findFaults(schema, { cty: 'x', unit: 'k', lines: [{ count: 0 }, { count: 'two' }] })).toEqual([
    "'city' is required",
    "'cty' is not a known property",
    '\'unit\' must be one of "c", "f"',
    "'lines[0].count' must be >= 1",
    "'lines[1].count' must be integer or null",
  ]);
});

test.each([
  ['definitions', { $schema: 'http://json-schema.org/draft-07/schema#' }],
  ['definitions', {}],
  ['$defs', { $schema: 'https://json-schema.org/draft/2020-12/schema' }],
])('follows recursion through %s with %j, and leaves the schema as it was', (keyword, dialect) => {
  const node = { $ref: `#/${keyword}/node` };
  const schema = object(
    { root: node },
    { ...dialect, [keyword]: { node: object({ id: { type: 'string' }, next: node }) } },
  );
  const before = JSON.stringify(schema);
  checkSchema(schema);
  expect(findFaults(schema, { root: { next: { next: { id: 'a' } } } })).toEqual([]);
  expect(findFaults(schema, { root: { next: { next: { id: 1 } } } })).toEqual(["'root.next.next.id' must be string"]);
  expect(JSON.stringify(schema)).toBe(before);
});

test('keeps apart two schemas that share an $id', () => {
  const [text, number] = ['string', 'number'].map((type) => object({ x: { type } }, { $id: 'https://example.com/s' }));
  for (const schema of [text, number]) checkSchema(schema);
  expect([findFaults(text, { x: 'a' }), findFaults(number, { x: 1 })]).toEqual([[], []]);
  expect(findFaults(number, { x: 'a' })).toEqual(["'x' must be number"]);
});

test.each([
  ['{"type": "integer"}', '9007199254740993', '9007199254740993.5'],
  ['{"type": "integer"}', '1e400', '1e-400'],
  ['{"maximum": 9223372036854775807}', '9223372036854775807', '9223372036854775808'],
  ['{"exclusiveMinimum": 9007199254740992}', '9007199254740993', '9007199254740992'],
  ['{"items": {"const": 9007199254740993}}', '[9007199254740993]', '[9007199254740992]'],
  [
    '{"enum": [{"a": 9007199254740993, "b": 1}]}',
    '{"b": 1.0, "a": 9007199254740993}',
    '{"a": 9007199254740995, "b": 1}',
  ],
  ['{"uniqueItems": true}', '[9007199254740993, 9007199254740995, 0]', '[9007199254740993, 9007199254740993.0]'],
  ['{"multipleOf": 0.01}', '19.99', '19.991'],
  ['{"multipleOf": 2}', '9007199254740994', '9007199254740993'],
  ['{"maxLength": 9223372036854775807, "type": "string"}', '"a"', '9007199254740993'],
  ['{"type": "string", "nullable": true}', 'null', '1'],
  ['{"nullable": true, "allOf": [{"type": "string"}]}', '"a"', '1'],
  ['{"minimum": 1, "exclusiveMinimum": true}', '2', '1'],
  ['{"items": [{"type": "string"}], "additionalItems": false}', '["a"]', '["a", 1]'],
  ['{"prefixItems": [{"type": "string"}], "items": false}', '["a"]', '["a", 1]'],
  ['{"allOf": [{"properties": {"a": true}}], "unevaluatedProperties": false}', '{"a": 1}', '{"b": 1}'],
  ['{"pattern": "^[a\\\\_\\\\-]+$"}', '"a_-"', '"b"'],
  ['{"pattern": "^\\\\p{L}$"}', '"é"', '"1"'],
  ['{"id": "old", "format": "made-up", "examples": {}, "type": "string"}', '"a"', '1'],
  ['{"required": ["constructor"]}', '{"constructor": 1}', '{}'],
  ['{"properties": {"toString": {"type": "string"}}}', '{}', '{"toString": 1}'],
  ['{"properties": {"__proto__": {"type": "string"}}}', '{"__proto__": "a"}', '{"__proto__": 9007199254740993}'],
  ['{"properties": {"default": {"type": "string"}, "nullable": false}}', '{"default": "a"}', '{"default": 1}'],
])('%s takes %s and refuses %s', (schema, good, bad) => {
  expect(faultsOf(schema, good)).toEqual([]);
  expect(faultsOf(schema, bad)).not.toEqual([]);
});

test("isn't switched off by $async", () => {
  expect(findFaults({ $async: true, required: ['a'] }, {})).toEqual(["'a' is required"]);
});

describe('cuts off', () => {
  const tooLong = [expect.stringContaining('took too long')];

  test('a pattern that backtracks, and goes on working', () => {
    const schema = object({ x: { type: 'string', pattern: '^(a+)+$' } });
    expect(findFaults(schema, { x: `${'a'.repeat(200)}!` })).toEqual(tooLong);
    expect(findFaults(schema, { x: 'aaa' })).toEqual([]);
  });

  test('references that double at each step', () => {
    const twice = (n) => ({ allOf: [{ $ref: `#/$defs/${n + 1}` }, { $ref: `#/$defs/${n + 1}` }] });
    const $defs = { ...Array.from({ length: 60 }, (_, n) => twice(n)), 60: { required: ['a'] } };
    expect(findFaults({ $ref: '#/$defs/0', $defs }, { a: 1 })).toEqual(tooLong);
  });

  test('a schema that refers to itself without descending', () => {
    expect(findFaults({ allOf: [{ $ref: '#' }] }, {})).toEqual(tooLong);
  });
});

test('reports one fault of a huge argument, not each', () => {
  const schema = object({ x: { items: { type: 'string' } } });
  expect(findFaults(schema, { x: Array(200_000).fill(1) })).toEqual(["'x[0]' must be string"]);
});

test.each([
  [object({ x: { type: 'strin' } }), "'/properties/x/type' must be equal to one of the allowed values: array, boolean"],
  [object({}, { required: 'x' }), "'/required' must be array"],
  [object({ x: { pattern: '(' } }), 'Invalid regular expression'],
  [object({ x: { $ref: '#/$defs/gone' } }), "$ref '#/$defs/gone' is not in the schema"],
  [object({ x: { $ref: 'https://example.com/s.json' } }), 'nothing outside it is fetched'],
  [object({}, { $schema: 'https://example.com/dialect' }), 'is not supported'],
])('refuses %j at publish', (schema, cause) => {
  expect(() => checkSchema(schema)).toThrow(cause);
});

test('decimals agree with integer arithmetic, however they are written', () => {
  const scaled = fc
    .bigInt(-(10n ** 22n), 10n ** 22n)
    .chain((big) => fc.constantFrom(big, big % 40n, (big % 7n) * 1000n));
  const number = fc.tuple(scaled, fc.nat(4), fc.nat(3)).map(([thousandths, zeros, point]) => {
    const digits = `${thousandths < 0n ? -thousandths : thousandths}`.padStart(4, '0');
    const fraction = digits.slice(digits.length - point) + '0'.repeat(zeros);
    const mantissa = BigInt(digits.slice(0, digits.length - point)) + (fraction && `.${fraction}`);
    return { thousandths, written: new ExactNumber(`${thousandths < 0n ? '-' : ''}${mantissa}E${point - 3}`) };
  });
  const property = fc.property(number, number, ({ thousandths: a, written: x }, { thousandths: b, written: y }) => {
    expect(Math.sign(compare(x, y)) + 0).toBe(Number(a > b) - Number(a < b));
    expect(canonicalNumber(x) === canonicalNumber(y)).toBe(a === b);
    if (b !== 0n) expect(isMultiple(x, y)).toBe(a % b === 0n);
  });
  fc.assert(property, { seed: 1, numRuns: 1_000 });
});

test('whatever is accepted at publish can be compiled for a call', () => {
  const { schema } = fc.letrec((tie) => {
    const named = fc.dictionary(fc.constantFrom('a', 'b', '(', '__proto__'), tie('schema'), { maxKeys: 2 });
    const keyword = fc.oneof(
      fc.tuple(fc.constant('$ref'), fc.constantFrom('#', '#/$defs/a', '#/definitions/a', '#/$defs/constructor', '#x')),
      fc.tuple(
        fc.constantFrom('pattern', 'type', '$id', '$anchor', '$dynamicRef'),
        fc.constantFrom('string', '(', '#x'),
      ),
      fc.tuple(
        fc.constantFrom('nullable', 'enum', 'items', 'minContains', 'unevaluatedItems'),
        fc.constantFrom(true, 'x', [], {}),
      ),
      fc.tuple(fc.constantFrom('properties', 'patternProperties', '$defs', 'definitions', 'dependentSchemas'), named),
    );
    const size = { maxLength: 3, depthIdentifier: 'schema' };
    return { schema: fc.oneof({ maxDepth: 3 }, fc.constant({}), fc.array(keyword, size).map(Object.fromEntries)) };
  });
  const dialect = fc.constantFrom(undefined, 'http://json-schema.org/draft-07/schema#');
  const property = fc.property(schema, schema, dialect, (root, a, $schema) => {
    const published = { $schema, [$schema ? 'definitions' : '$defs']: { a }, ...root };
    try {
      checkSchema(published);
    } catch (error) {
      return error.code === 'invalid_request';
    }
    return typeof compileSchema(prepareSchema(published), true) === 'function';
  });
  fc.assert(property, { seed: 1, numRuns: 1_000 });
});
