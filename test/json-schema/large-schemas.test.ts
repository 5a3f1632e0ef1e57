import { Ajv2020 } from 'ajv/dist/2020';
import fc from 'fast-check';
import { parseJson } from '../../lambda/core/json';
import { checkSchema } from '../../lambda/json-schema/check';
import { findFaults } from '../../lambda/json-schema/validate/validate';

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const named = (count, make) => Object.fromEntries(times(count, (at) => [`p${at}`, make(at)]));
const withX = (x, rest = {}) => ({ type: 'object', properties: { x }, ...rest });

const titled = times(5_000, (at) => ({ const: `v${at}`, title: `Value ${at}` }));
const tagged = (at) => ({
  type: 'object',
  properties: { kind: { const: at }, n: { minimum: at } },
  required: ['kind'],
});
const someValue = expect.stringMatching(/^'x' must be one of "v0", "v1", .* or 4970 more$/);

test.each([
  ['oneOf titled constants', withX({ oneOf: titled }), { x: 'v4999' }, { x: 'v' }, someValue],
  ['anyOf them, or null', withX({ anyOf: [...titled, { type: 'null' }] }), { x: null }, { x: 'v' }, someValue],
  [
    'them, beside unevaluatedProperties',
    withX({ oneOf: titled }, { unevaluatedProperties: false }),
    { x: 'v1' },
    { x: 'v1', y: 1 },
    "'y' is not a known property",
  ],
  [
    'a constant that comes twice',
    withX({ oneOf: [...titled, titled[7]] }),
    { x: 'v8' },
    { x: 'v7' },
    "'x' must match exactly one schema in oneOf",
  ],
  [
    'a list of thousands of them',
    withX({ items: { oneOf: titled } }),
    { x: titled.map((each) => each.const) },
    { x: [...titled.map((each) => each.const), 1] },
    expect.stringContaining("'x[5000]' must be one of"),
  ],
  [
    'tagged objects',
    withX({ oneOf: times(2_500, tagged) }),
    { x: { kind: 2_499, n: 2_499 } },
    { x: { kind: 2_499, n: 1 } },
    "'x.n' must be >= 2499",
  ],
  [
    'tagged objects by reference',
    withX({ oneOf: times(2_000, (at) => ({ $ref: `#/$defs/p${at}` })) }, { $defs: named(2_000, tagged) }),
    { x: { kind: 1_999 } },
    { x: {} },
    "'x.kind' is required",
  ],
  [
    'properties',
    { properties: named(5_000, (at) => ({ type: 'string', title: `${at}` })), additionalProperties: false },
    named(5_000, () => 'a'),
    { ...named(5_000, () => 'a'), p4999: 1 },
    "'p4999' must be string",
  ],
  [
    'a draft-07 enum',
    withX({ enum: times(25_000, (at) => at) }, { $schema: 'http://json-schema.org/draft-07/schema#' }),
    { x: 24_999 },
    { x: -1 },
    expect.stringContaining('must be one of 0, 1'),
  ],
])('a schema of %s takes a valid value and names the fault of another', (_, schema, good, bad, fault) => {
  checkSchema(schema);
  expect(findFaults(schema, good)).toEqual([]);
  expect(findFaults(schema, bad)).toContainEqual(fault);
});

test.each([
  ['allOf', { allOf: times(1_001, (at) => ({ required: [`p${at}`] })) }],
  ['anyOf', withX({ anyOf: times(1_001, (at) => ({ pattern: `^${at}$` })) })],
  ['patternProperties', { patternProperties: named(1_001, () => ({ type: 'string' })) }],
])('refuses at publish an %s that no call could get through in time', (keyword, schema) => {
  expect(() => checkSchema(schema)).toThrow(`'${keyword}' has more than the limit of 1,000 entries`);
});

test('finds at publish a fault in a part that no call has reached', () => {
  const properties = named(300, () => ({ type: 'string' }));
  const schema = withX({ properties: { ...properties, last: { oneOf: [{ $ref: '#/$defs/gone' }] } } });
  expect(() => checkSchema(schema)).toThrow("$ref '#/$defs/gone' is not in the schema");
});

test.each([
  ['{"maximum": 100}', '5', '9007199254740993'],
  ['{"minimum": 1}', '9007199254740993', '-9007199254740993'],
  ['{"const": 9007199254740993}', '9007199254740993', '0'],
  ['{"$ref": "#/$defs/a", "$defs": {"a": {"enum": [0]}}}', '0', '9007199254740993'],
])('%s takes the bare number %s and refuses %s', (schema, good, bad) => {
  expect(findFaults(parseJson(schema), parseJson(good))).toEqual([]);
  expect(findFaults(parseJson(schema), parseJson(bad))).not.toEqual([]);
});

test('a schema gives the verdict of plain Ajv, whether it is small or large', () => {
  const name = fc.constantFrom('a', 'b', 'kind');
  const scalar = fc.constantFrom(0, 1, 'a', 'b', null, true);
  const type = fc.constantFrom('object', 'string', 'integer', 'null');
  const { schema, value } = fc.letrec((tie) => {
    const small = { maxLength: 3, depthIdentifier: 'schema' };
    const constant = fc.record({ const: scalar, type }, { requiredKeys: ['const'] });
    const variant = fc.record(
      { properties: fc.record({ kind: constant }), required: fc.constant(['kind']), type },
      { requiredKeys: ['properties'] },
    );
    const branches = fc.array(fc.oneof(constant, variant, tie('schema')), { ...small, minLength: 1 });
    const keyword = fc.oneof(
      fc.tuple(fc.constantFrom('oneOf', 'anyOf', 'allOf'), branches),
      fc.tuple(fc.constantFrom('not', 'items', 'additionalProperties', 'propertyNames'), tie('schema')),
      fc.tuple(fc.constant('properties'), fc.dictionary(name, tie('schema'), { maxKeys: 2, noNullPrototype: true })),
      fc.tuple(fc.constant('required'), fc.uniqueArray(name, small)),
      fc.tuple(fc.constant('type'), type),
    );
    return {
      schema: fc.oneof({ maxDepth: 3 }, constant, fc.array(keyword, small).map(Object.fromEntries)),
      value: fc.oneof({ maxDepth: 2 }, scalar, fc.dictionary(name, tie('value')), fc.array(tie('value'), small)),
    };
  });
  const ballast = named(200, () => ({}));
  const plain = new Ajv2020({ strict: false });
  const verdicts = new Set();
  const property = fc.property(schema, fc.array(value, { minLength: 8, maxLength: 8 }), (small, values) => {
    const large = { ...small, $defs: ballast };
    for (const each of values) {
      const valid = plain.validate(small, each);
      verdicts.add(valid);
      expect([findFaults(small, each).length === 0, findFaults(large, each).length === 0]).toEqual([valid, valid]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
  expect(verdicts.size).toBe(2);
});
