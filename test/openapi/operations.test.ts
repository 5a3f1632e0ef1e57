import { convert, convertOne, json } from './importing';

const text = { type: 'string' };
const object = (properties, required?) => ({ type: 'object', properties, required });
const body = (type, schema, rest = {}) => ({
  requestBody: { required: true, content: { [type]: { schema, ...rest } } },
});
const namesOf = (ids) => {
  const paths = Object.fromEntries(ids.map(([path, operationId]) => [path, { get: { operationId } }]));
  return convert({ paths }).tools.map((tool) => tool.mcp.name);
};

describe('names', () => {
  test('two 70-character ids that differ at the end get short names that depend on nothing else', () => {
    const [a, b] = ['A', 'B'].map((end) => [`/${end}`, `${'retrieveCustomerAccount'.repeat(3)}${end}`]);
    const names = [
      'retrieveAccountretrieveCustomerAccountA_ad47406d',
      'retrieveAccountretrieveCustomerAccountB_0d2a48c3',
    ];
    expect(namesOf([a, b])).toEqual(names);
    expect(namesOf([b, ['/c', 'other'], a])).toEqual([names[1], 'other', names[0]]);
  });

  test.each([
    ['deleteAdmissionregistrationV1ValidatingAdmissionPolicyBinding', 'deleteValidatingAdmissionPolicyBinding'],
    ['actions/list-selected-repositories-for-an-org-secret', 'actions_list-repositories-org-secret'],
    ['dialogflow.projects.locations.agents.environments.experiments.list', 'dialogflow_experiments_list'],
    ['x'.repeat(60), 'x'.repeat(39)],
  ])('%s loses whole words', (id, start) => {
    expect(namesOf([['/a', id]])).toEqual([expect.stringMatching(new RegExp(`^${start}_[0-9a-f]{8}$`))]);
  });

  test('an id that clients would refuse, or none, gives a readable name', () => {
    expect(namesOf([['/a', 'repos/get.café'], ['/users/{id}'], ['/b', '取得']])).toEqual([
      'repos_get_cafe',
      'get_users_id',
      'get_b',
    ]);
  });

  test('an id keeps its name against a look-alike, and twins are told apart by their paths', () => {
    const ids = [
      ['/a', 'get_x'],
      ['/b', 'get.x'],
      ['/c', 'twin'],
      ['/d', 'twin'],
    ];
    const names = namesOf(ids);
    expect(names[0]).toBe('get_x');
    expect(new Set(names).size).toBe(4);
    expect(namesOf(ids.toReversed())).toEqual(names.toReversed());
  });

  test('arguments that share a name, or have one that model APIs refuse, are renamed and sent under their own', () => {
    const parameters = [
      ['id', 'query'],
      ['id', 'path'],
      ['page[size]', 'query'],
      ['date>', 'query'],
      ['__proto__', 'query'],
    ];
    const post = {
      parameters: parameters.map(([name, place]) => ({ name, in: place, schema: text })),
      requestBody: json(object({ id: text })),
    };
    expect(convert({ paths: { '/a/{id}': { post } } }).tools[0].config.parameters).toEqual({
      id: { in: 'path' },
      query_id: { in: 'query', name: 'id' },
      page_size: { in: 'query', name: 'page[size]' },
      date_gt: { in: 'query', name: 'date>' },
      proto: { in: 'query', name: '__proto__' },
      body_id: { in: 'body', name: 'id' },
    });
  });
});

test('annotations follow from the method', () => {
  const { tools } = convert({ paths: { '/a': { get: {}, put: {}, post: {}, patch: {}, delete: {} } } });
  const hints = tools.map(({ mcp: { annotations: a } }) => [a.readOnlyHint, a.idempotentHint, a.destructiveHint]);
  expect(hints).toEqual([
    [true, true, undefined],
    [false, true, true],
    [false, false, undefined],
    [false, false, true],
    [false, true, true],
  ]);
});

