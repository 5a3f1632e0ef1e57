import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { CLIENTS, connectionTo } from '../../cli/snippets';
import { commandFor } from '../support/command';
import { startGateway, type TestGateway } from '../support/gateway';

let gateway: TestGateway;
let cli: ReturnType<typeof commandFor>;

beforeAll(async () => {
  gateway = await startGateway({ requireKeys: true, streamBudget: async () => 0 });
  cli = commandFor(gateway.url);
});
afterAll(() => gateway.close());

describe('connect', () => {
  test('the TypeScript program runs as it is printed', async () => {
    const program = await cli.output('connect weather+translate --client typescript --create-key');
    const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '--eval', program]);
    expect(stdout).toMatch(/weather__weather_query.*translate__text_translate/s);
  });

  const python = process.env.MCPGW_TEST_PYTHON;
  (python ? test : test.skip)('the Python program runs as it is printed', async () => {
    const program = await cli.output('connect weather --client python --create-key');
    const { stdout } = await promisify(execFile)(python, ['-c', program]);
    expect(stdout).toBe("['weather_query', 'weather_forecast']\n");
  });

  test.each(Object.keys(CLIENTS))('%s is given a key only where one is needed', async (client) => {
    const { id } = await gateway.toolkit({}, { public: true });
    const open = await cli.output(`connect ${id} --client ${client}`);
    expect(open).toContain(`${gateway.url}/mcp/${id}`);
    expect(open).not.toMatch(/auth/i);
    expect(await cli.output(`connect weather --client ${client}`)).toContain('Bearer YOUR_API_KEY');
  });

  test('--schemas portable is in the URL, which a shell leaves alone', async () => {
    expect(await cli.output('connect weather --client claude-code --schemas portable')).toContain(
      `'${gateway.url}/mcp/weather?schemas=portable'`,
    );
  });

  test("Claude Code's command keeps its words apart", () => {
    expect(CLIENTS['claude-code'].snippet(connectionTo('https://mcp.example.com/', 'a+b', "it's"))).toBe(
      "claude mcp add --transport http a-b https://mcp.example.com/mcp/a+b --header 'Authorization: Bearer it'\\''s'",
    );
  });

  test('no key is issued for a toolkit that does not exist', async () => {
    expect((await cli.attempt('connect wether --client cursor --create-key')).code).toBe(1);
    expect(await cli.json('key list --toolkit wether')).toEqual([]);
  });
});

describe('doctor', () => {
  async function faults(args: string, env?: NodeJS.ProcessEnv) {
    const { code, stdout } = await cli.attempt(`doctor ${args} --json`, { env });
    expect(code).toBe(1);
    return JSON.parse(stdout).filter(({ status }) => status === 'failed');
  }

  test('finds that no stream is free', async () => {
    expect(await faults('weather')).toMatchObject([
      { check: 'HTTP+SSE', fix: expect.stringContaining('stream budget') },
    ]);
  });

  test('finds a key for another toolkit', async () => {
    const { api_key } = await gateway.key(['translate']);
    const [fault] = await faults('weather', { MCPGW_API_KEY: api_key });
    expect(fault).toMatchObject({
      detail: expect.stringContaining('403'),
      fix: expect.stringContaining("doesn't open weather"),
    });
  });

  test('finds a disabled toolkit', async () => {
    const { id } = await gateway.toolkit();
    await cli.output(`toolkit disable ${id}`);
    expect(await faults(id)).toMatchObject([{ check: 'Toolkit', fix: `mcpgw toolkit enable ${id}` }]);
  });

  test('finds an MCP endpoint that fails behind a working admin API', async () => {
    const broken = await gateway.backend((_, response) => response.writeHead(502).end());
    const other = gateway.own(await startGateway({ mcpUrl: broken.url }));
    expect(await faults(`--url ${other.url}`)).toMatchObject([{ check: 'MCP endpoint', detail: 'HTTP 502' }]);
  });
});
