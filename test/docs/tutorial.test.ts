import { execFile, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { listen, stop } from '../../local/loopback';
import { startDev, tempFolder } from '../support/processes';

const ROOT = join(__dirname, '../..');
const HAS_SHELL = spawnSync('bash', ['-c', 'command -v curl']).status === 0;
const TOKEN = 'github_pat_11TUTORIAL0123456789';

const ANSWERS = {
  '/repos/nodejs/node': { full_name: 'nodejs/node' },
  '/repos/nodejs/node/issues?per_page=3': [3, 2, 1].map((number) => ({ number, title: `Issue ${number}` })),
};

/** Stands in for GitHub, which also refuses a request with no User-Agent. */
const github = createServer(({ url, method, headers }, response) => {
  const admitted = method === 'GET' && headers.authorization === `Bearer ${TOKEN}` && headers['user-agent'];
  response.writeHead(admitted && ANSWERS[url] ? 200 : 403, { 'content-type': 'application/json' });
  response.end(JSON.stringify(admitted ? ANSWERS[url] : {}));
});

(HAS_SHELL ? test : test.skip)(
  'the tutorial’s commands put an API behind a key, and the official client calls it',
  async () => {
    const page = readFileSync(join(ROOT, 'docs/tutorial.md'), 'utf8');
    const [start, ...steps] = Array.from(page.matchAll(/^```sh\n(.*?)\n```/gms), ([, block]) => block);
    const [install, flags] = start.split(' -- ');
    expect(install).toBe('npm ci && npm start');

    const data = tempFolder();
    const gateway = await startDev(['--data', data.path, ...flags.split(' ')]);
    try {
      const script = ['shopt -s expand_aliases', 'set -eo pipefail', ...steps]
        .join('\n')
        .replaceAll('https://api.github.com', await listen(github))
        .replaceAll('localhost:8080', new URL(gateway.url).host);
      const env = { ...process.env, MCPGW_URL: gateway.url, GITHUB_TOKEN: TOKEN };
      const { stdout, stderr } = await promisify(execFile)('bash', ['-c', script], { cwd: ROOT, env });

      expect(stdout).toMatch(/"full_name": ?"nodejs\/node"/);
      expect(stdout).toMatch(/tools\/call.*get_repository/);
      expect(stdout).toMatch(/^401\nclaude mcp add --transport http github \S+\/mcp\/github .*Bearer sk-/m);
      expect(stdout).toMatch(/\nget_repository, list_issues\n#3 Issue 3\n#2 Issue 2\n#1 Issue 1\n$/);
      expect(stdout + stderr).not.toContain(TOKEN);
    } finally {
      await Promise.all([gateway.close(), stop(github)]);
      await data.close();
    }
  },
  180_000,
);
