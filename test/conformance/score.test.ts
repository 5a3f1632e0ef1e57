import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../support/processes';
import { score, scoreAgainst } from './score';

function resultsWith(statuses: Record<string, string[]>) {
  const folder = tempFolder();
  for (const [scenario, list] of Object.entries(statuses)) {
    const path = join(folder.path, `server-${scenario}-2026-01-01T00-00-00-000Z`);
    mkdirSync(path);
    writeFileSync(join(path, 'checks.json'), JSON.stringify(list.map((status) => ({ id: 'check', status }))));
  }
  return folder;
}

test('a scenario passes only if it ran, with no failure, warning or skipped check', () => {
  const folder = resultsWith({
    ping: ['SUCCESS', 'INFO'],
    'tools-list': ['SUCCESS', 'WARNING'],
    'prompts-list': ['SUCCESS', 'SKIPPED'],
    'resources-list': ['FAILURE'],
    'server-initialize': ['INFO'],
  });
  const scenarios = score('2025-11-25', folder.path);
  folder.close();
  expect(scenarios).toHaveLength(30);
  expect(scenarios.filter(({ faults }) => faults.length === 0)).toEqual([{ scenario: 'ping', faults: [] }]);
});

test('against an upstream, what passes directly must run and not fail, and a new warning is shown', () => {
  const direct = resultsWith({ a: ['WARNING'], b: ['SUCCESS'], c: ['SUCCESS'], d: ['SUCCESS'], e: ['FAILURE'] });
  const bridged = resultsWith({ a: ['WARNING'], b: ['WARNING'], c: ['SUCCESS', 'FAILURE'], e: ['FAILURE'] });
  const scenarios = scoreAgainst(direct.path, bridged.path);
  direct.close();
  bridged.close();
  expect(scenarios).toEqual([
    { scenario: 'a', faults: [], warnings: [] },
    { scenario: 'b', faults: [], warnings: ['WARNING check '] },
    { scenario: 'c', faults: ['FAILURE check '], warnings: [] },
    { scenario: 'd', faults: ['No check ran'], warnings: [] },
  ]);
});
