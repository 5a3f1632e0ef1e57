import { Validator } from '@cfworker/json-schema';
import fc from 'fast-check';
import { repaired } from '../../lambda/calls/steps/repair';
import { parseJson, stringifyJson } from '../../lambda/core/json';
import { repairArguments } from '../../lambda/json-schema/repair';
import { forAll } from '../support/properties';

const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const closed = (properties, rest = {}) => object(properties, { additionalProperties: false, ...rest });
const [INTEGER, STRING, BOOLEAN] = ['integer', 'string', 'boolean'].map((type) => ({ type }));
const $defs = { node: object({ id: INTEGER, next: { $ref: '#/$defs/node' } }) };
const mend = (x, sent) => repairArguments(closed({ x }, { $defs }), { x: sent });
const PETS = [
  closed({ kind: { const: 'cat' }, lives: INTEGER, tag: STRING }, { required: ['kind'] }),
  closed({ kind: { const: 'dog' }, lives: STRING, tag: INTEGER, bark: BOOLEAN }, { required: ['kind'] }),
];

test.each([
  [INTEGER, '5', 5],
  [{ type: 'number' }, '-1.5e2', -150],
  [BOOLEAN, 'false', false],
  [BOOLEAN, 'True', true],
  [{ enum: [1, 2] }, '2', 2],
  [{ type: ['integer', 'null'] }, 'null', null],
  [{ anyOf: [INTEGER, { type: 'null' }] }, '5', 5],
  [object({ id: STRING }), '{"id":"1"}', { id: '1' }],
  [{ type: 'array', items: INTEGER }, '["1", 2]', [1, 2]],
  [{ type: 'array', prefixItems: [STRING, INTEGER], items: BOOLEAN }, ['1', '1', 'true'], ['1', 1, true]],
  [{ type: 'array', items: [STRING], additionalItems: INTEGER }, ['1', '1'], ['1', 1]],
  [
    { additionalProperties: INTEGER, patternProperties: { '^s': STRING } },
    { s: '1', n: '1' },
    { s: '1', n: 1 },
  ],
  [{ $ref: '#/$defs/node' }, { next: '{"next":{"id":"3","next":null}}' }, { next: { next: { id: 3 } } }],
  [{ allOf: [object({ a: INTEGER }), object({ b: BOOLEAN })] }, { a: '1', b: 'true' }, { a: 1, b: true }],
  [{ oneOf: PETS }, { kind: 'cat', lives: '9', tag: '7' }, { kind: 'cat', lives: 9, tag: '7' }],
  [{ oneOf: PETS }, { kind: 'cat', tag: null, bark: null }, { kind: 'cat' }],
  [object({ a: { type: ['string', 'null'] }, b: STRING }), { a: null, b: null }, { a: null }],
  [object({ a: { nullable: true, allOf: [STRING] }, b: STRING }), { a: null, b: null }, { a: null }],
  [JSON.parse('{"if": {"required": ["a"]}, "then": {"properties": {"a": {"type": "integer"}}}}'), { a: '1' }, { a: 1 }],
])('under %j, %j is read as %j', (schema, sent, meant) => {
  expect(mend(schema, sent)).toEqual({ x: meant });
});

test.each([
  [INTEGER, '5.5'],
  [INTEGER, '007'],
  [INTEGER, ''],
  [INTEGER, '0x10'],
  [{ ...INTEGER, maximum: 4 }, '5'],
  [BOOLEAN, '1'],
  [STRING, 1.1],
  [{ type: 'array', items: STRING }, 'a,b'],
  [{ type: 'array', items: STRING }, ['a', null]],
  [object({ a: STRING }, { required: ['a'] }), { a: null }],
  [closed({ a: STRING }), { unknown: null }],
  [closed({ a: STRING }), '{"unknown":1}'],
  [{ anyOf: [object({ a: INTEGER, b: STRING }), object({ a: STRING, b: INTEGER })] }, { a: '1', b: '2' }],
  [{ type: 'array' }, `${'['.repeat(5_000)}${']'.repeat(5_000)}`],
])('under %j, no one reading fits case %#', (schema, sent) => {
  expect(mend(schema, sent)).toBeUndefined();
});

test('a large integer keeps its digits, and is compared by them', () => {
  const schema = parseJson('{"type": "integer", "maximum": 9007199254740993}');
  expect(stringifyJson(mend(schema, '9007199254740993'))).toBe('{"x":9007199254740993}');
  expect(mend(schema, '9007199254740994')).toBeUndefined();
});

test('an argument named __proto__ stays an argument', () => {
  const schema = parseJson('{"properties": {"__proto__": {"type": "object"}}}');
  expect(stringifyJson(repairArguments(schema, parseJson('{"__proto__": "{}"}')))).toBe('{"__proto__":{}}');
});

test('gives up on a pattern that backtracks inside text, and goes on working', () => {
  const schema = object({ x: object({ word: { ...STRING, pattern: '^(a+)+$' } }) });
  expect(repairArguments(schema, { x: `{"word":"${'a'.repeat(200)}!"}` })).toBeUndefined();
  expect(repairArguments(schema, { x: '{"word":"a"}' })).toEqual({ x: { word: 'a' } });
});

test('mends a value in a large schema', () => {
  const oneOf = Array.from({ length: 2_000 }, (_, at) => closed({ kind: { const: `k${at}` }, [`n${at}`]: INTEGER }));
  expect(mend({ oneOf }, { kind: 'k1999', n1999: '1' })).toEqual({ x: { kind: 'k1999', n1999: 1 } });
});

test('a valid value is never changed, and a repaired one is valid, as another validator sees it', async () => {
  const { schema, value } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(INTEGER, STRING, BOOLEAN, { type: ['integer', 'null'] }, { enum: ['1', 2] }),
      fc.record({ type: fc.constant('array'), items: tie('schema') }),
      fc.tuple(tie('schema'), fc.subarray(['a'])).map(([a, required]) => closed({ a }, { required })),
      fc
        .tuple(fc.constantFrom('anyOf', 'oneOf', 'allOf'), tie('schema'), tie('schema'))
        .map(([keyword, ...branches]) => ({ [keyword]: branches })),
    ),
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(1, 2, true, null, 'x', '1', '2', 'true'),
      fc.array(tie('value'), { maxLength: 2 }),
      tie('value').map((a) => ({ a })),
      tie('value').map((each) => JSON.stringify(each)),
    ),
  }));
  await forAll(fc.tuple(schema, value), ['valid', 'repaired', 'refused'], async ([x, sent]) => {
    const [whole, args] = JSON.parse(JSON.stringify([closed({ x }), { x: sent }]));
    const isValid = (each) => new Validator(structuredClone(whole), '2020-12').validate(each).valid;
    const mended = await repaired(whole, args);
    expect(args).toEqual({ x: sent });
    if (isValid(args)) expect([mended, repairArguments(whole, args)]).toEqual([args, args]);
    if (mended === args) return isValid(args) ? 'valid' : 'refused';
    expect(isValid(mended)).toBe(true);
    return 'repaired';
  });
});
