import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { dump, load } from 'js-yaml';
import { GatewayError } from '../../lambda/core/errors';
import { stringifyJson } from '../../lambda/core/json';
import { nameArguments } from '../../lambda/sources/openapi/names';
import { parseDocument } from '../../lambda/sources/openapi/parse';
import { convert, convertOne, json, ref, validatorOf } from './importing';

const LIBRARY = readFileSync(`${__dirname}/documents/library.yaml`, 'utf8');
const SEEDED = { seed: 7, numRuns: 300 };
const range = (count) => [...Array(count).keys()];

describe('text', () => {
  test.each([
    ['a byte order mark', `\uFEFF${LIBRARY}`],
    ['Windows line ends', LIBRARY.replaceAll('\n', '\r\n')],
    ['JSON', `\uFEFF\n${JSON.stringify(load(LIBRARY), null, '\t')}`],
    ['comments in JSON', `// Library\n${JSON.stringify(load(LIBRARY)).replace(',', ', /* and */')}`],
    ['an unquoted version', LIBRARY.replace('3.0.3', '3.0')],
  ])('%s changes nothing', (_, text) => {
    expect(convert(text)).toEqual(convert(LIBRARY));
  });

  test.each([
    ['a:\n  b: {\n    c: [1, "x y"]\n  }'],
    ['a:\n  b: {\n  c: [\n  1,\n"x y"\n]}'],
    ['a:\n  b:\n    c: [1, "x\n  y"]'],
  ])('brackets and quotes that are indented too little are read: %j', (text) => {
    expect(parseDocument(text)).toEqual({ a: { b: { c: [1, 'x y'] } } });
  });

  test('YAML keeps long integers, dates and words such as NO as they were written, and merges keys', () => {
    const text = 'base: &b {max: 9223372036854775807}\nuse: {<<: *b, enum: [NO, 2024-01-02]}';
    expect(stringifyJson(parseDocument(text).use)).toBe('{"max":9223372036854775807,"enum":["NO","2024-01-02"]}');
  });

  test('what YAML would respell stays as it was written, where the document means text', () => {
    const [tool] = convert(`
      openapi: 3.0.3
      servers: [{ url: 'https://api.example/v{version}', variables: { version: { default: 1.0 } } }]
      paths:
        /a:
          post:
            parameters:
              - { name: code, in: query, schema: { type: string, enum: [1.10, 007, True, 1e3, 2], default: 1.10 } }
              - { name: size, in: query, required: True, schema: { type: number, minimum: 1.0, maximum: .inf } }
            requestBody:
              required: true
              content: { application/json: { schema: { required: [01], properties: { 01: {}, 12345678901234567890: {} } } } }
    `).tools;
    expect(tool.endpoint_url).toBe('https://api.example/v1.0/a');
    const { properties, required } = tool.mcp.inputSchema;
    expect(required).toEqual(['size', '01']);
    expect(properties).toEqual({
      code: { type: 'string', enum: ['1.10', '007', 'True', '1e3', '2'], default: '1.10' },
      size: { type: 'number', minimum: 1 },
      '01': {},
      '12345678901234567890': {},
    });
  });

  test.each([
    [' \n', /is empty/],
    ['{"openapi": "3.0.3",\n}', /not valid JSON at line 2, column 1: property name expected/],
    ['{"openapi": "3.0.3",\n "x": NaN}', /not valid JSON at line 2, column 7/],
    ['```yaml\nopenapi: 3.0.3\n```', /line 1, column 1: Remove the Markdown fence/],
    ['openapi:\u00a03.0.3\npaths: {}', /line 1, column 9: Replace this no-break space/],
    ['openapi: 3.0.3\npaths: {}\npaths: {}', /line 3, column 1: duplicated/],
    ['<html>Sign in</html>', /no 'openapi' or 'swagger' field/],
    ['openapi: 4.0.0', /version '4.0.0' is not supported/],
    ['openapi: 3.1.0', /no operations/],
  ])('%j is refused with the cause', (text, message) => {
    expect(() => convert(text)).toThrow(message);
  });
});

