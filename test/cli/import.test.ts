import { summariseNotes } from '../../cli/releases/summary';
import { shopDescriptor, startShop } from '../fixtures/grpc-shop';
import { commandFor } from '../support/command';
import { startGateway, type TestGateway } from '../support/gateway';

let gateway: TestGateway;
let cli: ReturnType<typeof commandFor>;
beforeAll(async () => {
  gateway = await startGateway();
  cli = commandFor(gateway.adminUrl);
});
afterAll(() => gateway.close());

test('a plan of hundreds of tools fits a screen and names every host, and --full shows it all', async () => {
  const [main, other] = ['http://127.0.0.1:1', 'http://127.0.0.1:2'];
  const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, at) => entry(at)));
  const paths = {
    ...many(300, (at) => [`/p${at}`, { get: {} }]),
    '/odd': { get: { servers: [{ url: other }] } },
    ...many(40, (at) => [`/t${at}`, { trace: {} }]),
    ...many(40, (at) => [`/r${at}`, { get: { parameters: [{ $ref: `#/p${at}` }] } }]),
  };
  const stdin = JSON.stringify({ openapi: '3.0.3', servers: [{ url: main }], paths });
  const { id } = await gateway.toolkit({}, { allowed_targets: [main, other] });

  const brief = await cli.output(`import ${id} - --dry-run`, { stdin });
  expect(brief.split('\n').length).toBeLessThan(24);
  expect(brief).toContain(`+ 300 tools  http ${main}  get_p0, get_p1, `);
  expect(brief).toContain(`+ tool get_odd  http ${other}/odd`);
  expect(brief).toMatch(/trace_t0, trace_t1, trace_t2 and 37 more: TRACE/);
  expect(brief).toContain("get_r0: The $ref '#/p0' points to nothing (and 39 more like it)");
  expect(brief).toContain('Add --full');

  const full = await cli.output(`import ${id} - --dry-run --full`, { stdin });
  expect([full.match(/\+ tool /g).length, full.match(/ ! (trace_t|get_r)/g).length]).toEqual([301, 80]);
});

test('a summary leaves out no kind of warning', () => {
  const notes = [...'aabbccddeeffg'].map((kind, at) => ({ name: `tool${at}`, reason: `kind ${kind}` }));
  expect(summariseNotes(notes)).toHaveLength(7);
});

test('--descriptor imports a gRPC server that has no reflection', async () => {
  const shop = gateway.own(await startShop({ reflection: [] }));
  const { id } = await gateway.toolkit({}, { allowed_targets: [shop.url] });
  expect((await cli.attempt(`import ${id} ${shop.url} --type grpc --yes`)).code).toBe(1);
  const stdin = Buffer.from(shopDescriptor(), 'base64');
  const { added } = await cli.json(`import ${id} ${shop.url} --descriptor - --yes`, { stdin });
  expect(added).toContainEqual(expect.stringMatching(/_Wrap$/));

  const { stderr } = await cli.attempt(`import ${id} ${shop.url} --type mcp --descriptor -`, { stdin });
  expect(stderr).toContain('--descriptor is only for a gRPC server');
});
