/** Generated input schemas, each with arguments that mostly fit it. */
import fc from 'fast-check';

const name = fc.constantFrom('a', 'b', 'team', 'constructor', '__proto__', 'x.y', '0', 'two words');
const text = fc.constantFrom('red', '5', '-', 'true', '', ' ', 'a\nb', 'a\r\nb', 'é "q"');
const number = fc.constantFrom(0, -5, 0.25, 1e21);
const anything = fc.oneof(text, number, fc.constantFrom(null, false, [], {}, [1, 'x'], { k: { '': null } }));

type Case = { schema: object; values: fc.Arbitrary<unknown> };
const mostly = ({ values }: Case) => fc.oneof({ weight: 6, arbitrary: values }, anything);
const choice = (...options: unknown[]) => ({
  schema: { enum: options, default: options.at(-1) },
  values: fc.constantFrom(...options),
});
const fromEntries = <T>(entries: [string, T][]) => Object.fromEntries(entries);

const $defs = { node: { type: 'object', properties: { a: { type: 'string' }, b: { $ref: '#/$defs/node' } } } };
const leaf = fc.constantFrom<Case[]>(
  { schema: { type: 'string', default: 'unsent' }, values: text },
  { schema: { type: 'number', default: 3 }, values: number },
  { schema: { type: ['integer', 'null'] }, values: number },
  { schema: { type: 'boolean', default: true }, values: fc.boolean() },
  choice('staging', 'production'),
  choice(1, '1', null, ''),
  choice('only'),
  { schema: {}, values: anything },
  { schema: { type: 'object' }, values: anything },
  { schema: { type: 'array', minItems: 1 }, values: anything },
  { schema: { $ref: '#/$defs/node' }, values: fc.record({ b: fc.record({ b: fc.record({ a: text }) }) }) },
);

function group(inner: fc.Arbitrary<Case>): fc.Arbitrary<Case> {
  const members = fc.uniqueArray(fc.tuple(name, inner), { minLength: 1, maxLength: 4, selector: ([key]) => key });
  return members.map((all) => ({
    schema: {
      type: 'object',
      properties: fromEntries(all.map(([key, { schema }]) => [key, schema])),
      required: [all[0][0]],
    },
    values: fc
      .tuple(...all.map(([key, each]) => fc.tuple(fc.constant(key), mostly(each))), fc.tuple(name, anything))
      .chain((entries) => fc.subarray(entries))
      .map(fromEntries),
  }));
}

function nested(depth: number): fc.Arbitrary<Case> {
  if (depth === 0) return leaf;
  const inner = nested(depth - 1);
  return fc.oneof(
    { weight: 3, arbitrary: leaf },
    group(inner),
    inner.map((item) => ({
      schema: { type: 'array', items: item.schema, minItems: 1 },
      values: fc.array(mostly(item), { maxLength: 3 }),
    })),
    inner.map((item) => ({
      schema: { type: 'object', additionalProperties: item.schema },
      values: fc.array(fc.tuple(name, mostly(item)), { maxLength: 2 }).map(fromEntries),
    })),
    fc.tuple(fc.constantFrom('anyOf', 'oneOf', 'allOf'), inner, inner).map(([keyword, one, other]) => ({
      schema: { [keyword]: [one.schema, other.schema] },
      values: fc.oneof(one.values, other.values),
    })),
  );
}

export const schemaWithArguments = group(nested(2)).chain(({ schema, values }) =>
  fc.record({ inputSchema: fc.constant({ ...schema, $defs }), values }),
);