describe('documents that would multiply', () => {
  const chain = (count, link) => ({
    ...Object.fromEntries(range(count).map((at) => [`S${at}`, link(ref(`S${at + 1}`))])),
    [`S${count}`]: { type: 'string' },
  });
  const importChain = (count, link) =>
    convertOne({ requestBody: json({ type: 'array', items: ref('S0') }) }, chain(count, link));

  test.each([
    [
      'double',
      `a0: &a0 [x, x]\n${range(60)
        .map((at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`)
        .join('\n')}`,
      /expand past/,
    ],
    ['repeat long text', `a: &a ${'x'.repeat(100_000)}\nb: [${'*a,'.repeat(1_000)}]`, /expand past/],
    [
      'nest',
      `a0: &a0 []\n${range(200)
        .map((at) => `a${at + 1}: &a${at + 1} [*a${at}]`)
        .join('\n')}`,
      /nest deeper/,
    ],
    ['loop', 'a: &a [*a]', /contain themselves/],
  ])('aliases that %s are refused', (_, text, message) => {
    expect(() => convert(text)).toThrow(message);
  });

  test('deep nesting is refused', () => {
    expect(() => convert('['.repeat(100_000))).toThrow(/not valid YAML.*128/);
    expect(() => convert('{"a":'.repeat(100_000))).toThrow(/limit of 128/);
  });

  test('$refs that double at each of 100 steps give a schema that grows by the step', () => {
    const { schema } = importChain(100, (next) => ({ properties: { a: next, b: next } }));
    expect(JSON.stringify(schema).length).toBeLessThan(10_000);
  });

  test('a long chain of $refs is imported, up to the size of a tool', () => {
    const link = (next) => ({ type: 'array', items: next });
    expect(Object.keys(importChain(2_000, link).schema.$defs).length).toBeGreaterThan(100);
    expect(importChain(20_000, link).reason).toMatch(/limit of 256 KiB/);
    expect(importChain(1_000, (next) => next).reason).toMatch(/more than 64 deep/);
  });

  test('many operations that each need a large schema are refused', () => {
    const paths = Object.fromEntries(
      range(4_000).map((at) => [`/p${at}`, { post: { requestBody: json(ref('Big')) } }]),
    );
    const schemas = { Big: { type: 'string', description: 'x'.repeat(200_000) } };
    expect(() => convert({ paths, components: { schemas } })).toThrow(/limit of 32 MiB/);
    schemas.Big.description += schemas.Big.description;
    expect(convert({ paths, components: { schemas } }).skipped).toHaveLength(4_000);
  });

  test('as many operations as a toolkit holds may share a schema', () => {
    const properties = Object.fromEntries(range(60).map((at) => [`p${at}`, { type: 'string' }]));
    const paths = Object.fromEntries(range(5_000).map((at) => [`/p${at}`, { post: { requestBody: json(ref('A')) } }]));
    const components = { schemas: { A: { properties } } };
    expect(convert({ paths, components }).tools).toHaveLength(5_000);
    const tooMany = Object.fromEntries(range(5_001).map((at) => [`/p${at}`, { get: {} }]));
    expect(() => convert({ paths: tooMany })).toThrow(/limit of 5000 tools; choose operations with 'include'/);
  });

  test('work that $refs multiply is bounded', () => {
    expect(() => importChain(5_000, (next) => ({ allOf: [next] }))).toThrow(/\$refs expand past the limit/);
  });
});

describe('properties', () => {
  test('any JSON object reads the same as JSON and as YAML', () => {
    const value = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 })).map((each) => JSON.stringify(each));
    fc.assert(
      fc.property(value, (text) => {
        const read = (source) => JSON.stringify(parseDocument(source));
        expect([read(text), read(dump(JSON.parse(text)))]).toEqual([text, text]);
      }),
      SEEDED,
    );
  });

  test('whatever replaces a part of a document, it is imported or refused, and never crashes', () => {
    const clean = JSON.stringify(load(LIBRARY));
    const places = (node, path = []) =>
      typeof node === 'object'
        ? Object.entries(node).flatMap(([key, child]) => [[...path, key], ...places(child, [...path, key])])
        : [];
    const refs = ['#', '#/paths', '#/components/schemas/Book', '#/components/requestBodies/Book', '#/%', 'a.yaml'];
    const junk = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom(...refs.map(($ref) => ({ $ref })), { toString: 1 }, [{ toString: 1 }]),
    );
    fc.assert(
      fc.property(fc.constantFrom(...places(JSON.parse(clean))), junk, (path, value) => {
        const document = JSON.parse(clean);
        path.slice(0, -1).reduce((node, key) => node[key], document)[path.at(-1)] = value;
        try {
          const { tools, skipped } = convert(JSON.stringify(document));
          if (path.length > 3) expect(tools.length + skipped.length).toBe(7);
        } catch (error) {
          if (!(error instanceof GatewayError)) throw error;
        }
      }),
      { ...SEEDED, numRuns: 600 },
    );
  });

  test('a bundled schema judges values as the graph of $refs did', () => {
    const names = ['A', 'B', 'C'];
    const leaf = fc.constantFrom({ type: 'string' }, { type: 'integer' }, ...names.map(ref), {
      ...ref('A'),
      minItems: 1,
    });
    const node = fc.oneof(
      fc.record({ type: fc.constant('array'), items: leaf }),
      fc.record({ properties: fc.record({ a: leaf, b: leaf }), required: fc.subarray(['a', 'b']) }),
    );
    const schema = fc.oneof(
      node,
      fc.record({ oneOf: fc.tuple(node, node) }),
      fc.record({ allOf: fc.tuple(node, node) }),
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom('x', 1),
        fc.array(tie('value'), { maxLength: 2 }),
        fc.record({ a: tie('value'), b: tie('value') }, { requiredKeys: [] }),
      ),
    }));
    fc.assert(
      fc.property(
        fc.record({ A: schema, B: schema, C: schema }),
        fc.array(value, { minLength: 20, maxLength: 20 }),
        (schemas, values) => {
          const root = { type: 'array', items: ref('A') };
          const bundled = validatorOf(convertOne({ requestBody: json(root) }, schemas, { openapi: '3.1.0' }).schema);
          const original = validatorOf({ ...root, components: { schemas } });
          expect(values.map((each) => bundled({ body: [each] }))).toEqual(values.map((each) => original([each])));
        },
      ),
      { ...SEEDED, numRuns: 25 },
    );
  });

  test('any operation ids give distinct names that every client accepts', () => {
    const id = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.string({ unit: fc.constantFrom('a', '.', '_'), maxLength: 70, size: 'max' }),
    );
    fc.assert(
      fc.property(fc.array(id, { minLength: 1 }), (ids) => {
        const paths = Object.fromEntries(ids.map((operationId, at) => [`/p${at}`, { get: { operationId } }]));
        const names = convert({ paths }).tools.map((tool) => tool.mcp.name);
        expect(new Set(names.filter((name) => /^[\w-]{1,48}$/.test(name))).size).toBe(ids.length);
      }),
      SEEDED,
    );
  });

  test('any inputs give distinct argument names that every model API accepts', () => {
    const name = fc.oneof(
      fc.string({ unit: 'binary', maxLength: 80, size: 'max' }),
      fc.constantFrom('id', '$id', 'query_id', '__proto__'),
    );
    const input = fc.record({ name, in: fc.constantFrom('query', 'header', 'body') });
    fc.assert(
      fc.property(fc.uniqueArray(input, { selector: JSON.stringify }), (inputs) => {
        expect(new Set(nameArguments(inputs).filter((each) => /^[\w.-]{1,64}$/.test(each))).size).toBe(inputs.length);
      }),
      SEEDED,
    );
  });
});
