/** Runs the requests of one POST in turn, so that a small batch can't ask for more than fits in memory. */
import { LARGEST_RESULTS_AT_ONCE } from '../core/memory';

/** Any call may bring the largest result, and by the time that is known the call has run: so each has room for one. */
const AT_ONCE = Math.min(LARGEST_RESULTS_AT_ONCE, 4);

export async function inTurn<T>(items: readonly T[], run: (item: T) => Promise<void>): Promise<void> {
  const waiting = items.values();
  const worker = async (): Promise<void> => {
    for (const item of waiting) await run(item);
  };
  await Promise.all(items.slice(0, AT_ONCE).map(worker));
}
