import { portableSchema } from '../../lambda/json-schema/portable/portable';
import { unportable } from '../support/portable';

const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const [STRING, INTEGER] = [{ type: 'string' }, { type: 'integer' }];
const $defs = { id: { ...STRING, description: 'An id' }, node: object({ next: { $ref: '#/$defs/node' } }) };

function listed(schema) {
  const portable = portableSchema(schema).schema;
  expect(unportable(portable)).toEqual([]);
  return portable;
}

test.each([
  [{ type: 'object' }, object({})],
  [{ enum: ['', 'a'] }, { ...STRING, enum: ['a'], description: 'May be empty.' }],
  [
    { ...INTEGER, enum: [1, 2] },
    { ...INTEGER, description: 'One of: 1, 2.' },
  ],
  [{ const: 'a' }, { ...STRING, enum: ['a'] }],
  [{ type: ['string', 'null'] }, { ...STRING, description: 'May be null.' }],
  [
    { anyOf: [INTEGER, { type: 'null' }], title: 'Count' },
    { ...INTEGER, description: 'Count\nMay be null.' },
  ],
  [{ type: ['string', 'integer'], description: 'Port' }, { anyOf: [{ ...STRING, description: 'Port' }, INTEGER] }],
  [
    { $ref: '#/$defs/id', description: 'Whose' },
    { ...STRING, description: 'Whose' },
  ],
  [
    { ...INTEGER, exclusiveMinimum: 0, maximum: 9 },
    { ...INTEGER, maximum: 9, description: 'exclusiveMinimum: 0.' },
  ],
  [
    { ...STRING, format: 'uri', default: 'a' },
    { ...STRING, description: 'format: "uri". default: "a".' },
  ],
  [
    { ...STRING, pattern: '^\\p{L}' },
    { ...STRING, description: 'pattern: "^\\\\p{L}".' },
  ],
  [
    { ...STRING, pattern: '^a', format: 'date-time' },
    { ...STRING, pattern: '^a', format: 'date-time' },
  ],
  [
    { type: 'array', items: [STRING, STRING] },
    { type: 'array', items: STRING },
  ],
  [{ type: 'array' }, { type: 'array', items: { anyOf: expect.arrayContaining([STRING, object({})]) } }],
  [
    {
      oneOf: [
        { const: 'a', title: 'Ant' },
        { const: 'b', title: 'Bee' },
      ],
    },
    { ...STRING, enum: ['a', 'b'], description: 'Values: "a" (Ant); "b" (Bee).' },
  ],
  [
    {
      allOf: [object({ a: STRING }, { required: ['a'] }), object({ b: INTEGER, c: false })],
      additionalProperties: false,
    },
    object({ a: STRING, b: INTEGER }, { required: ['a'] }),
  ],
  [
    { $ref: '#/$defs/node' },
    object({ next: object({ next: object({}, { description: 'Its fields are not listed here.' }) }) }),
  ],
])('%j is listed as %j', (x, expected) => {
  expect(listed(object({ x }, { $defs, $schema: 'https://json-schema.org/draft/2020-12/schema' }))).toEqual(
    object({ x: expected }),
  );
});

test('a union at the top is flattened, with its rule in the description', () => {
  const oneOf = [
    object({ by: { const: 'id' }, id: INTEGER }, { required: ['by', 'id'] }),
    object({ by: { const: 'name' }, name: STRING }, { required: ['by'] }),
  ];
  expect(listed({ type: 'object', oneOf })).toEqual({
    ...object({ by: { ...STRING, enum: ['id', 'name'] }, id: INTEGER, name: STRING }, { required: ['by'] }),
    description: 'Give exactly one of these: {by = "id", id}; {by = "name", name?}.',
  });
  expect(listed(object({ a: STRING, b: STRING }, { anyOf: [{ required: ['a'] }, { required: ['b'] }] }))).toEqual(
    object({ a: STRING, b: STRING }, { description: 'Give at least one of these: {a}; {b}.' }),
  );
});

test('arguments get names that differ, and that lead back', () => {
  const names = ['$top', 'top', 'filter[id]', '名', 'x'.repeat(65)];
  const schema = object(Object.fromEntries(names.map((name) => [name, STRING])), { required: ['filter[id]'] });
  const { properties, required } = listed(schema);
  const { originalNames } = portableSchema(schema);
  expect(Object.keys(properties).map((name) => originalNames.get(name) ?? name)).toEqual(names);
  expect(required).toEqual(['filter_id']);
});

test('references that multiply at each level are cut short', () => {
  const level = (n) => object(Object.fromEntries([...'abcdefgh'].map((name) => [name, { $ref: `#/$defs/${n + 1}` }])));
  const portable = listed({ ...level(0), $defs: { ...Array.from({ length: 30 }, (_, n) => level(n)), 30: STRING } });
  expect(portable.properties.h.properties.h.type).toBe('object');
  expect(JSON.stringify(portable).length).toBeLessThan(200_000);
});
