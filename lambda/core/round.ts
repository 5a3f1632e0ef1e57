import { setImmediate as nextTurn } from 'node:timers/promises';

/** A wait for the end of the event loop's present round. All who ask in one round share it, and go on side by side. */
export function sharedRound(): () => Promise<void> {
  let round: Promise<void> | undefined;
  return () => {
    round ??= nextTurn().then(() => {
      round = undefined;
    });
    return round;
  };
}
