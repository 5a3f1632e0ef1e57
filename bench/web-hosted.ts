/** One environment of the Web Function: the deployed bundle as a server, with a count of what Lambda bills for. */
import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { NODE_OPTIONS, WEB_NODE_OPTIONS } from '../lambda/handlers/environment';

/** How Lambda's runtime sizes the heap. */
const HEAP_FLAG = '--max-old-space-size=1024';

export interface Used {
  /** Since the process began, on all its threads. */
  readonly cpuMs: number;
  /** Resident now, and at the most. */
  readonly bytes: number;
  readonly peakBytes: number;
}

export class WebHosted {
  logBytes = 0;
  logLines = 0;

  private constructor(
    private readonly child: ChildProcess,
    readonly url: string,
  ) {
    child.stdout?.on('data', (chunk: Buffer) => {
      this.logBytes += chunk.length;
      this.logLines += chunk.toString().split('\n').length - 1;
    });
  }

  static async start(execPath: string, bundle: string, env: NodeJS.ProcessEnv): Promise<WebHosted> {
    const child = fork(bundle, {
      execPath,
      execArgv: [HEAP_FLAG, '--import', join(__dirname, 'servers/probe.mjs')],
      env: {
        NODE_OPTIONS: `${WEB_NODE_OPTIONS} ${NODE_OPTIONS}`,
        AWS_LAMBDA_HTTP_ENDPOINT: '127.0.0.1:0',
        AWS_LAMBDA_FUNCTION_MEMORY_SIZE: '2048',
        ...env,
      },
      stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
    });
    const [{ port }] = await once(child, 'message', { signal: AbortSignal.timeout(60_000) });
    return new WebHosted(child, `http://127.0.0.1:${port}`);
  }

  async used(): Promise<Used> {
    this.child.send('used');
    return (await once(this.child, 'message', { signal: AbortSignal.timeout(60_000) }))[0];
  }

  /** As Lambda removes an environment. The process leaves by itself within its second. */
  async stop(): Promise<void> {
    this.child.kill('SIGTERM');
    await once(this.child, 'exit');
  }

  close(): void {
    this.child.kill('SIGKILL');
  }
}
