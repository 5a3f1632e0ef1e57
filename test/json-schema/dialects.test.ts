import { AjvJsonSchemaValidator as Validator2 } from '@modelcontextprotocol/client/validators/ajv';
import { AjvJsonSchemaValidator as Validator1 } from '@modelcontextprotocol/sdk/validation/ajv';
import { checkSchema } from '../../lambda/json-schema/check';
import { forClients } from '../../lambda/json-schema/for-clients';
import { findFaults } from '../../lambda/json-schema/validate/validate';
import { compatibilityWarnings } from '../../lambda/releases/checks/compatibility';

const DRAFT_07 = { $schema: 'http://json-schema.org/draft-07/schema#' };
const holding = (x, rest = {}) => ({ type: 'object', properties: { x }, ...rest });
const warningsOf = (inputSchema) => compatibilityWarnings({ name: 'a', inputSchema });

function takes(schema, x) {
  checkSchema(schema);
  return findFaults(schema, { x }).length === 0;
}

test.each([
  [String.raw`^\p{L}\_$`, 'é_', 'p{L}_'],
  [String.raw`\Aabc\z`, 'abc', 'Aabcz'],
  [String.raw`\Aabc\Z`, 'abc', 'abcd'],
  ['(?i)^(red|blue)$', 'RED', 'green'],
  ['^(?i)red$', 'Red', 'bred'],
  ['(?s)^a.b$', 'a\nb', 'ab'],
  [String.raw`(?m)\Aa$`, 'a\nb', 'b\na'],
  ['^(?P<c>[ab])(?P=c)$', 'aa', 'ab'],
  [String.raw`^\pL[\pN\ ]$`, 'é7', 'pLN'],
  [String.raw`^\x{263A}$`, '☺', 'x'],
  [String.raw`^[\w-.]+$`, 'a-.', 'a,'],
  [String.raw`^{\d{2}}\[a]$`, '{12}[a]', '{1}[a]'],
  [String.raw`^[^\/\:[]\\A\@$`, 'a\\A@', ':\\A@'],
])('the pattern %s takes %j and refuses %j', (pattern, good, bad) => {
  const schema = holding({ pattern });
  expect([takes(schema, good), takes(schema, bad), warningsOf(schema)]).toEqual([true, false, []]);
});

test.each([
  ['^[[:alpha:]]+$', 'abc'],
  ['^[a-z&&[^b]]$', 'a'],
  ['^[]a]$', ']'],
  [String.raw`^\p{Alnum}$`, 'a'],
  [String.raw`^\Q(\E\h$`, '( '],
  ['^a++(?>b)$', 'ab'],
  ['^a{,2}$', 'a'],
  ['(?x) a b', 'ab'],
])('the pattern %s is not enforced, and the plan says so', (pattern, good) => {
  const schema = holding({ type: 'string', pattern });
  expect([takes(schema, good), takes(schema, 1)]).toEqual([true, false]);
  expect(warningsOf(schema)).toEqual([expect.stringContaining("doesn't enforce the pattern")]);
});

test.each(['(a', 'a)', '[a', '[a\\]'])('the pattern %s is refused, unless it was imported', (pattern) => {
  expect(() => checkSchema(holding({ pattern }))).toThrow("its brackets don't pair");
  expect(() => checkSchema(holding({ pattern }), 'inputSchema', { anyPattern: true })).not.toThrow();
});

test("the plan's warnings point to portable schemas", () => {
  const schema = { type: 'object', properties: { $top: { enum: [''] }, all: { type: 'array' } }, anyOf: [{}] };
  expect(warningsOf(schema)).toEqual(Array(4).fill(expect.stringContaining('?schemas=portable')));
});

const FOREIGN = { pattern: '^a++$' };
test.each([
  [{ not: FOREIGN }, 'b'],
  [{ not: { $ref: '#/$defs/foreign' } }, 'b'],
  [{ oneOf: [FOREIGN, { pattern: '^b$' }] }, 'b'],
  [{ if: FOREIGN, else: true, ...JSON.parse('{"then": false}') }, 'b'],
  [{ contains: FOREIGN, maxContains: 1 }, ['a', 'b']],
  [{ patternProperties: { '^a++$': true }, additionalProperties: false }, { a: 1 }],
  [{ oneOf: [FOREIGN, { items: { $ref: '#/properties/x/oneOf/0' } }] }, ['a']],
])('a pattern that is not enforced makes %j refuse nothing more', (x, good) => {
  expect(takes(holding(x, { $defs: { foreign: FOREIGN } }), good)).toBe(true);
});

