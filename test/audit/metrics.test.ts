import { Metrics } from '../../lambda/audit/metrics';
import { Background } from '../../lambda/core/background';
import { ManualClock } from '../support/clock';
import { captureLog } from '../support/log';

function startProcess(enabled = true) {
  const { log, logs } = captureLog();
  const [clock, background] = [new ManualClock().freeze(1e12), new Background(log)];
  const metrics = new Metrics({ settings: { name: 'main', metrics: enabled }, clock, log, background });
  /** One invocation, `ms` after the last. */
  const invoke = (ms: number, values: object) => {
    clock.advance(ms);
    for (const [name, value] of Object.entries(values)) metrics.add(name, value);
    return background.settle();
  };
  return { invoke, logs, metrics };
}

test("a process writes each call's line before its invocation ends", async () => {
  const { invoke, logs } = startProcess();
  await invoke(0, { Calls: 1, Latency: 42 });
  await invoke(1, { Calls: 1, Latency: 7 });

  const Metrics = [
    { Name: 'Calls', Unit: 'Count' },
    { Name: 'Latency', Unit: 'Milliseconds' },
  ];
  const _aws = {
    Timestamp: 1e12,
    CloudWatchMetrics: [{ Namespace: 'McpGateway', Dimensions: [['Gateway']], Metrics }],
  };
  expect(logs).toMatchObject([{ _aws, Gateway: 'main', Calls: 1, Latency: 42 }, { Latency: 7 }]);
});

test('a busy process holds nothing when an invocation ends, so retiring it loses nothing', async () => {
  const { invoke, logs } = startProcess();
  for (let call = 1; call <= 200; call++) {
    await invoke(5, { Calls: 1, Latency: 50 });
    expect(logs.reduce((sum, line) => sum + line.Calls, 0)).toBe(call);
  }
  expect(JSON.stringify(logs).length / 200).toBeLessThan(300);
});

test('calls that end together share lines of at most 100 samples', async () => {
  const { invoke, logs, metrics } = startProcess();
  for (let call = 0; call < 250; call++) metrics.add('Latency', 50);
  await invoke(0, {});
  expect(logs.map((line) => line.Latency.length)).toEqual([100, 100, 50]);
});

test('switched off, nothing is written', async () => {
  const { invoke, logs } = startProcess(false);
  await invoke(0, { Calls: 1, Faults: 1 });
  expect(logs).toEqual([]);
});
