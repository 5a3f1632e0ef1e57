/** `npm run conformance`: the official suite against a local gateway, whose toolkit is imported from the fixture. */
import '../support/offline';
import { execFileSync, fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { api } from '../../lambda/admin-client/client';
import { type DevProcess, startDev, tempFolder } from '../support/processes';
import { SUITE, score } from './score';

const REVISIONS = ['2025-11-25', '2026-07-28'];
const TOOLKIT = 'conformance';

/** The suite needs Node 22 or later; the gateway runs on whichever Node runs this. */
function suiteNode() {
  if (Number.parseInt(process.versions.node, 10) >= 22) return process.execPath;
  const stdio = ['ignore', 'pipe', 'inherit'] as const;
  return join(execFileSync(join(__dirname, '../../.ci/tool'), ['node24'], { stdio, encoding: 'utf8' }).trim(), 'node');
}

async function startFixture(gateway: DevProcess) {
  await gateway.admin.post('/api/toolkits', { id: TOOLKIT, name: 'Conformance' });
  // The suite sends no credentials, and more requests than an anonymous caller is allowed by default.
  await gateway.admin.put(api`/policies/${TOOLKIT}`, { public: true, anonymous_rate_limit: 10_000 });
  const fixture = fork(join(__dirname, 'fixture.ts'), [gateway.url, TOOLKIT], { execArgv: ['--import', 'tsx'] });
  gateway.own({ close: () => fixture.kill() });
  await new Promise((resolve, reject) => {
    fixture.once('message', resolve).once('exit', () => reject(new Error('The fixture could not import itself')));
  });
}

async function main() {
  const node = suiteNode();
  const folder = tempFolder();
  const gateway = await startDev(['--data', join(folder.path, 'data')]);
  const summary: string[] = [];
  try {
    await startFixture(gateway);
    for (const revision of REVISIONS) {
      const results = join(folder.path, revision);
      mkdirSync(results);
      const args = ['server', '--url', `${gateway.url}/mcp/${TOOLKIT}`, '--requirements', revision, '-o', results];
      const stdout = process.argv.includes('--verbose') ? 'inherit' : 'ignore';
      await once(
        spawn(node, [join(SUITE, 'dist/index.js'), ...args], { stdio: ['ignore', stdout, 'inherit'] }),
        'exit',
      );

      const scenarios = score(revision, results);
      for (const { scenario, faults } of scenarios) {
        console.log([`${faults.length === 0 ? 'pass' : 'FAIL'} ${revision} ${scenario}`, ...faults].join('\n     '));
      }
      const passed = scenarios.filter(({ faults }) => faults.length === 0).length;
      if (passed < scenarios.length) process.exitCode = 1;
      summary.push(`${revision}: ${passed}/${scenarios.length}`);
    }
  } finally {
    await gateway.close();
    folder.close();
  }
  console.log(summary.join('\n'));
}

void main();
