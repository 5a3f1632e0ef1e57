import { type Context, createContext, Script } from 'node:vm';

/** The longest that one schema may keep the process from other work. */
export const TIME_LIMIT_MS = 900;

let watched: { context: Context; script: Script } | undefined;

/** Only a `vm` time-out can stop a regular expression that is backtracking. It isolates nothing else. */
export function within<T>(timeout: number, task: () => T): T {
  watched ??= { context: createContext(), script: new Script('task()') };
  watched.context.task = task;
  try {
    return watched.script.runInContext(watched.context, { timeout });
  } finally {
    watched.context.task = undefined;
  }
}

export function isTimeOut(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
}