test("an operation's parameter replaces its path's, and a path can't name a secret", () => {
  const limit = (maximum) => [{ name: 'limit', in: 'query', schema: { maximum } }];
  const [tool] = convert({
    paths: { '/${secret:key}': { parameters: limit(1), get: { parameters: limit(2) } } },
  }).tools;
  expect(tool.mcp.inputSchema.properties).toEqual({ secret_key: text, limit: { maximum: 2 } });
  expect(tool.endpoint_url).toBe('https://api.example/%24{secret_key}');
});

test("an API's own JSON type is asked for", () => {
  const responses = { 200: { content: { 'text/html': {}, 'application/vnd.api+json': {} } } };
  expect(convertOne({ responses }).config.headers).toEqual({ accept: 'application/vnd.api+json' });
});

describe('bodies', () => {
  const whole = (content_type, rest = {}) => ({ content_type, argument: 'body', ...rest });
  test.each([
    ['an array', body('application/json', { type: 'array' }), whole('application/json')],
    [
      'a choice',
      body('application/json', { ...object({ a: text }), oneOf: [{ required: ['a'] }] }),
      whole('application/json'),
    ],
    [
      'a map',
      body('application/json', { ...object({ a: text }), additionalProperties: text }),
      whole('application/json'),
    ],
    ['text', body('text/csv', text), whole('text/csv')],
    ['bytes', body('image/png', { type: 'string', format: 'binary' }), whole('image/png', { encoding: 'base64' })],
    ['base64 text', body('image/png', { type: 'string', format: 'byte' }), whole('image/png')],
    ['any type', body('*/*', object({ a: text })), { content_type: 'application/json' }],
    [
      'an optional object',
      { requestBody: { ...json(object({ a: text })), required: false } },
      { content_type: 'application/json', required: false },
    ],
    [
      'an optional object with required fields',
      { requestBody: { ...json(object({ a: text }, ['a'])), required: false } },
      whole('application/json'),
    ],
    [
      'a file whose contentEncoding is binary',
      body('multipart/form-data', object({ a: { ...text, contentEncoding: 'binary' } })),
      { content_type: 'multipart/form-data', files: ['a'] },
    ],
    [
      'files',
      body('multipart/form-data', object({ a: { type: 'array', items: { format: 'binary' } }, b: {}, c: text }), {
        encoding: { b: { contentType: 'image/*' } },
      }),
      { content_type: 'multipart/form-data', files: ['a', 'b'] },
    ],
  ])('%s', (_, operation, expected) => {
    expect(convertOne(operation).config.body).toEqual(expected);
  });

  test('a body is optional unless the document says that it is required', () => {
    const requiredOf = (required) =>
      convertOne({ requestBody: { ...json({ type: 'array' }), required } }).schema.required;
    expect([true, undefined, false].map(requiredOf)).toEqual([['body'], undefined, undefined]);
  });

  test('JSON is chosen over XML', () => {
    const content = {
      'application/xml': { schema: object({ a: text }) },
      'application/json': { schema: object({ a: text }) },
    };
    expect(convertOne({ requestBody: { content } }).config.body.content_type).toBe('application/json');
  });

  test("an object's fields go as merge patch, though JSON Patch is offered first", () => {
    const media = { schema: object({ a: text }) };
    const content = { 'application/json-patch+json': media, 'application/merge-patch+json': media };
    const { config, schema } = convertOne({ requestBody: { required: true, content } });
    expect([config.body, schema.properties]).toEqual([{ content_type: 'application/merge-patch+json' }, { a: text }]);
  });
});

