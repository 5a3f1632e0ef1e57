import { setTimeout as delay } from 'node:timers/promises';
import { internal } from '../../lambda/backends/internal';
import { startHarness } from './harness';

test("loading a backend's code doesn't count against timeout_ms", async () => {
  const { load } = internal;
  const slowed = jest.spyOn(internal, 'load').mockImplementation((platform) => delay(100).then(() => load(platform)));
  const harness = await startHarness();
  try {
    const tool = { name: 'weather_query', endpoint_type: 'internal', config: { timeout_ms: 50 } };
    const policy = { allowed_targets: ['internal:weather_query'] };
    expect(await harness.text(tool, { city: 'Beijing' }, { policy })).toContain('Beijing');
    expect(slowed).toHaveBeenCalledTimes(1);
  } finally {
    await harness.close();
  }
});
