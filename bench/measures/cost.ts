/** What the deployed bundle asks of AWS for a call, by how long its backend takes, and what that would cost. */
import { setTimeout as delay } from 'node:timers/promises';
import { DEFAULT_RATE_LIMIT } from '../../lambda/access/limits/rate-limiter';
import { eventually } from '../../test/support/eventually';
import { type Call, type Caller, echoCall, initialize, post } from '../calls';
import { atMost, type Figure, round } from '../figures';
import { type Hosted, type Invoked, MEMORY_MB } from '../hosted';
import { type Metered, startMeter, waitsIn } from '../meter';
import { HIGH_LIMIT, type Rig } from '../rig';

/** Dollars a million, in us-east-1. */
const PRICE = { invocation: 0.2, gbSecond: 13.3334, readUnit: 0.125, writeUnit: 0.625, logByte: 0.5e6 / 2 ** 30 };
const DOLLARS_PER_MS = (PRICE.gbSecond * (MEMORY_MB / 1024)) / 1000;
/** Bedrock AgentCore Gateway's price for a million calls, however long they take. */
const AGENTCORE_DOLLARS = 5;
const QUICK_MS = 50;
const SLOW_MS = [400, 1_000, 2_000];
/** What CloudWatch Logs adds to each line. */
const LOG_LINE_BYTES = 26;

interface Use {
  readonly dollars: number;
  readonly detail: string;
  readonly calls: { readonly waits: number; readonly requests: number }[];
}

export async function measureCost(rig: Rig): Promise<Figure[]> {
  // Six seconds apart, nothing is cached: the dearest case.
  const defaultKey = (backendMs: number): Promise<Use> => streamable(rig, backendMs, DEFAULT_RATE_LIMIT, 10, 6_000);
  const busyKey = (backendMs: number): Promise<Use> => streamable(rig, backendMs, HIGH_LIMIT, 15_000 / backendMs, 0);
  const [sparse, busy, sse] = [await defaultKey(QUICK_MS), await busyKey(QUICK_MS), await sseUse(rig)];
  // These do little but wait, so they can share the machine.
  const [slowSparse, slowBusy] = [await Promise.all(SLOW_MS.map(defaultKey)), await Promise.all(SLOW_MS.map(busyKey))];

  const most = (field: 'waits' | 'requests'): number => Math.max(...sparse.calls.map((call) => call[field]));
  return [
    atMost('DynamoDB waits before the reply', most('waits'), 1, 'at worst'),
    atMost('DynamoDB requests a call', most('requests'), 3, 'at worst'),
    atMost(`A million of ${QUICK_MS} ms, default key (modelled)`, sparse.dollars, 2.5, 'dollars'),
    { name: '  each', value: sparse.detail },
    ...slower(slowSparse),
    { name: `A million of ${QUICK_MS} ms, busy key (modelled)`, value: `${round(busy.dollars)} dollars` },
    { name: '  each', value: busy.detail },
    ...slower(slowBusy),
    {
      name: 'A million over SSE, one a second (modelled)',
      value: `${round(sse.dollars)} dollars, and the held Lambda`,
    },
    { name: '  each', value: sse.detail },
  ];
}

/** A row for each of `SLOW_MS`, and the backend time that costs as much as AgentCore, worked out from the nearest. */
function slower(uses: readonly Use[]): Figure[] {
  const gapOf = ({ dollars }: Use): number => Math.abs(AGENTCORE_DOLLARS - dollars);
  const nearest = uses.reduce((best, each) => (gapOf(each) < gapOf(best) ? each : best));
  const evenMs = (SLOW_MS[uses.indexOf(nearest)] as number) + (AGENTCORE_DOLLARS - nearest.dollars) / DOLLARS_PER_MS;
  return [
    ...uses.map(({ dollars, detail }, at) => ({
      name: `  with a backend of ${round(SLOW_MS[at] as number)} ms`,
      value: `${dollars.toFixed(2)} dollars: ${detail}`,
    })),
    { name: `  dearer than AgentCore's ${AGENTCORE_DOLLARS} dollars past`, value: `${round(evenMs)} ms` },
  ];
}

async function streamable(rig: Rig, backendMs: number, rateLimit: number, count: number, gapMs: number): Promise<Use> {
  const meter = rig.site.own(await startMeter(rig.dynamoUrl));
  const runner = rig.host({ AWS_ENDPOINT_URL: meter.url });
  const keyed = await rig.caller([rig.tool('echo', `/slow/${backendMs}`)], rateLimit);
  const caller = { ...keyed, session: (await runner.invoke(initialize(keyed))).headers['mcp-session-id'] };
  return use(runner, meter.metered, Math.ceil(count), gapMs, () => checked(runner, echoCall(caller)));
}

async function sseUse(rig: Rig): Promise<Use> {
  const meter = rig.site.own(await startMeter(rig.dynamoUrl));
  const [holder, runner] = [rig.host({ AWS_ENDPOINT_URL: meter.url }), rig.host({ AWS_ENDPOINT_URL: meter.url })];
  const caller = await rig.caller([rig.tool('echo', `/slow/${QUICK_MS}`)], DEFAULT_RATE_LIMIT);
  return use(runner, meter.metered, 20, 1_000, await overSse(holder, runner, caller)).finally(() => holder.close());
}

async function checked(runner: Hosted, call: Call): Promise<Invoked> {
  const invoked = await runner.invoke(call);
  call.check(invoked.body);
  return invoked;
}

async function overSse(holder: Hosted, runner: Hosted, caller: Caller): Promise<() => Promise<Invoked>> {
  const data: string[] = [];
  const open = { ...post(caller, ''), method: 'GET', path: `/sse?id=${caller.toolkit}`, body: undefined };
  void holder.invoke(open, (chunk) =>
    data.push(...[...chunk.matchAll(/^data: (.*)$/gm)].map(([, text]) => text as string)),
  );
  const next = async (): Promise<string> => (await eventually(() => data.shift() ?? false)) as string;
  const path = await next();
  return async () => {
    const call = echoCall(caller);
    const invoked = await runner.invoke({ ...call, path });
    call.check(await next());
    return invoked;
  };
}

async function use(
  runner: Hosted,
  metered: Metered[],
  count: number,
  gapMs: number,
  call: () => Promise<Invoked>,
): Promise<Use> {
  for (let warmUp = 0; warmUp < 20; warmUp++) await call();
  await delay(gapMs);
  metered.length = runner.logBytes = runner.logLines = 0;
  const calls: Use['calls'] = [];
  let billedMs = 0;
  while (calls.length < count) {
    const from = metered.length;
    const { answeredAt, durationMs } = await call();
    const requests = metered.slice(from);
    calls.push({ requests: requests.length, waits: waitsIn(requests.filter(({ endedAt }) => endedAt < answeredAt)) });
    billedMs += Math.ceil(durationMs);
    await delay(gapMs);
  }
  const mean = (field: 'readUnits' | 'writeUnits'): number =>
    metered.reduce((sum, each) => sum + each[field], 0) / count;
  const [ms, reads, writes] = [billedMs / count, mean('readUnits'), mean('writeUnits')];
  const logBytes = (runner.logBytes + runner.logLines * LOG_LINE_BYTES) / count;
  const compute = PRICE.invocation + ms * DOLLARS_PER_MS;
  return {
    dollars: compute + reads * PRICE.readUnit + writes * PRICE.writeUnit + logBytes * PRICE.logByte,
    detail: `${round(ms)} ms, ${round(reads)} read and ${round(writes)} write units, ${round(logBytes)} log bytes`,
    calls,
  };
}
