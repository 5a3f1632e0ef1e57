/** What small jobs on large data ask of DynamoDB. Each runs in a process that has nothing cached. */
import { AdminClient, api } from '../../lambda/admin-client/client';
import { createLog } from '../../lambda/core/log';
import { startLocal } from '../../local/server';
import { eventually } from '../../test/support/eventually';
import { type Caller, echoCall, post, send } from '../calls';
import { atMost, type Figure, round } from '../figures';
import { type Metered, startMeter } from '../meter';
import type { Rig } from '../rig';

const TOOLS = 1_000;
const TOOLKITS = 60;

interface Work {
  readonly requests: number;
  readonly read: { readonly items: number; readonly kib: number };
  readonly written: { readonly items: number; readonly kib: number };
}

export async function measureGrowth(rig: Rig): Promise<Figure[]> {
  const figures: Figure[] = [];
  // The newest call is looked for first, while those toolkits are the only ones with records.
  for (const measure of [newestCall, shortenedNames, insertion, inlineSource]) figures.push(...(await measure(rig)));
  return figures;
}

async function newestCall(rig: Rig): Promise<Figure[]> {
  const callers: Caller[] = [];
  while (callers.length < TOOLKITS) callers.push(await rig.caller());
  for (let turn = 0; turn < 32; turn++) await Promise.all(callers.map((each) => call(rig.site.mcpUrl, each, 'echo')));
  const last = callers[0] as Caller;
  await call(rig.site.mcpUrl, last, 'echo');
  const findsLast = async (admin: AdminClient): Promise<boolean> => {
    const { items } = await admin.get<{ items: { toolkit_id: string }[] }>('/api/calls?limit=1');
    return items[0]?.toolkit_id === last.toolkit;
  };
  await eventually(() => findsLast(rig.site.admin));

  const work = await count(rig, async (admin) => check(await findsLast(admin), 'the newest call'));
  return [
    describe(`The newest call of ${TOOLKITS} toolkits`, work),
    atMost('  in all', work.requests, 100, 'requests'),
  ];
}

async function shortenedNames(rig: Rig): Promise<Figure[]> {
  const tools = manyTools(rig, 'long_'.repeat(12));
  const ids = [(await rig.caller(tools)).toolkit, (await rig.caller(tools)).toolkit];
  const caller = { toolkit: ids.join('+'), key: (await rig.site.key(ids)).api_key };
  const names: string[] = [];
  for (let cursor: string | undefined; names.length === 0 || cursor; ) {
    const { result } = JSON.parse((await send(rig.site.mcpUrl, post(caller, 'tools/list', { cursor }))).body);
    names.push(...result.tools.map(({ name }: { name: string }) => name));
    cursor = result.nextCursor;
  }

  const work = await count(rig, async ({ url }) => {
    for (let turn = 0; turn < 6; turn++) await call(url, caller, names[(turn % 2) * TOOLS + turn] as string);
  });
  return [describe('Six calls by shortened names, on a+b', work), atMost('  read', work.read.kib, 100, 'KiB')];
}

async function insertion(rig: Rig): Promise<Figure[]> {
  const tools = manyTools(rig, 'tool');
  const { toolkit: id } = await rig.caller(tools);
  const inserted = await count(rig, async (admin) => {
    const manifest = { id, name: id, tools: [rig.tool('first'), ...tools] };
    const { added } = await admin.put<{ added: string[] }>(api`/toolkits/${id}/manifest`, manifest);
    check(added.join() === 'first', 'the insertion');
  });
  const rollBack = (field: 'added' | 'removed'): Promise<Work> =>
    count(rig, async (admin) => {
      const plan = await admin.post<Record<typeof field, string[]>>(api`/toolkits/${id}/rollback`);
      check(plan[field].join() === 'first', 'the rollback');
    });
  const jobs = {
    [`One tool put ahead of ${round(TOOLS)} in a manifest`]: inserted,
    'A rollback that takes it out': await rollBack('removed'),
    'A rollback that puts it back': await rollBack('added'),
  };
  return Object.entries(jobs).flatMap(([name, work]) => [
    describe(name, work),
    atMost('  written', work.written.items, 15, 'items'),
  ]);
}

async function inlineSource(rig: Rig): Promise<Figure[]> {
  const document = JSON.stringify({
    openapi: '3.0.3',
    info: { title: 'Echo', version: '1', description: 'It echoes. '.repeat(100_000) },
    servers: [{ url: rig.backendUrl }],
    paths: { '/': { post: { operationId: 'post', responses: { 200: { description: 'The echo' } } } } },
  });
  const { toolkit: id } = await rig.caller();
  const source = { type: 'openapi', document };
  await rig.site.admin.post(api`/toolkits/${id}/import`, source);
  const work = await count(rig, async (admin) => {
    const overridden = { ...source, overrides: { post: { description: 'Echoes' } } };
    const { changed } = await admin.post<{ changed: string[] }>(api`/toolkits/${id}/import`, overridden);
    check(changed.join() === 'post', 'the override');
  });
  return [describe('An override for a 1 MiB inline source', work), atMost('  written', work.written.kib, 20, 'KiB')];
}

/** Of about 5 KB each, so that they are more than a process keeps in memory. */
function manyTools(rig: Rig, prefix: string): object[] {
  return Array.from({ length: TOOLS }, (_, n) => ({
    ...rig.tool(prefix + n),
    description: 'It echoes its arguments. '.repeat(200),
  }));
}

async function call(origin: string, caller: Caller, name: string): Promise<void> {
  const request = echoCall(caller, name);
  request.check((await send(origin, request)).body);
}

function check(isRight: boolean, what: string): void {
  if (!isRight) throw new Error(`A wrong answer for ${what}`);
}

async function count(rig: Rig, job: (admin: AdminClient) => Promise<void>): Promise<Work> {
  const meter = rig.site.own(await startMeter(rig.dynamoUrl));
  const gateway = await startLocal({ dynamoEndpoint: meter.url, log: createLog('error') });
  meter.metered.length = 0;
  await job(new AdminClient({ url: gateway.url })).finally(gateway.close);
  const total = (requests: Metered[]): Work['read'] => ({
    items: requests.reduce((sum, { items }) => sum + items, 0),
    kib: requests.reduce((sum, { bytes }) => sum + bytes, 0) / 1024,
  });
  return {
    requests: meter.metered.length,
    read: total(meter.metered.filter(({ writeUnits }) => writeUnits === 0)),
    written: total(meter.metered.filter(({ writeUnits }) => writeUnits > 0)),
  };
}

function describe(name: string, { requests, read, written }: Work): Figure {
  const amount = ({ items, kib }: Work['read']): string => `${round(items)} items of ${round(kib)} KiB`;
  return { name, value: `${round(requests)} requests: ${amount(read)} read, ${amount(written)} written` };
}
