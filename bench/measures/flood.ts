/** One caller's slowest calls on a Web Function's process: alone, and beside another who takes all that it can. */
import { setTimeout as delay } from 'node:timers/promises';
import { httpTool } from '../../test/support/site';
import { echoCall, type HttpRequest, post, send } from '../calls';
import { atMost, type Figure, round, timed } from '../figures';
import { bytesOf, startFlooder } from '../flooder';
import { HIGH_LIMIT, type Rig } from '../rig';

const CALLS_A_SECOND = 100;
/** Below a caller's cap. The wait of a call past it is timed too. */
const AT_ONCE = 64;
const ROUNDS = 3;
const RESULT_KIB = [1024, 4096, 16_384];
const OF_EACH_SIZE = 4;
/** So that each result is searched for an echo of the credential. */
const SIGNED_IN = { auth: 'bearer:a-token-for-the-rows-0123456789' };
const PARSED = { config: SIGNED_IN, outputSchema: { type: 'array' } };

export async function measureFlood(rig: Rig, roundSeconds = 6): Promise<Figure[]> {
  const flooder = rig.site.own(await startFlooder());
  const victim = await rig.caller();
  const runaway = { type: 'object', properties: { name: { pattern: '^(a+)+$' } } };
  const tools = [
    ...RESULT_KIB.map((kib) => httpTool(`rows${kib}`, `${flooder.backendUrl}/${kib}`, { config: SIGNED_IN })),
    ...RESULT_KIB.map((kib) => httpTool(`parsed${kib}`, `${flooder.backendUrl}/${kib}`, PARSED)),
    httpTool('runaway', `${flooder.backendUrl}/1`, { inputSchema: runaway }),
  ];
  const { id } = await rig.site.toolkit({ tools }, { allowed_targets: [flooder.backendUrl] });
  const greedy = { toolkit: id, key: (await rig.site.key([id], { rate_limit: HIGH_LIMIT })).api_key };
  const calls = (name: string, args = {}): HttpRequest[] =>
    Array(OF_EACH_SIZE).fill(post(greedy, 'tools/call', { name, arguments: args }));
  const { url } = await rig.web();

  /** On a schedule, so that a stall counts for every call that it delays. */
  async function sample(times: number[]): Promise<void> {
    const startedAt = performance.now();
    const running: Promise<unknown>[] = [];
    for (let n = 0; n < CALLS_A_SECOND * roundSeconds; n++) {
      await delay(Math.max(startedAt + (n * 1000) / CALLS_A_SECOND - performance.now(), 0));
      const call = echoCall(victim);
      const calling = timed(async () => {
        await running[n - AT_ONCE];
        call.check((await send(url, call)).body);
      });
      running.push(calling.then((ms) => times.push(ms)));
    }
    await Promise.all(running);
  }

  const large = { origin: url, requests: RESULT_KIB.flatMap((kib) => calls(`rows${kib}`)) };
  const parsed = { origin: url, requests: RESULT_KIB.flatMap((kib) => calls(`parsed${kib}`)) };
  const slow = { origin: url, requests: calls('runaway', { name: `${'a'.repeat(40)}!` }) };
  // A thread that failed to start would be answered at once, and trouble nobody.
  const { body } = await send(url, slow.requests[0] as HttpRequest);
  if (!body.includes('took too long')) throw new Error(`The pattern did not run away: ${body}`);
  // Code that is loaded once is no part of a flood.
  for (const { requests } of [large, parsed]) {
    const rows = await send(url, requests[0] as HttpRequest);
    if (!rows.body.endsWith('{}]"}]}}')) throw new Error(`The rows did not arrive whole: ${rows.body.slice(-200)}`);
  }
  const [alone, besideLarge, besideSlow]: [number[], number[], number[]] = [[], [], []];
  let [bytes, floodMs] = [0, 0];
  await sample([]);
  for (let round = 0; round < ROUNDS; round++) {
    await sample(alone);
    floodMs += await timed(async () => {
      bytes += bytesOf(await flooder.during(large, () => sample(besideLarge)));
    });
    await flooder.during(slow, () => sample(besideSlow));
  }
  const besideParsed: number[] = [];
  for (let round = 0; round < ROUNDS; round++) bytesOf(await flooder.during(parsed, () => sample(besideParsed)));

  return [
    { name: "A caller's 99th percentile, alone", value: `${round(p99(alone))} ms` },
    atMost('  beside a flood of large results', p99(besideLarge) / p99(alone), 3, '× that'),
    { name: '    which got', value: `${round(bytes / 2 ** 20 / (floodMs / 1000))} MiB a second` },
    { name: '    if they must be parsed', value: `${round(p99(besideParsed) / p99(alone))} × that` },
    atMost('  beside a flood of runaway patterns', p99(besideSlow) / p99(alone), 3, '× that'),
  ];
}

function p99(times: readonly number[]): number {
  return times.toSorted((a, b) => a - b)[Math.ceil(times.length * 0.99) - 1] ?? NaN;
}
