/** One execution environment of a bundled function. Like Lambda's, it takes one invocation at a time. */
import { type ChildProcess, fork } from 'node:child_process';
import { join } from 'node:path';
import { NODE_OPTIONS } from '../lambda/handlers/environment';
import type { HttpRequest } from './calls';

export const MEMORY_MB = 512;
/** How Lambda's Node runtime sizes the heap. */
const HEAP_FLAGS = [
  `--max-semi-space-size=${Math.floor(MEMORY_MB / 20)}`,
  `--max-old-space-size=${Math.ceil(MEMORY_MB * 0.9)}`,
];

export interface Invoked {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: string;
  /** On this process's `performance.now()`. */
  readonly answeredAt: number;
  /** With the work after the reply, as Lambda bills it. */
  readonly durationMs: number;
  /** The most that the process has ever held. */
  readonly peakBytes: number;
}

export class Hosted {
  readonly startedAt = performance.now();
  logBytes = 0;
  logLines = 0;
  private readonly child: ChildProcess;

  constructor(execPath: string, bundle: string, env: NodeJS.ProcessEnv) {
    const options = { execPath, execArgv: HEAP_FLAGS, env: { NODE_OPTIONS, ...env } };
    this.child = fork(join(__dirname, 'servers/host.mjs'), [bundle], {
      ...options,
      stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
    });
    this.child.stdout?.on('data', (chunk: Buffer) => {
      this.logBytes += chunk.length;
      this.logLines += chunk.toString().split('\n').length - 1;
    });
  }

  invoke({ method, path, headers, body }: HttpRequest, onChunk?: (chunk: string) => void): Promise<Invoked> {
    const { pathname, searchParams } = new URL(path, 'http://127.0.0.1');
    this.child.send({
      version: '2.0',
      rawPath: pathname,
      queryStringParameters: Object.fromEntries(searchParams),
      headers: { ...headers, host: '127.0.0.1' },
      requestContext: { http: { method } },
      body,
    });
    return new Promise((resolve, reject) => {
      const onExit = (code: number | null): void => {
        if (!this.child.killed) reject(new Error(`The function exited with ${code}`));
      };
      const invoked = { body: '' };
      const onMessage = (message: Partial<Invoked> & { chunk?: string }): void => {
        if (onChunk) onChunk(message.chunk ?? '');
        else invoked.body += message.chunk ?? '';
        Object.assign(invoked, message, message.status && { answeredAt: performance.now() });
        if (message.durationMs === undefined) return;
        this.child.off('message', onMessage).off('exit', onExit);
        resolve(invoked as Invoked);
      };
      this.child.on('message', onMessage).on('exit', onExit);
    });
  }

  close(): void {
    this.child.kill('SIGKILL');
  }
}
