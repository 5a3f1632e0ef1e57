/** Jest's environment. It fails a test file that leaves something running, which could keep jest from ending. */
import { ChildProcess } from 'node:child_process';
import { Server, Socket } from 'node:net';
import { setTimeout as delay, setImmediate as nextTurn } from 'node:timers/promises';
import { TestEnvironment } from 'jest-environment-node';

/** Closing takes a moment, and a retry may have a short wait left. */
const PATIENCE_MS = 10_000;

/** What holds the event loop, such as `Timeout` or `TCPServerWrap`, less what is in `known`. */
function heldBeyond(known: string[]): string[] {
  const held = process.getActiveResourcesInfo();
  for (const kind of known) if (held.includes(kind)) held.splice(held.indexOf(kind), 1);
  return held;
}

/** Node gives no more than a kind in public. */
function describeHandles(): string[] {
  return (process as unknown as { _getActiveHandles(): unknown[] })._getActiveHandles().flatMap((handle) => {
    if (handle instanceof ChildProcess) return `the process ${handle.spawnargs.join(' ')}`;
    if (handle instanceof Server) return `a server at ${JSON.stringify(handle.address())}`;
    return handle instanceof Socket && handle.remotePort ? `a socket to port ${handle.remotePort}` : [];
  });
}

export default class LeakGuard extends TestEnvironment {
  private jestsOwn: string[] = [];
  private readonly file: string;

  constructor(...[config, context]: ConstructorParameters<typeof TestEnvironment>) {
    super(config, context);
    this.file = context.testPath;
  }

  async handleTestEvent({ name }: { name: string }, state: { unhandledErrors: unknown[] }) {
    if (name === 'setup') this.jestsOwn = process.getActiveResourcesInfo();
    if (name !== 'run_finish') return;
    const deadline = Date.now() + PATIENCE_MS;
    // What the last test began may not have its handle yet.
    await nextTurn();
    let left = heldBeyond(this.jestsOwn);
    while (left.length > 0 && Date.now() < deadline) {
      await delay(20);
      // A timer counts as held until its turn is over.
      await nextTurn();
      left = heldBeyond(this.jestsOwn);
    }
    if (left.length === 0) return;
    const advice = 'Close it in afterAll. `--detectOpenHandles` shows where it was opened.';
    const message = `${this.file} left running: ${[...left, ...describeHandles()].join(', ')}. ${advice}`;
    state.unhandledErrors.push(new Error(message));
  }
}
