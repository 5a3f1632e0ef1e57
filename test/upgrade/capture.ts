/**
 * `npx tsx test/upgrade/capture.ts CHECKOUT` adds a folder to releases/, written by the code in CHECKOUT: a released
 * commit that has had `npm ci`.
 */
import '../support/offline';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { AdminClient } from '../../lambda/admin-client/client';
import { createLog } from '../../lambda/core/log';
import type { LocalGateway } from '../../local/server';
import { tempFolder } from '../support/processes';
import { startBackends } from './backends';
import { ask, type Exchange } from './exchanges';
import { populate } from './populate';
import { type Published, sendEvent } from './publish';
import { adminQuestions, callerQuestions, rpc } from './questions';
import { type Facts, Release, SETTINGS } from './release';
import { synthesizeAll, type Templates } from './templates';

if (!process.argv[2]) throw new Error('Name the checkout of a released commit');
const checkout = resolve(process.argv[2]);
const released = (path: string) => require(join(checkout, path));
const run = (program: string, ...args: string[]) => execFileSync(program, args, { cwd: checkout }).toString().trim();

async function main() {
  const release = new Release(run('git', 'rev-parse', '--short=7', 'HEAD'));
  mkdirSync(release.folder);
  mkdirSync(release.data);
  run(process.execPath, '--import', 'tsx', 'scripts/build.ts', 'bundles');
  const templates = await synthesizeAll(checkout);
  release.write('templates', Object.entries(templates));

  const backends = await startBackends();
  const start = (data: string): Promise<LocalGateway> =>
    released('local/server').startLocal({
      data,
      settings: SETTINGS,
      functions: backends.functions,
      log: createLog('error'),
    });

  const writer = await start(release.data);
  const admin = new AdminClient({ url: writer.url });
  const published = await createResources(admin, templates);
  const keys = await populate(admin);
  for (const question of callerQuestions(keys)) await ask(writer.url, backends, question);
  await admin.delete('/api/toolkits/deleted');
  const inSession = await sessionQuestion(writer.url, keys);
  await writer.close();
  // LevelDB compresses what it holds when it is opened, and makes its own log and lock again.
  await (await start(release.data)).close();
  for (const name of ['LOG', 'LOG.old', 'LOCK']) rmSync(join(release.data, 'tables', name));
  release.write('facts', [{ writtenAt: Date.now(), keys, published }]);

  // Asking leaves records, so the answers come from a copy.
  const copy = tempFolder();
  cpSync(release.data, copy.path, { recursive: true });
  const reader = await start(copy.path);
  const exchanges: Exchange[] = [];
  const questions = [
    ...(await adminQuestions(new AdminClient({ url: reader.url }))),
    ...callerQuestions(keys),
    inSession,
  ];
  for (const question of questions) exchanges.push({ question, answer: await ask(reader.url, backends, question) });
  release.write('exchanges', exchanges);
  await reader.close();
  await backends.close();
  copy.close();
  console.log(`Wrote ${release.folder}`);
}

/** Has the release's publisher create each toolkit resource that needs no other resource's attributes. */
async function createResources(admin: AdminClient, templates: Templates) {
  const code = { ...released('lambda/handlers/publisher/resource'), ...released('lambda/admin/client') };
  // The default stack declares the samples that a new data folder starts with.
  for (const id of await admin.get<string[]>('/api/toolkits')) await admin.delete(`/api/toolkits/${id}`);
  const published: Published[] = [];
  for (const stack of ['McpGateway', 'Two']) {
    for (const [logicalId, { Type, Properties }] of Object.entries(templates[stack].Resources)) {
      if (Type !== 'Custom::McpToolkit') continue;
      const properties = { Declaration: Properties.Declaration };
      published.push(await sendEvent(code, admin.url, 'Create', { stack, logicalId, properties }));
    }
  }
  return published;
}

/** A request in a session that began before the upgrade. */
async function sessionQuestion(origin: string, keys: Facts['keys']) {
  const question = rpc('shop', keys.active.api_key, 'tools/list');
  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'editor', version: '1' } };
  const { headers } = await fetch(origin + question.path, {
    method: 'POST',
    headers: { ...question.headers, 'content-type': 'application/json' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params }),
  });
  return { ...question, headers: { ...question.headers, 'mcp-session-id': headers.get('mcp-session-id') } };
}

void main().then(() => process.exit());
