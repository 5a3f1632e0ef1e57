/**
 * `npm run conformance`: the official suite against a local gateway, whose toolkit is imported from the fixture.
 * With `--upstream URL` it is imported from that server, and must pass whatever the server passes directly.
 */
import '../support/offline';
import { execFileSync, fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { api } from '../../lambda/admin-client/client';
import { type DevProcess, startDev, tempFolder } from '../support/processes';
import { SUITE, score, scoreAgainst } from './score';

const REVISIONS = ['2025-11-25', '2026-07-28'];
const TOOLKIT = 'conformance';

const { upstream, verbose } = parseArgs({
  options: { upstream: { type: 'string' }, verbose: { type: 'boolean' } },
}).values;

/** The suite needs Node 22 or later; the gateway runs on whichever Node runs this. */
function suiteNode() {
  if (Number.parseInt(process.versions.node, 10) >= 22) return process.execPath;
  const stdio = ['ignore', 'pipe', 'inherit'] as const;
  return join(execFileSync(join(__dirname, '../../.ci/tool'), ['node24'], { stdio, encoding: 'utf8' }).trim(), 'node');
}

async function createToolkit(gateway: DevProcess) {
  await gateway.admin.post('/api/toolkits', { id: TOOLKIT, name: 'Conformance' });
  // The suite sends no credentials, and more requests than an anonymous caller is allowed by default.
  await gateway.admin.put(api`/policies/${TOOLKIT}`, { public: true, anonymous_rate_limit: 10_000 });
}

async function startFixture(gateway: DevProcess) {
  const fixture = fork(join(__dirname, 'fixture.ts'), [gateway.url, TOOLKIT], { execArgv: ['--import', 'tsx'] });
  gateway.own({ close: () => fixture.kill() });
  await new Promise((resolve, reject) => {
    fixture.once('message', resolve).once('exit', () => reject(new Error('The fixture could not import itself')));
  });
}

/** Resolves to `results`, a new folder that holds them. */
async function runSuite(url: string, revision: string, results: string) {
  mkdirSync(results);
  const args = [join(SUITE, 'dist/index.js'), 'server', '--url', url, '--requirements', revision, '-o', results];
  await once(spawn(suiteNode(), args, { stdio: ['ignore', verbose ? 'inherit' : 'ignore', 'inherit'] }), 'exit');
  return results;
}

async function main() {
  const folder = tempFolder();
  const gateway = await startDev(['--data', join(folder.path, 'data')]);
  const summary: string[] = [];
  try {
    await createToolkit(gateway);
    if (upstream) await gateway.admin.post(api`/toolkits/${TOOLKIT}/import`, { type: 'mcp', url: upstream });
    else await startFixture(gateway);
    for (const revision of REVISIONS) {
      const results = await runSuite(`${gateway.url}/mcp/${TOOLKIT}`, revision, join(folder.path, revision));
      const scenarios = upstream
        ? scoreAgainst(await runSuite(upstream, revision, `${results}-direct`), results)
        : score(revision, results);
      for (const { scenario, faults, warnings = [] } of scenarios) {
        console.log(
          [`${faults.length === 0 ? 'pass' : 'FAIL'} ${revision} ${scenario}`, ...faults, ...warnings].join('\n     '),
        );
      }
      const passed = scenarios.filter(({ faults }) => faults.length === 0).length;
      if (passed === 0 || passed < scenarios.length) process.exitCode = 1;
      summary.push(`${revision}: ${passed}/${scenarios.length}`);
    }
  } finally {
    process.stderr.write(gateway.output.stderr);
    await gateway.close();
    folder.close();
  }
  console.log(summary.join('\n'));
}

void main();
