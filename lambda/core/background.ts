import type { Log } from './log';
import { sharedRound } from './round';

/** Work that a reply doesn't wait for. Lambda freezes what its handler doesn't await, so handlers await `settle()`. */
export class Background {
  private readonly running = new Set<Promise<unknown>>();
  /** One for all the tasks of a round, since a busy process defers two for each call. */
  private readonly endOfRound = sharedRound();

  constructor(private readonly log: Log) {}

  /** Starts `task` once the reply that is being written has gone. A failure is logged. */
  defer(task: () => Promise<unknown>): void {
    const done: Promise<unknown> = this.endOfRound()
      .then(task)
      .catch((err) => this.log.error({ err }, 'Background work failed'))
      .finally(() => this.running.delete(done));
    this.running.add(done);
  }

  async settle(): Promise<void> {
    while (this.running.size > 0) await Promise.all(this.running);
  }
}