test('draft-07 ignores the rules beside $ref, and 2020-12 applies them', () => {
  const schema = holding({ $ref: '#/definitions/text', maxLength: 1 }, { definitions: { text: { type: 'string' } } });
  const old = { ...schema, ...DRAFT_07 };
  expect([takes(old, 'ab'), takes(old, 1), takes(schema, 'ab')]).toEqual([true, false, false]);
  expect([warningsOf(old), warningsOf(schema)]).toEqual([[expect.stringContaining('beside $ref')], []]);
});

describe("the official clients' validators", () => {
  const verdicts = (schema, x) =>
    [Validator1, Validator2].map((Validator) => {
      try {
        return new Validator().getValidator(schema)({ x }).valid;
      } catch {
        return 'throws';
      }
    });

  test.each([
    [{ pattern: String.raw`^[\w-.]+$` }, 'a-b', {}],
    [{ pattern: '(?i)^red$' }, 'RED', {}],
    [{ patternProperties: { '^a\\_$': true }, additionalProperties: false }, { a_: 1 }, {}],
    [{ nullable: true, allOf: [{ type: 'string' }] }, null, {}],
    [{ nullable: false, type: ['string', 'null'] }, 'a', {}],
    [{ type: 'string', format: 'date-time' }, '2026-01-01 10:00', {}],
    [{ type: 'integer', format: 'int32' }, 2 ** 40, {}],
    [{ type: 'number', format: 'int64' }, 1.5, {}],
    [{ format: 'email' }, 'nobody', {}],
    [{ type: 'string', formatMinimum: '2026-01-01' }, 'a', {}],
    [{ id: 'old', minimum: 1, exclusiveMinimum: true }, 2, { $schema: 'http://json-schema.org/draft-04/schema#' }],
    [{ multipleOf: 0.01 }, 19.99, {}],
    [{ prefixItems: [{ type: 'string' }], items: false }, ['a'], {}],
    [{ items: [{ type: 'string' }] }, ['a'], {}],
    [{ anyOf: [{ enum: [] }, { type: 'string' }] }, 'a', {}],
    [{}, 1, { $schema: 'https://spec.openapis.org/oas/3.1/dialect/base' }],
    [{ $ref: '#/definitions/any', maxLength: 1 }, 'ab', { ...DRAFT_07, definitions: { any: {} } }],
  ])('take what the gateway takes under %j', (x, value, rest) => {
    const schema = holding(x, rest);
    expect(takes(schema, value)).toBe(true);
    expect(verdicts(schema, value)).not.toEqual([true, true]);
    expect(verdicts(forClients(schema), value)).toEqual([true, true]);
  });

  test.each([
    [{ type: 'integer', format: 'int64' }, 2 ** 70],
    [{ type: 'string', format: 'int64' }, 'many'],
    [{ type: ['integer', 'null'], format: 'date-time' }, 1],
  ])('are given %j as it is, since no valid result breaks that format', (x, value) => {
    const schema = holding(x);
    expect(verdicts(schema, value)).toEqual([true, true]);
    expect(forClients(schema)).toBe(schema);
  });

  test('keep apart two schemas that share an $id', () => {
    const client = new Validator1();
    const listed = ['string', 'number'].map((type) => forClients(holding({ type }, { $id: 'https://example.com/s' })));
    expect(listed.map((schema) => client.getValidator(schema)({ x: 1 }).valid)).toEqual([false, true]);
  });

  test('are given any other schema as it is', () => {
    const x = {
      oneOf: [{ type: 'string', nullable: true, pattern: '^\\p{L}$', format: 'password' }, { const: { id: 1 } }],
    };
    const schema = { ...holding(x, DRAFT_07), properties: { x, id: true, format: { default: { format: 'date' } } } };
    expect(forClients(schema)).toBe(schema);
  });
});
