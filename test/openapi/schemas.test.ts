import { convertOne, json, ref, validatorOf } from './importing';

const object = (properties, required?) => ({ type: 'object', properties, required });
const text = { type: 'string' };

/** Judges values of one body field that has this schema. */
function field(schema, schemas = {}, openapi = '3.0.3') {
  const accepts = validatorOf(
    convertOne({ requestBody: json(object({ value: schema })) }, schemas, { openapi }).schema,
  );
  return (value) => accepts({ value });
}

test.each([
  ['a string', text, 'a'],
  ['an enum', { type: 'string', enum: ['a'] }, 'a'],
  ['a $ref', ref('Text'), 'a'],
  ['an allOf', { allOf: [ref('Text')] }, 'a'],
  ['a oneOf', { oneOf: [text, { type: 'boolean' }] }, true],
])('%s takes null only if it is nullable', (_, schema, good) => {
  const nullable = field({ ...schema, nullable: true }, { Text: text });
  expect([null, good, 5].map(nullable)).toEqual([true, true, false]);
  expect(field(schema, { Text: text })(null)).toBe(false);
});

test('older keywords keep their meaning', () => {
  const bounded = field({ type: 'number', minimum: 0, exclusiveMinimum: true, maximum: 1, exclusiveMaximum: false });
  expect([0, 0.5, 1, 2].map(bounded)).toEqual([false, true, true, false]);
  expect([1, 2].map(field({ type: 'integer', minimum: '1', exclusiveMinimum: true }))).toEqual([false, true]);
  const pair = field({ type: 'array', items: [text], additionalItems: false });
  expect([['a'], [1], ['a', 'b']].map(pair)).toEqual([true, false, false]);
  expect(['1', 1].map(field({ type: 'string', enum: [1, 2] }))).toEqual([true, false]);
  expect(['1', null, 1].map(field({ type: ['string', 'null'], enum: [1, null] }))).toEqual([true, true, false]);
});

test('a rule beside a $ref counts from 3.1 on', () => {
  const schema = { ...ref('Text'), maxLength: 2 };
  expect(field(schema, { Text: text })('long')).toBe(true);
  expect(['ok', 'long', 1].map(field(schema, { Text: text }, '3.1.0'))).toEqual([true, false, false]);
});

test('read-only properties are neither listed nor required, however they are reached', () => {
  const schemas = {
    Id: { type: 'integer', readOnly: true },
    Base: object({ id: ref('Id'), name: text }),
    Thing: { allOf: [ref('Base'), { required: ['id', 'name'] }] },
  };
  expect(convertOne({ requestBody: json(ref('Thing')) }, schemas).schema).toEqual({
    ...object({ name: text }, ['name']),
    additionalProperties: false,
  });
  expect([{ name: 'a' }, {}].map(field(ref('Thing'), schemas))).toEqual([true, false]);
});

test('what a base marks read-only is listed as optional if an heir needs it', () => {
  const readOnly = { ...text, readOnly: true };
  const schemas = {
    Base: object({ id: readOnly, type: readOnly, self: readOnly }),
    Reference: { allOf: [ref('Base'), { required: ['id', 'type'] }] },
    Incident: { allOf: [ref('Base'), object({ type: { enum: ['incident'] }, service: ref('Reference') }, ['type'])] },
    Marked: { allOf: [{ properties: { id: { readOnly: true } } }, object({ id: text, name: text })] },
    Closed: { allOf: [object({ id: text, name: text }, ['id']), object({ id: readOnly })] },
  };
  const { properties, required } = convertOne({ requestBody: json(ref('Incident')) }, schemas).schema;
  expect([Object.keys(properties), required]).toEqual([['service', 'type'], undefined]);
  expect(properties.type).toEqual({ enum: ['incident'], description: 'The API may require it.' });
  expect(Object.keys(properties.service.properties)).toEqual(['id', 'type']);
  expect([{}, { id: 'P1', type: 'service' }, { id: 5 }].map(field(ref('Reference'), schemas))).toEqual([
    true,
    true,
    false,
  ]);
  for (const name of ['Closed', 'Marked']) {
    expect(Object.keys(convertOne({ requestBody: json(ref(name)) }, schemas).schema.properties)).toEqual(['name']);
  }
});

