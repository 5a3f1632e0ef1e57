/** A caller who floods, and the backend of its large results. In a process of its own, so that it delays no timing. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { HttpRequest } from './calls';

export interface Flood {
  readonly origin: string;
  /** Each is sent again as soon as it has been answered. */
  readonly requests: readonly HttpRequest[];
}

export interface Flooded {
  readonly answered: number;
  readonly shed: number;
  readonly bytes: number;
}

/** A call that fails is answered too, in a few bytes, and would trouble nobody. */
export function bytesOf({ answered, bytes }: Flooded): number {
  if (bytes <= answered * 2 ** 20) throw new Error('The large results did not get through');
  return bytes;
}

export interface Flooder {
  /** At `/N` it answers N KiB of JSON rows. */
  readonly backendUrl: string;
  during(flood: Flood, work: () => Promise<void>): Promise<Flooded>;
  close(): void;
}

export async function startFlooder(): Promise<Flooder> {
  const child = fork(join(__dirname, 'flooder-process.ts'), { execArgv: ['--import', 'tsx'] });
  const next = async <T>(): Promise<T> => (await once(child, 'message', { signal: AbortSignal.timeout(120_000) }))[0];
  return {
    backendUrl: await next<string>(),
    async during(flood, work) {
      child.send(flood);
      await work();
      child.send('stop');
      return next<Flooded>();
    },
    close: () => void child.kill('SIGKILL'),
  };
}
