import { Ajv2020 } from 'ajv/dist/2020';
import fc from 'fast-check';
import { narrowings } from '../../lambda/json-schema/compare/narrowing';
import { compatibilityWarnings } from '../../lambda/releases/checks/compatibility';

const taking = (x: unknown, rest = {}) => ({ type: 'object', properties: { x }, ...rest });
const [string, number, integer] = ['string', 'number', 'integer'].map((type) => ({ type }));

test.each([
  [number, integer, "the argument 'x' has a narrower type: integer"],
  [{ type: ['string', 'null'] }, string, "the argument 'x' has a narrower type: string"],
  [{}, string, "the argument 'x' has a narrower type: string"],
  [{ enum: ['a', 'b'] }, { enum: ['a'] }, 'the argument \'x\' has a narrower enum, without "b"'],
  [string, { enum: ['a'] }, "the argument 'x' now takes only the values of an enum"],
  [{ ...number, maximum: 9 }, { ...number, maximum: 5 }, "the argument 'x' has a narrower maximum: 5"],
  [string, { ...string, pattern: '^a' }, "the argument 'x' has a new or changed 'pattern'"],
  [
    { type: 'array', items: number },
    { type: 'array', items: integer },
    "the argument 'x[]' has a narrower type: integer",
  ],
  [taking(string), taking(string, { required: ['x'] }), "the argument 'x.x' is now required"],
  [taking(string), { type: 'object', additionalProperties: false }, "the argument 'x.x' is no longer accepted"],
  [{ anyOf: [string, number] }, { anyOf: [string] }, "the argument 'x' has a narrower type: string"],
  [string, { allOf: [string, { minLength: 2 }] }, "the argument 'x' has a narrower minLength: 2"],
  [{ items: [number] }, { items: [integer] }, "the argument 'x' has a new or changed 'items'"],
  [{ prefixItems: [string], items: number }, { items: number }, "the argument 'x[]' has a narrower type: number"],
  [{ type: 'object' }, { propertyNames: false }, "the argument 'x' has a new or changed 'propertyNames'"],
  [{}, { unevaluatedProperties: false }, "the argument 'x' has a new or changed 'unevaluatedProperties'"],
  [
    taking(string, { unevaluatedProperties: false }),
    { unevaluatedProperties: false },
    "the argument 'x.x' is no longer accepted",
  ],
  [{ required: ['x'] }, taking(string, { required: ['x'] }), "the argument 'x.x' has a narrower type: string"],
  [{ additionalProperties: number }, { properties: { x: integer } }, "the argument 'x.x' has a narrower type: integer"],
  [
    { patternProperties: { '^a': {} }, additionalProperties: false },
    { additionalProperties: false },
    "the argument 'x.*' is no longer accepted",
  ],
])('%j to %j is breaking', (before, after, reason) => {
  expect(narrowings(taking(before), taking(after))).toContain(reason);
});

test.each([
  [integer, number],
  [string, { anyOf: [number, string] }],
  [{ enum: ['a'] }, { enum: ['b', 'a'] }],
  [{ enum: ['a', 'b'] }, { oneOf: [{ const: 'a' }, { const: 'b' }] }],
  [{ enum: [1, 2] }, integer],
  [{ type: 'boolean' }, { enum: [true, false] }],
  [
    { ...string, maxLength: 5 },
    { ...string, minLength: 0, description: 'Any length' },
  ],
  [taking(string, { required: ['x'] }), taking(string)],
  [{ type: 'object' }, taking(string)],
  [{ items: [number] }, { items: [number], uniqueItems: false }],
  [{ additionalProperties: false }, { properties: { x: string }, additionalProperties: false }],
])('%j to %j is not', (before, after) => {
  expect(narrowings(taking(before), taking(after))).toEqual([]);
});