test('a recursive schema goes under $defs, and one that is used once is written in place', () => {
  const schemas = { Node: object({ next: ref('Node'), label: ref('Label') }), Label: text, Unused: text };
  const { schema } = convertOne({ requestBody: json(object({ root: ref('Node') })) }, schemas);
  expect(schema.$defs).toEqual({ Node: object({ next: { $ref: '#/$defs/Node' }, label: text }) });
  const accepts = validatorOf(schema);
  expect(['a', 1].map((label) => accepts({ root: { next: { next: { label } } } }))).toEqual([true, false]);
});

test('schemas whose pointers end alike stay apart', () => {
  const list = (name, type) => ({
    properties: { 'a/b c': object({ value: { type }, next: ref(`${name}/properties/a~1b%20c`) }) },
  });
  const body = object({ a: ref('A/properties/a~1b%20c'), b: ref('B/properties/a~1b%20c') });
  const accepts = validatorOf(
    convertOne({ requestBody: json(body) }, { A: list('A', 'string'), B: list('B', 'integer') }).schema,
  );
  expect(accepts({ a: { next: { value: 'x' } }, b: { next: { value: 1 } } })).toBe(true);
  expect(accepts({ b: { next: { value: 'x' } } })).toBe(false);
});

test('a discriminator tells apart variants that overlap and extend their parent', () => {
  const accepts = field(ref('Pet'), {
    Pet: {
      ...object({ kind: text }, ['kind']),
      oneOf: [ref('Cat'), ref('Dog')],
      discriminator: { propertyName: 'kind', mapping: { cat: '#/components/schemas/Cat' } },
    },
    Cat: { allOf: [ref('Pet'), object({ lives: { type: 'integer' } })] },
    Dog: { allOf: [ref('Pet'), object({ breed: text })] },
  });
  const pets = [{ kind: 'cat', lives: 9 }, { kind: 'Dog' }, { kind: 'cat', lives: 'nine' }, { kind: 'eel' }];
  expect(pets.map(accepts)).toEqual([true, true, false, false]);
});

test("a discriminator on the variants' parent tells them apart too", () => {
  const accepts = field(
    { oneOf: [ref('Cat'), ref('Dog')] },
    {
      Pet: { ...object({ kind: text }, ['kind']), discriminator: { propertyName: 'kind' } },
      Cat: { allOf: [ref('Pet'), object({ lives: { type: 'integer' } })] },
      Dog: { allOf: [ref('Pet'), object({ breed: text })] },
    },
  );
  const pets = [{ kind: 'Cat', lives: 9 }, { kind: 'Dog' }, { kind: 'Cat', lives: 'nine' }];
  expect(pets.map(accepts)).toEqual([true, true, false]);
});

test('properties named like keywords or built-ins are properties, and an example is only data', () => {
  const properties = '{"$ref":{"type":"string"},"nullable":{},"constructor":{},"__proto__":{"type":"integer"}}';
  const inner = { type: 'object', properties: JSON.parse(properties), example: { $ref: 'other.yaml' } };
  const { value } = convertOne({ requestBody: json(object({ value: inner })) }).schema.properties;
  expect(JSON.stringify(value.properties)).toBe(properties);
  expect(value.examples).toEqual([{ $ref: 'other.yaml' }]);
});

test.each([
  [{ A: ref('B'), B: ref('A') }, /includes itself/],
  [{ A: { anyOf: [text, { not: ref('A') }] } }, /includes itself/],
  [{ A: ref('Missing') }, /'#\/components\/schemas\/Missing' points to nothing/],
  [{ A: ref('constructor') }, /points to nothing/],
  [{ A: { $ref: '#anchor' } }, /not a JSON pointer/],
  [{ A: { $dynamicRef: '#node' } }, /\$dynamicRef/],
  [{ A: 'string' }, /not an object/],
])('%j is skipped with the reason', (schemas, reason) => {
  expect(convertOne({ requestBody: json(object({ value: ref('A') })) }, schemas).reason).toMatch(reason);
});