test.each([
  ['/a', { post: body('application/xml', object({ a: text })) }, /'application\/xml'/],
  ['/a', { post: body('multipart/mixed', object({ a: text })) }, /'multipart\/mixed'/],
  ['/a', { post: body('application/x-protobuf', object({ a: text })) }, /protobuf/],
  ['/a', { get: body('application/json', text) }, /needs a body/],
  ['/a', { trace: {} }, /TRACE/],
  ['/a', { get: { parameters: [{ name: 'q', in: 'header', style: 'matrix' }] } }, /style of 'q'/],
  ['/a', { get: { parameters: [{ name: 'q', in: 'path' }] } }, /no place for its parameter 'q'/],
  ['/a', { get: { parameters: [{ in: 'query' }] } }, /no 'name'/],
  ['/a', { get: { parameters: [{ $ref: 'common.yaml#/limit' }] } }, /'common.yaml#\/limit' points outside/],
  ['/a', { $ref: 'https://user:pw@other.example/a.yaml?token=t' }, /'https:\/\/other.example\/a.yaml' points outside/],
  ['/a', { get: { $ref: 'file:///srv/a.yaml' } }, /not fetched/],
  ['.other.example/a', { get: {} }, /does not start with/],
  ['/a/../b', { get: {} }, /dot segment/],
  ['/#Action=Send', { get: {} }, /fragment/],
])('%s %j is skipped, and its neighbour is not', (path, item, reason) => {
  const { tools, skipped } = convert({ paths: { [path]: item, '/fine': { get: {} } } });
  expect(tools.map((tool) => tool.mcp.name)).toEqual(['get_fine']);
  expect(skipped).toEqual([{ name: expect.any(String), reason: expect.stringMatching(reason) }]);
});

describe('servers', () => {
  const variables = { region: { default: 'eu', enum: ['eu', 'us'] } };
  const urlOf = (url, source?) =>
    convert({ servers: [{ url, variables }], paths: { '/a': { get: {} } } }, source).tools[0].endpoint_url;

  test('variables, relative URLs and base_url', () => {
    expect(urlOf('https://{region}.example/v1/')).toBe('https://eu.example/v1/a');
    expect(urlOf('https://{region}.example', { server_variables: { region: 'us' } })).toBe('https://us.example/a');
    expect(urlOf('/v2', { url: 'https://docs.example/x/api.json?v=1' })).toBe('https://docs.example/v2/a');
    expect(urlOf('https://{other}.example/v1', { base_url: 'https://mine.example/p/' })).toBe(
      'https://mine.example/p/a',
    );
  });

  test.each([
    ['/v2', {}, /give 'base_url'/],
    ['https://{tenant}.example', {}, /must give 'tenant'/],
    ['https://{region}.example', { server_variables: { region: 'mars' } }, /one of 'eu', 'us'/],
    ['https://a.example', { base_url: 'https://a.example/?k=1' }, /'base_url' must be/],
  ])('%s with %j is refused', (url, source, message) => {
    expect(() => urlOf(url, source)).toThrow(message);
  });

  test("an operation's own server is used, unless base_url replaces it, which is reported", () => {
    const document = { paths: { '/a': { get: { servers: [{ url: 'https://files.example' }] } } } };
    expect(convert(document).tools[0].endpoint_url).toBe('https://files.example/a');
    const { tools, warnings } = convert(document, { base_url: 'https://mine.example' });
    expect([tools[0].endpoint_url, warnings]).toEqual([
      'https://mine.example/a',
      [{ name: 'get_a', reason: expect.stringMatching(/another server/) }],
    ]);
  });
});

