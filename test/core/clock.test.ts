import { getEventListeners } from 'node:events';
import { systemClock } from '../../lambda/core/clock';

const HOUR_MS = 3_600_000;

test('a sleep ends when its signal aborts, or at once if it has', async () => {
  const controller = new AbortController();
  const sleeping = systemClock.sleep(HOUR_MS, controller.signal);
  controller.abort();
  await expect(sleeping).resolves.toBeUndefined();
  await expect(systemClock.sleep(HOUR_MS, controller.signal)).resolves.toBeUndefined();
});

test('a sleep that runs out leaves no listener on its signal', async () => {
  const { signal } = new AbortController();
  await systemClock.sleep(1, signal);
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});
