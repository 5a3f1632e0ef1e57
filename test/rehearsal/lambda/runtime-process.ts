/** The Node process of an execution environment, with a temporary folder of its own and the children that it starts. */
import { type ChildProcess, spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { programPath } from '../programs';
import { signalDescendants } from './descendants';

export interface ProcessOptions {
  readonly nodeMajor: string;
  readonly memoryMb: number;
  readonly codeFolder: string;
  readonly environment: Readonly<Record<string, string>>;
  log(line: string): void;
}

interface Program {
  readonly script: string;
  readonly heapMb: number;
  readonly semiSpaceMb?: number;
  /** By default its temporary folder. */
  readonly cwd?: string;
}

export const OUT_OF_MEMORY = 'Runtime.OutOfMemory';
const FILE_DESCRIPTORS = 1024;

export class RuntimeProcess {
  private readonly tmp = mkdtempSync(join(tmpdir(), 'mcpgw-sandbox-'));
  private readonly child: ChildProcess;

  constructor(
    private readonly options: ProcessOptions,
    { script, heapMb, semiSpaceMb, cwd }: Program,
    ended: (errorType: string, errorMessage: string) => void,
  ) {
    const { nodeMajor, environment, log } = options;
    const node = [
      programPath(`node${nodeMajor}`, 'node'),
      `--max-old-space-size=${heapMb}`,
      ...(semiSpaceMb ? [`--max-semi-space-size=${semiSpaceMb}`] : []),
      '--no-experimental-require-module',
      '--no-experimental-detect-module',
      script,
    ];
    // A frozen process can't notice that the rehearsal has died, so the kernel is asked to end it.
    this.child = spawn('setpriv', ['--pdeathsig', 'KILL', 'prlimit', `--nofile=${FILE_DESCRIPTORS}`, ...node], {
      cwd: cwd ?? this.tmp,
      env: { PATH: '/usr/local/bin:/usr/bin:/bin', TMPDIR: this.tmp, ...environment },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    for (const output of [this.child.stdout, this.child.stderr]) {
      createInterface({ input: output as Readable }).on('line', log);
    }
    this.child.on('error', (error) => ended('Runtime.InvalidEntrypoint', error.message));
    this.child.on('close', (code, signal) => ended('Runtime.ExitError', `Runtime exited with ${signal ?? code}`));
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  get hasExitedCleanly(): boolean {
    return this.child.exitCode === 0 || this.child.signalCode === 'SIGTERM';
  }

  /** Says by how much its peak has passed its memory size, if it has. */
  get excess(): string | undefined {
    if (!this.isRunning) return undefined;
    // A process that has just died has no figure.
    const peakKb = Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${this.pid}/status`, 'utf8'))?.[1]);
    const [peakMb, { memoryMb }] = [Math.round(peakKb / 1024), this.options];
    return peakMb > memoryMb ? `It used ${peakMb} MB of ${memoryMb}` : undefined;
  }

  freeze(): void {
    this.signalAll('SIGSTOP');
  }

  thaw(): void {
    this.signalAll('SIGCONT');
  }

  terminate(): void {
    this.child.kill('SIGTERM');
  }

  kill(): void {
    this.signalAll('SIGKILL');
    rmSync(this.tmp, { recursive: true, force: true, maxRetries: 3 });
  }

  /** Once it has exited, its id may be another process's. */
  private get isRunning(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  private signalAll(signal: NodeJS.Signals): void {
    if (this.isRunning) signalDescendants(this.pid, signal);
    this.child.kill(signal);
  }
}
