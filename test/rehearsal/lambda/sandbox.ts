/**
 * One execution environment: AWS's runtime client in a process of its own, and the Runtime API that it talks to.
 * It runs one invocation at a time, is frozen between them, and is killed at an invocation's time-out.
 */
import type { IncomingMessage, ServerResponse } from 'node:http';
import { PassThrough, Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { programPath } from '../programs';
import { type Listener, sendJson, serve } from '../serve';
import type { ExecutionEnvironment } from './deployed-function';
import { OUT_OF_MEMORY, type ProcessOptions, RuntimeProcess } from './runtime-process';

export interface Reply {
  /** Fails if the process dies before the end. */
  readonly body: Readable;
  readonly contentType?: string;
  /** The body describes an error that the function didn't handle. */
  readonly failed: boolean;
}

export interface Invocation {
  readonly id: string;
  readonly payload: string | Buffer;
  readonly headers: Readonly<Record<string, string>>;
  /** Only the first call counts. */
  answer(reply: Reply): void;
}

export interface SandboxOptions extends ProcessOptions {
  /** It has become idle, or has died. */
  changed(sandbox: Sandbox, startUpFailure?: Reply): void;
}

export class Sandbox implements ExecutionEnvironment {
  state: ExecutionEnvironment['state'] = 'starting';
  idleSince = 0;
  private api?: Listener;
  private process?: RuntimeProcess;
  private nextRequest?: ServerResponse;
  private invocation?: Invocation;
  private responded?: Promise<void>;
  private onResponded?: () => void;
  private timer?: NodeJS.Timeout;

  constructor(readonly options: SandboxOptions) {
    this.start().catch((error: Error) => this.kill('Runtime.InvalidEntrypoint', error.message));
  }

  run(invocation: Invocation, timeoutSeconds: number): void {
    this.state = 'busy';
    this.invocation = invocation;
    this.responded = new Promise((resolve) => {
      this.onResponded = resolve;
    });
    const timedOut = () => this.kill('Sandbox.Timedout', `Task timed out after ${timeoutSeconds.toFixed(2)} seconds`);
    this.timer = setTimeout(timedOut, timeoutSeconds * 1000);
    this.process?.thaw();
    this.nextRequest
      ?.writeHead(200, {
        'Content-Type': 'application/json',
        'Lambda-Runtime-Aws-Request-Id': invocation.id,
        'Lambda-Runtime-Deadline-Ms': Date.now() + timeoutSeconds * 1000,
        ...invocation.headers,
      })
      .end(invocation.payload);
  }

  /** Gives `errorType` and `errorMessage` to whoever waits for it. Without them, nobody is at fault. */
  kill(errorType?: string, errorMessage = 'The process was killed'): void {
    if (this.state === 'dead') return;
    const failedToStart = this.state === 'starting' && errorType !== undefined;
    this.state = 'dead';
    clearTimeout(this.timer);
    this.process?.kill();
    this.api?.close();
    if (errorType) this.options.log(`${errorType}: ${errorMessage}`);

    const error = JSON.stringify({ errorType: errorType ?? 'Runtime.ExitError', errorMessage });
    const reply = { body: Readable.from([Buffer.from(error)]), failed: true };
    this.invocation?.answer(reply);
    this.options.changed(this, failedToStart ? reply : undefined);
  }

  private async start(): Promise<void> {
    this.api = await serve((request, response) => this.handle(request, response));
    if (this.state === 'dead') return this.api.close();
    const environment = { ...this.options.environment, AWS_LAMBDA_RUNTIME_API: new URL(this.api.url).host };
    const { memoryMb, codeFolder: cwd } = this.options;
    const client = {
      script: programPath('runtime-client', 'aws-lambda-ric'),
      heapMb: Math.floor(memoryMb * 0.9),
      semiSpaceMb: Math.floor(memoryMb / 20),
      cwd,
    };
    this.process = new RuntimeProcess({ ...this.options, environment }, client, (...error) => this.kill(...error));
  }

  private async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.url?.endsWith('/invocation/next')) {
      // After an error the client asks for the next invocation before its last response has gone out.
      await this.responded;
      return this.becomeIdle(response);
    }

    const body = request.pipe(new PassThrough(), { end: false }).on('error', () => {});
    const failed = request.url?.endsWith('/error') ?? false;
    if (this.invocation) this.invocation.answer({ body, contentType: request.headers['content-type'], failed });
    else body.resume();
    await finished(request).catch((error: Error) => body.destroy(error));
    // A handler that throws once its stream is open reports that in a trailer.
    const errorType = request.trailers['lambda-runtime-function-error-type'];
    if (errorType) body.destroy(new Error(`The function failed with ${errorType}`));
    else body.end();
    sendJson(response, 202, { status: 'OK' });
    this.onResponded?.();
  }

  private becomeIdle(nextRequest: ServerResponse): void {
    if (this.state === 'dead') return;
    clearTimeout(this.timer);
    const excess = this.process?.excess;
    if (excess) {
      this.kill(OUT_OF_MEMORY, excess);
      return;
    }
    this.process?.freeze();
    Object.assign(this, { state: 'idle', idleSince: Date.now(), invocation: undefined, nextRequest });
    this.options.changed(this);
  }
}