test('a recursive definition is followed, wherever it has moved', () => {
  const tree = (place: string, label: object) => {
    const node = { $ref: `#/${place}/node` };
    return taking(node, {
      [place]: { node: { type: 'object', properties: { label, kids: { type: 'array', items: node } } } },
    });
  };
  expect(narrowings(tree('definitions', number), tree('$defs', number))).toEqual([]);
  expect(narrowings(tree('$defs', number), tree('$defs', integer))).toEqual([
    "the argument 'x.label' has a narrower type: integer",
  ]);
});

test.each([{ prefixItems: [{ $ref: '#/$defs/a' }] }, { $ref: '#a' }])(
  'a definition that narrows behind %j is breaking',
  (x) => {
    const defining = (a: object, rest = {}) => taking(x, { $defs: { a: { $anchor: 'a', ...a } }, ...rest });
    expect(narrowings(defining(number), defining(integer))).toHaveLength(1);
    expect(narrowings(defining(number), defining(number, { description: 'New' }))).toEqual([]);
  },
);

test('too many combinations to work out are reported, not tried', () => {
  const tangle = (last: object) =>
    taking({ allOf: [...Array.from({ length: 40 }, () => ({ anyOf: [{}, {}] })), last] });
  expect(narrowings(tangle(number), tangle(integer))).toEqual([expect.stringContaining('too intricate')]);
});

test('whenever a validator refuses what it used to accept, the change is called breaking', () => {
  const values = [null, true, false, 0, 3, 1.5, '', 'a', 'abc', [], [3], ['a', 1.5], {}, { x: 3 }, { x: 'a' }];
  const { schema } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom({}, string, number, integer, { type: 'boolean' }, { type: ['string', 'null'] }),
      fc.record({ enum: fc.subarray<unknown>([null, true, 0, 3, 'a', 'abc'], { minLength: 1 }) }),
      fc.record({ type: fc.constant('number'), minimum: fc.nat(4), maximum: fc.nat(4) }, { requiredKeys: [] }),
      fc.record({ type: fc.constant('string'), minLength: fc.nat(3) }),
      fc.record({ type: fc.constant('array'), items: tie('schema') }),
      fc.record({ properties: fc.record({ x: tie('schema') }), required: fc.subarray(['x']) }),
      fc.record({ anyOf: fc.tuple(tie('schema'), tie('schema')) }),
      fc.record({ allOf: fc.tuple(tie('schema'), tie('schema')) }),
    ),
  }));
  const ajv = new Ajv2020({ strict: false, validateSchema: false });
  const check = fc.property(schema, schema, (before, after) => {
    const [was, is] = [before, after].map((each) => ajv.compile(each as object));
    // An object's undeclared members are nobody's arguments.
    const declared = values.filter((value) => !value?.x || before.properties);
    const lost = declared.some((value) => was(value) && !is(value));
    return !lost || narrowings(taking(before), taking(after)).length > 0;
  });
  fc.assert(check, { seed: 7, numRuns: 400 });
});

test.each([
  [{ name: 'a.b' }, "refuse a '.' in a name"],
  [{ name: 'n'.repeat(65) }, 'over 64 characters'],
  [{ name: '1st' }, 'Gemini'],
  [{ inputSchema: { type: 'object', oneOf: [] } }, "'oneOf' at the top"],
  [{ inputSchema: { properties: { 'page[size]': {} } } }, "argument name 'page[size]'"],
  [{ inputSchema: taking({ anyOf: [{ type: 'array' }] }) }, "an array without 'items'"],
  [{ annotations: { readonlyHint: true } }, "did you mean 'readOnlyHint'?"],
])('%j draws a warning', (fields, warning) => {
  const plain = { name: 'tool', inputSchema: taking({ type: 'array', items: string }) };
  expect(compatibilityWarnings(plain)).toEqual([]);
  expect(compatibilityWarnings({ ...plain, ...fields })).toEqual([expect.stringContaining(warning)]);
});

test('requiring on a condition what was always required narrows nothing', () => {
  const after = (name) =>
    narrowings({ type: 'object', required: ['a'] }, { type: 'object', dependentRequired: { b: [name] } });
  expect(after('a')).toEqual([]);
  expect(after('c')).toEqual([expect.stringContaining('dependentRequired')]);
});
