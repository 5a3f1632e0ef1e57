import { stringifyJson } from '../../lambda/core/json';
import { joinFiles } from '../../lambda/sources/files/join';
import { Unservable } from '../../lambda/sources/openapi/document';
import { convert, json, ref, validatorOf } from './importing';

const to = ($ref) => ({ $ref });
const post = (schema) => ({ '/a': { post: { requestBody: json(schema) } } });
const join = (main, read) =>
  joinFiles(
    JSON.stringify({ openapi: '3.0.3', servers: [{ url: 'https://api.example' }], ...main }),
    new URL('https://docs.example/v1/openapi.json'),
    read,
  );

async function convertFiles(main: object, files: Record<string, unknown>) {
  const { root } = await join(main, async ({ pathname }) => {
    const file = files[decodeURIComponent(pathname).replace('/v1/', '')];
    if (file === undefined) throw new Unservable('is missing');
    return typeof file === 'string' ? file : JSON.stringify(file);
  });
  const { tools, skipped } = convert(stringifyJson(root));
  return { tools, schema: tools[0]?.mcp.inputSchema, reasons: skipped.map(({ reason }) => reason) };
}

test("a $ref is read from its own file's place, and may lead round, or back to the main file", async () => {
  const { schema } = await convertFiles(
    {
      paths: post({ type: 'array', items: to('my%20models/node.yaml') }),
      components: { schemas: { Id: { type: 'integer' } } },
    },
    {
      'my models/node.yaml': {
        properties: { id: to('../openapi.json#/components/schemas/Id'), next: to('#'), tag: to('100%25.yaml#/a~1b') },
      },
      'my models/100%.yaml': 'a/b: { type: string, enum: [1.10] }',
    },
  );
  expect(schema.$defs).toEqual({
    node: {
      properties: { id: { type: 'integer' }, next: to('#/$defs/node'), tag: { type: 'string', enum: ['1.10'] } },
    },
  });
});

test('maps, lists and texts may be files too, and a pointer may lead through one', async () => {
  const { tools, schema } = await convertFiles(
    { paths: to('paths/index.yaml'), components: { schemas: to('schemas/index.yaml') } },
    {
      'paths/index.yaml': { '/a': { get: { description: to('about.md'), parameters: to('parameters.yaml') } } },
      'paths/about.md': '# Finds: things',
      'paths/parameters.yaml': [{ name: 'q', in: 'query', schema: to('../openapi.json#/components/schemas/Size') }],
      'schemas/index.yaml': { Size: to('size.yaml') },
      'schemas/size.yaml': { enum: to('sizes.yaml') },
      'schemas/sizes.yaml': ['S', 'M'],
    },
  );
  expect([tools[0].mcp.description, schema.properties]).toEqual(['# Finds: things', { q: { enum: ['S', 'M'] } }]);
});

test("a property may have a keyword's name, and an example is left as it is", async () => {
  const { schema } = await convertFiles(
    { paths: post(to('a.yaml')) },
    {
      'a.yaml': { properties: { example: to('b.yaml'), 'x-id': to('b.yaml'), responses: to('b.yaml') } },
      'b.yaml': { example: to('data') },
    },
  );
  expect(Object.values(schema.properties)).toEqual(Array(3).fill({ examples: [to('data')] }));
});

test("a discriminator's values name files, by its mapping or by their own names", async () => {
  const discriminator = { propertyName: 'kind', mapping: { feline: './pets/cat.yaml' } };
  const { schema } = await convertFiles(
    { paths: post({ oneOf: [to('pets/cat.yaml'), to('pets/Dog.yaml')], discriminator }) },
    { 'pets/cat.yaml': { required: ['lives'] }, 'pets/Dog.yaml': { type: 'object' } },
  );
  const bodies = [{ kind: 'feline', lives: 9 }, { kind: 'Dog' }, { kind: 'feline' }, { kind: 'cat', lives: 9 }];
  expect(bodies.map((body) => validatorOf(schema)({ body }))).toEqual([true, true, false, false]);
});

test('a document with a $self is referred to by that name, as are its neighbours', async () => {
  const properties = { a: to('https://id.example/api#/components/schemas/A'), b: to('https://id.example/b.yaml') };
  const { schema } = await convertFiles(
    {
      openapi: '3.2.0',
      $self: 'https://id.example/api',
      paths: post({ properties }),
      components: { schemas: { A: { type: 'integer' } } },
    },
    { 'b.yaml': 'type: string' },
  );
  expect(schema.properties).toEqual({ a: { type: 'integer' }, b: { type: 'string' } });
});

test('a fault in one file costs the operations that need it, and is named', async () => {
  const refs = ['gone.yaml', 'bad.yaml', 'good.yaml#/b', 'loop.yaml', 'good.yaml#/a'];
  const paths = Object.fromEntries(refs.map((each, at) => [`/p${at}`, post(to(each))['/a']]));
  paths['/p5'] = post({ properties: to('gone.yaml') })['/a'];
  paths['/p6'] = { get: { parameters: to('good.yaml#/c') } };
  const files = { 'bad.yaml': 'a: 1\na: 2', 'good.yaml': 'a: {}', 'loop.yaml': to('loop.yaml') };
  const { tools, reasons } = await convertFiles({ paths }, files);
  expect(tools).toHaveLength(1);
  expect(reasons).toEqual([
    "The file 'gone.yaml' is missing",
    "The file 'bad.yaml' is not valid YAML at line 2, column 1: duplicated mapping key",
    "The $ref 'good.yaml#/b' points to nothing",
    expect.stringContaining('includes itself'),
    "The file 'gone.yaml' is missing",
    "The $ref 'good.yaml#/c' points to nothing",
  ]);
});

test("without the file that holds all its paths, the import fails with that file's fault", async () => {
  await expect(convertFiles({ paths: to('paths.yaml') }, {})).rejects.toThrow("The file 'paths.yaml' is missing");
});

test('files are read side by side, each once', async () => {
  const allOf = Array.from({ length: 200 }, (_, at) => to(`${at % 100}.yaml`));
  let [reads, open, most] = [0, 0, 0];
  await join({ paths: post({ allOf }) }, async () => {
    reads++;
    most = Math.max(most, ++open);
    await new Promise(setImmediate);
    open--;
    return '{}';
  });
  expect([reads, most]).toEqual([100, 24]);
});

test('files without end are refused, by their number, their size or what they expand to', async () => {
  const main = { paths: post(ref('A')), components: { schemas: { A: to('0.json') } } };
  const next = ({ pathname }) => to(`${Number.parseInt(pathname.slice(4), 10) + 1}.json`);
  await expect(join(main, async (url) => JSON.stringify(next(url)))).rejects.toThrow('limit of 5000 files');
  const large = async (url, count) => count(1 << 20) ?? JSON.stringify(next(url));
  await expect(join(main, large)).rejects.toThrow('limit of 32 MiB');
  const doubling = async (url) =>
    JSON.stringify(
      url.pathname.endsWith('/40.json') ? {} : { a: { properties: next(url) }, b: { properties: next(url) } },
    );
  await expect(join({ paths: post({ properties: to('0.json') }) }, doubling)).rejects.toThrow('expand past the limit');
});
