import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Log } from './log';

/** Work that a reply doesn't wait for. Lambda freezes what its handler doesn't await, so handlers await `settle()`. */
export class Background {
  private readonly running = new Set<Promise<unknown>>();
  /** One for all the tasks of a turn, since a busy process defers two for each call. */
  private turn?: Promise<void>;

  constructor(private readonly log: Log) {}

  /** Starts `task` once the reply that is being written has gone. A failure is logged. */
  defer(task: () => Promise<unknown>): void {
    this.turn ??= nextTurn().then(() => {
      this.turn = undefined;
    });
    const done: Promise<unknown> = this.turn
      .then(task)
      .catch((err) => this.log.error({ err }, 'Background work failed'))
      .finally(() => this.running.delete(done));
    this.running.add(done);
  }

  async settle(): Promise<void> {
    while (this.running.size > 0) await Promise.all(this.running);
  }
}