describe('a read-only property leaves valid input valid', () => {
  const id = { ...text, readOnly: true };
  const thing = (rules) => ({ ...object({ id, name: text }), ...rules });
  const schemas = { Saved: object({ id }, ['id']), NeedsId: { required: ['id'] } };
  test.each([
    ['not', thing({ not: { required: ['id'] } })],
    ['not, by $ref', thing({ not: ref('Saved') })],
    ['not, further in', thing({ not: object({ name: { ...object({ id }, ['id']), type: undefined, enum: [1] } }) })],
    ['if', thing({ if: { required: ['id'] }, else: { required: ['name'] }, ...JSON.parse('{"then":false}') })],
    ['oneOf', thing({ oneOf: [{ required: ['id'] }, { required: ['name'] }] })],
    ['oneOf, by $ref', { oneOf: [ref('Saved'), object({ name: text }, ['name'])] }],
    ['oneOf beside anyOf', thing({ anyOf: [{}], oneOf: [{ required: ['id'] }, { required: ['name'] }] })],
    ['every variant', { required: ['id', 'name'], oneOf: [thing({}), ref('Saved')] }],
    ['allOf, by $ref', { allOf: [thing({}), ref('NeedsId')] }],
    ['dependentRequired', thing({ dependentRequired: { name: ['id'] } })],
  ])('under %s', (_, schema) => {
    expect([{ name: 'a' }, 5].map(field(schema, schemas))).toEqual([true, false]);
  });
});

test.each([{ type: 'array' }, { type: ['array', 'null'] }, { type: 'array', items: true }])('%j gets items', (list) => {
  expect(convertOne({ requestBody: json(object({ list })) }).schema.properties.list.items).toEqual({});
});

test("Kubernetes' extension for an integer or a string takes both", () => {
  expect([80, '50%', true].map(field({ ...text, 'x-kubernetes-int-or-string': true }))).toEqual([true, true, false]);
});

describe('a parent with a discriminator and no choice', () => {
  const discriminator = { propertyName: 'kind', mapping: { cat: 'Cat', gone: 'Missing' } };
  const schemas = {
    Pet: { ...object({ kind: text }, ['kind']), discriminator },
    Cat: { allOf: [ref('Pet'), object({ lives: { type: 'integer' }, chip: { readOnly: true } })] },
    Dog: { allOf: [ref('Pet'), object({ breed: text })] },
    Puppy: { allOf: [ref('Dog'), object({ weeks: { type: 'integer' } })] },
  };
  const fieldsOf = (name, more = {}) => convertOne({ requestBody: json(ref(name)) }, { ...schemas, ...more });

  test("has its subtypes' fields as a body, and says when each applies", () => {
    const { properties, required } = fieldsOf('Pet').schema;
    expect([Object.keys(properties), required]).toEqual([['kind', 'lives', 'breed', 'weeks'], ['kind']]);
    expect(properties.lives.description).toBe("Only when kind is 'cat'.");
    expect(Object.keys(fieldsOf('Dog').schema.properties)).toEqual(['breed', 'kind', 'weeks']);
  });

  test('shows its subtypes further in', () => {
    const { schema } = convertOne({ requestBody: json(object({ pet: ref('Pet') })) }, schemas);
    expect(schema.properties.pet.anyOf).toHaveLength(4);
    expect([{ kind: 'cat', lives: 9 }, {}].map((pet) => validatorOf(schema)({ pet }))).toEqual([true, false]);
  });

  test('is still served if a subtype is broken', () => {
    const { schema, warnings } = fieldsOf('Pet', { Eel: { allOf: [ref('Pet'), object({ volts: ref('Missing') })] } });
    expect(Object.keys(schema.properties)).toEqual(['kind']);
    expect(warnings[0].reason).toMatch(/subtypes are left out: .*points to nothing/);
  });
});

test("a discriminator's defaultMapping takes a value that is missing or names no variant", () => {
  const discriminator = { propertyName: 'kind', defaultMapping: 'Other' };
  const accepts = field(
    { oneOf: [ref('Cat'), ref('Other')], discriminator },
    { Cat: object({ kind: text }), Other: object({ note: text }, ['note']) },
  );
  expect([{ kind: 'Cat' }, { note: 'n' }, { kind: 'eel', note: 'n' }, {}].map(accepts)).toEqual([
    true,
    true,
    true,
    false,
  ]);
});

test('a choice between a read-only schema and null is read-only', () => {
  const body = object({ id: { oneOf: [ref('Id'), { type: 'null' }] }, name: text });
  const { schema } = convertOne({ requestBody: json(body) }, { Id: { ...text, readOnly: true } });
  expect(schema.properties).toEqual({ name: text });
});