describe('security', () => {
  const secured = (scheme, config?, get = {}) =>
    convert(
      { security: [{ s: [] }], components: { securitySchemes: { s: scheme } }, paths: { '/a': { get } } },
      {},
      config,
    );

  test.each([
    [{ type: 'apiKey', in: 'header', name: 'X-Key' }, "config.headers['X-Key']", { headers: { 'x-key': 'k' } }],
    [{ type: 'apiKey', in: 'query', name: 'key' }, "config.query['key']", { query: { key: 'k' } }],
    [
      { type: 'apiKey', in: 'cookie', name: 'sid' },
      "config.headers.cookie to 'sid=",
      { headers: { Cookie: 'a=1; sid=k' } },
    ],
    [{ type: 'http', scheme: 'Bearer' }, "'bearer:${secret:s}'", { auth: 'bearer:k' }],
    [{ type: 'http', scheme: 'basic' }, "'basic:USER:", { auth: 'basic:u:k' }],
    [
      { type: 'oauth2', flows: { clientCredentials: { tokenUrl: 'https://id.example/t' } } },
      "token_url: 'https://id.example/t'",
      { auth: 'bearer:k' },
    ],
  ])('%j is asked for until it is configured', (scheme, advice, config) => {
    expect(secured(scheme).warnings).toEqual([{ name: 'get_a', reason: expect.stringContaining(advice) }]);
    expect(secured(scheme, config).warnings).toEqual([]);
    expect(secured(scheme, {}, { security: [] }).warnings).toEqual([]);
  });

  test('a credential is never an argument', () => {
    const parameters = ['x-key', 'Authorization', 'X-Tenant', 'X-Other'].map((name) => ({
      name,
      in: 'header',
      schema: text,
    }));
    const { tools } = secured(
      { type: 'apiKey', in: 'header', name: 'X-Key' },
      { headers: { 'x-tenant': 't' } },
      { parameters },
    );
    expect(Object.keys(tools[0].mcp.inputSchema.properties)).toEqual(['X-Other']);
  });

  test('a scheme that the gateway has no way to meet skips the operation', () => {
    expect(secured({ type: 'mutualTLS' }).skipped[0].reason).toMatch(/client certificate/);
  });
});

describe('Swagger 2', () => {
  const swagger = (post, rest = {}) =>
    convert({
      swagger: '2.0',
      host: 'api.example',
      basePath: '/v1',
      schemes: ['http', 'https'],
      paths: { '/a': { post } },
      ...rest,
    });
  const list = (name, collectionFormat, place = 'query') => ({
    name,
    in: place,
    type: 'array',
    items: text,
    collectionFormat,
  });

  test('collection formats become styles', () => {
    const [tool] = swagger({
      parameters: [list('a'), list('b', 'multi'), list('c', 'ssv'), list('d', 'tsv'), list('e', 'pipes')],
    }).tools;
    expect(tool.endpoint_url).toBe('https://api.example/v1/a');
    expect(Object.values(tool.config.parameters).map(({ style, explode }) => [style, explode])).toEqual([
      [undefined, false],
      [undefined, true],
      ['spaceDelimited', false],
      ['tabDelimited', false],
      ['pipeDelimited', false],
    ]);
    expect(swagger({ parameters: [list('a', 'pipes', 'header')] }).skipped[0].reason).toMatch(/style of 'a'/);
  });

  test.each([{ basePath: 'v1' }, { host: 'api.example/' }])('%j keeps the host and the path apart', (server) => {
    expect(swagger({}, server).tools[0].endpoint_url).toBe('https://api.example/v1/a');
  });

  test('a body parameter is the body', () => {
    const definitions = { Thing: object({ note: { ...text, 'x-nullable': true } }, ['note']) };
    const [tool] = swagger(
      { parameters: [{ name: 'thing', in: 'body', required: true, schema: { $ref: '#/definitions/Thing' } }] },
      { definitions },
    ).tools;
    expect(tool.mcp.inputSchema).toMatchObject(object({ note: { type: ['string', 'null'] } }, ['note']));
    expect(tool.config.body).toEqual({ content_type: 'application/json' });
  });

  test('form parameters, shared or not, make a form, and a file makes it multipart', () => {
    const parameters = { size: { name: 'size', in: 'formData', type: 'integer', enum: [1, 2], required: true } };
    const size = { $ref: '#/parameters/size' };
    const [form] = swagger({ parameters: [size] }, { parameters }).tools;
    expect(form.mcp.inputSchema).toMatchObject(object({ size: { type: 'integer', enum: [1, 2] } }, ['size']));
    expect(form.config.body).toEqual({ content_type: 'application/x-www-form-urlencoded' });
    const [upload] = swagger(
      { parameters: [size, { name: 'file', in: 'formData', type: 'file' }] },
      { parameters },
    ).tools;
    expect(upload.config.body).toEqual({ content_type: 'multipart/form-data', files: ['file'] });
  });
});
