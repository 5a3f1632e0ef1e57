/** A Web Function's memory with all its 128 requests in flight: calls that wait, large results and large arguments. */
import { setTimeout as delay } from 'node:timers/promises';
import { WEB_FUNCTION } from '../../lambda/core/host';
import { httpTool } from '../../test/support/site';
import { type Caller, echoCall, post, send } from '../calls';
import { atMost, type Figure, round } from '../figures';
import { bytesOf, startFlooder } from '../flooder';
import { HIGH_LIMIT, type Rig } from '../rig';

const CALLERS = 10;
/** Each of four callers always has one call in flight for each. */
const RESULT_KIB = [256, 1024, 4096, 16_384];
const HEAVY_CALLERS = 4;
const SAMPLES = 10;

/** What one heavy caller's toolkit does to its large results. */
interface Treatment {
  readonly tool?: object;
  readonly policy?: object;
}

const PARSING: readonly Treatment[] = [
  { tool: { outputSchema: { type: 'array' } } },
  { tool: { config: { select: '[?id]' } } },
  { policy: { mask: ['email'] } },
];

export async function measureWebSoak(rig: Rig, minutes = 10): Promise<Figure[]> {
  const { peaks, counts } = await soak(rig, minutes, []);
  const parsing = await soak(rig, minutes / 5, PARSING);
  const [middle = NaN, end = NaN] = [peaks[SAMPLES / 2 - 1], peaks.at(-1)];
  return [
    atMost(`Web Function's peak, ${WEB_FUNCTION.maxRequests} requests in flight`, end, 512, 'MiB'),
    { name: '  by tenth of the run', value: peaks.map(Math.round).join(' ') },
    atMost('  at the end', end / middle, 1.1, '× that at halfway'),
    { name: '  calls', value: counts },
    { name: '  by tenth of a shorter run that parses results', value: parsing.peaks.map(Math.round).join(' ') },
    { name: '    calls', value: parsing.counts },
  ];
}

async function soak(
  rig: Rig,
  minutes: number,
  treatments: readonly Treatment[],
): Promise<{ peaks: number[]; counts: string }> {
  const flooder = rig.site.own(await startFlooder());
  const callers: Caller[] = [];
  while (callers.length < CALLERS) {
    const { tool, policy } = treatments[callers.length] ?? {};
    const tools = [
      rig.tool('quick', '/slow/50'),
      rig.tool('slow', '/slow/2000'),
      ...RESULT_KIB.map((kib) => httpTool(`rows${kib}`, `${flooder.backendUrl}/${kib}`, tool)),
    ];
    const allowed_targets = [rig.backendUrl, flooder.backendUrl];
    const { id } = await rig.site.toolkit({ tools }, { allowed_targets, ...policy });
    callers.push({ toolkit: id, key: (await rig.site.key([id], { rate_limit: HIGH_LIMIT })).api_key });
  }
  const requests = callers
    .slice(0, HEAVY_CALLERS)
    .flatMap((caller) => [
      ...RESULT_KIB.map((kib) => post(caller, 'tools/call', { name: `rows${kib}` })),
      post(caller, 'tools/call', { name: 'slow', arguments: { n: 1, text: 'x'.repeat(2 ** 20) } }),
    ]);

  const web = await rig.web();
  for (const caller of callers.slice(0, treatments.length)) {
    const { body } = await send(web.url, post(caller, 'tools/call', { name: 'rows1024' }));
    if (body.length < 2 ** 20) throw new Error(`A treated result did not get through: ${body.slice(0, 200)}`);
  }
  const peaks: number[] = [];
  let calls = 0;
  async function keepCalling(_: unknown, place: number): Promise<void> {
    for (let turn = place; peaks.length < SAMPLES; turn++, calls++) {
      const call = echoCall(callers[place % CALLERS] as Caller, turn % 2 ? 'quick' : 'slow');
      call.check((await send(web.url, call)).body);
    }
  }
  async function watch(): Promise<void> {
    while (peaks.length < SAMPLES) {
      await delay((minutes * 60_000) / SAMPLES);
      peaks.push((await web.used()).peakBytes / 2 ** 20);
    }
  }
  const flooded = await flooder.during({ origin: web.url, requests }, async () => {
    await Promise.all([watch(), ...Array.from({ length: WEB_FUNCTION.maxRequests - requests.length }, keepCalling)]);
  });

  web.close();
  const large = `${flooded.answered} of ${round(bytesOf(flooded) / 2 ** 30)} GiB`;
  return { peaks, counts: `${round(calls)} small; ${large}; ${flooded.shed} shed` };
}
