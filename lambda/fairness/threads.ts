/** Runs slow jobs in worker threads, which start when first needed. A caller has one at a time, and callers take turns. */
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { type ErrorCode, GatewayError } from '../core/errors';
import type { JobName } from '../core/share';
import { type Parcel, pack } from './parcel';

const THREADS = 2;
/** A result at the limits needs most of this. Past it the thread ends, and the process goes on. */
const HEAP_MB = 512;
const WATCH_MS = 50;
const IDLE_MS = 30_000;

export interface Order {
  readonly name: JobName;
  readonly args: Parcel<unknown[]>;
}

export type Report =
  | { readonly done: Parcel<unknown> }
  /** It gave back this argument, which the other thread still has. */
  | { readonly same: number }
  | { readonly failure: { readonly message: string; readonly code?: ErrorCode } };

interface Job {
  readonly name: JobName;
  readonly args: unknown[];
  /** Copying the arguments takes the event loop's time too. */
  turn(): Promise<void>;
  resolve(done: Parcel<unknown>): void;
  reject(error: unknown): void;
}

export class Threads {
  /** In the order in which they are next served. */
  private readonly queues = new Map<object, Job[]>();
  private readonly served = new Set<object>();
  private readonly idle = new Map<Worker, NodeJS.Timeout>();
  private readonly ceiling: number;
  private isClosed = false;

  /**
   * @param roomBytes How far the process may grow before its running jobs are ended. `HEAP_MB` isn't enough, since
   * a heap size among Node's own arguments outranks it, and Lambda passes one.
   */
  constructor(roomBytes: number) {
    this.ceiling = process.memoryUsage.rss() + roomBytes;
  }

  run(caller: object, name: JobName, args: unknown[], turn: Job['turn']): Promise<Parcel<unknown>> {
    return new Promise((resolve, reject) => {
      this.queues.set(caller, [...(this.queues.get(caller) ?? []), { name, args, turn, resolve, reject }]);
      this.serve();
    });
  }

  /** Jobs still run, but no thread is kept for the next. */
  close(): void {
    this.isClosed = true;
    for (const worker of this.idle.keys()) this.retire(worker);
  }

  private serve(): void {
    for (const [caller, queue] of this.queues) {
      if (this.served.size >= THREADS) return;
      const job = this.served.has(caller) ? undefined : queue.shift();
      if (!job) continue;
      this.served.add(caller);
      void this.perform(job)
        .then(job.resolve, job.reject)
        .finally(() => {
          const rest = this.queues.get(caller) ?? [];
          this.queues.delete(caller);
          if (rest.length > 0) this.queues.set(caller, rest);
          this.served.delete(caller);
          this.serve();
        });
    }
  }

  private async perform({ name, args, turn }: Job): Promise<Parcel<unknown>> {
    await turn();
    const order = { name, args: pack(args) };
    const [worker = this.start()] = this.idle.keys();
    clearTimeout(this.idle.get(worker));
    this.idle.delete(worker);
    worker.ref();
    const report = await ask(worker, order, this.ceiling).catch((cause) => {
      void worker.terminate();
      const message = 'The gateway failed to check this call or its answer. The backend may still have acted on it.';
      throw new GatewayError('internal', message, { cause });
    });
    worker.unref();
    if (this.isClosed) this.retire(worker);
    else this.idle.set(worker, setTimeout(() => this.retire(worker), IDLE_MS).unref());
    if ('done' in report) return report.done;
    if ('same' in report) return { value: args[report.same], exact: [] };
    const { code, message } = report.failure;
    throw code ? new GatewayError(code, message) : new Error(message);
  }

  /** Between jobs nothing else listens, and a thread's error that nobody hears is the process's. */
  private start(): Worker {
    const worker = startWorker();
    const retire = (): void => this.retire(worker);
    return worker.on('error', retire).on('exit', retire);
  }

  private retire(worker: Worker): void {
    clearTimeout(this.idle.get(worker));
    this.idle.delete(worker);
    void worker.terminate();
  }
}

async function ask(worker: Worker, order: Order, ceiling: number): Promise<Report> {
  const answered = new AbortController();
  const { signal } = answered;
  worker.postMessage(order);
  const failures = ['exit', 'messageerror'].map(async (event) => {
    throw new Error(`A worker thread gave no answer (${event} ${await once(worker, event, { signal })})`);
  });
  const outcomes = [once(worker, 'message', { signal }), ...failures, failAbove(ceiling, signal)];
  const [report] = await Promise.race(outcomes).finally(() => answered.abort());
  return report;
}

async function failAbove(ceiling: number, signal: AbortSignal): Promise<never> {
  do await delay(WATCH_MS, undefined, { signal });
  while (process.memoryUsage.rss() <= ceiling);
  throw new Error('A worker thread was ended, since the process is nearly out of memory');
}

/** A build has the thread's code beside this. Only the sources need tsx. */
function startWorker(): Worker {
  const options = { execArgv: [], resourceLimits: { maxOldGenerationSizeMb: HEAP_MB } };
  const built = ['worker.mjs', 'worker.js'].map((name) => join(__dirname, name)).find((path) => existsSync(path));
  if (built) return new Worker(built, options);
  const source = JSON.stringify(join(__dirname, '../handlers/worker.ts'));
  const load = `const load = require("node:module").createRequire(${source}); load("tsx/cjs"); load(${source});`;
  return new Worker(load, { ...options, eval: true });
}
