/** The deployed bundle's memory over ten minutes of calls, lists, searches, new sessions and edits, across many toolkits. */
import { api } from '../../lambda/admin-client/client';
import { type Caller, echoCall, initialize, post } from '../calls';
import { atMost, type Figure, round } from '../figures';
import type { Rig } from '../rig';

const TOOLKITS = 1_000;
const TOOLS = 20;
const MINUTES = 10;

const isSearched = (kit: number): boolean => kit % 5 === 0;

export async function measureSoak(rig: Rig): Promise<Figure[]> {
  // About 20 MB of definitions in all, which is several times what the caches hold.
  const tool = (kit: number, n: number): object => ({
    ...rig.tool(`kit${kit}_tool${n}`),
    title: `Tool ${n} of ${kit}. `.repeat(30),
  });
  const callers: Caller[] = [];
  while (callers.length < TOOLKITS) {
    const caller = await rig.caller(Array.from({ length: TOOLS }, (_, n) => tool(callers.length, n)));
    if (isSearched(callers.length))
      await rig.site.admin.patch(api`/toolkits/${caller.toolkit}`, { discovery: 'search' });
    callers.push(caller);
  }

  const host = rig.host();
  const peaks: number[] = [];
  const startedAt = performance.now();
  let turn = 0;
  for (let minute = 0; minute < MINUTES; minute = Math.floor((performance.now() - startedAt) / 60_000), turn++) {
    // A prime stride reaches every toolkit, and each lap calls another of its tools.
    const [kit, lap] = [(turn * 7) % TOOLKITS, Math.floor(turn / TOOLKITS)];
    let caller = callers[kit] as Caller;
    if ((turn + lap) % 10 === 0) {
      const fresh = { ...caller, session: undefined };
      caller = callers[kit] = { ...caller, session: (await host.invoke(initialize(fresh))).headers['mcp-session-id'] };
      const search = { name: 'search_tools', arguments: { query: 'echo', limit: TOOLS } };
      const request = isSearched(kit) ? post(caller, 'tools/call', search) : post(caller, 'tools/list');
      const { result } = JSON.parse((await host.invoke(request)).body);
      if ((result.structuredContent ?? result).tools.length !== TOOLS) throw new Error('A wrong list');
    }
    if (turn % 101 === 0) {
      await rig.site.admin.patch(api`/toolkits/${caller.toolkit}/tools/${`kit${kit}_tool0`}`, {
        title: `Edit ${turn}`,
      });
    }
    const call = echoCall(caller, `kit${kit}_tool${lap % TOOLS}`);
    const { body, peakBytes } = await host.invoke(call);
    call.check(body);
    peaks[minute] = peakBytes / 2 ** 20;
  }
  const [middle = NaN, end = NaN] = [peaks[MINUTES / 2 - 1], peaks.at(-1)];
  return [
    atMost(`Peak memory, ${round(turn)} calls to ${TOOLKITS} toolkits`, end, 200, 'MiB'),
    { name: '  by minute', value: peaks.map(Math.round).join(' ') },
    atMost('  at the end', end / middle, 1.05, '× that at halfway'),
  ];
}
