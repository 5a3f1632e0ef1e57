import fc from 'fast-check';
import { readField } from '../../console/try/field';
import { fillForm } from '../../console/try/fill';
import { SEEDED } from '../support/properties';
import { schemaWithArguments } from './schemas';

const throughForm = (inputSchema, values) =>
  JSON.parse(JSON.stringify(readField(fillForm({ inputSchema } as never, values)) ?? {}));

test('any arguments pass through the form of any schema unchanged, and an untouched form sends nothing', () => {
  const property = fc.property(schemaWithArguments, ({ inputSchema, values }) => {
    expect(throughForm(inputSchema, values)).toEqual(values);
    expect(throughForm(inputSchema, {})).toEqual({});
  });
  fc.assert(property, SEEDED);
});

test.each([
  { $ref: '#/properties/a' },
  { anyOf: [{ $ref: '#/properties/a' }, { type: 'string' }] },
  { allOf: [{ $ref: '#/properties/a' }, { $ref: '#' }] },
  { type: 'array', items: { $ref: '#/properties/a' } },
  { $ref: '#/absent/deeper' },
  { enum: [] },
  false,
])('the schema %j gets a field', (a) => {
  for (const values of [{}, { a: [['x']] }]) expect(throughForm({ properties: { a } }, values)).toEqual(values);
});
