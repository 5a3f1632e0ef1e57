/** What one request holds of the commons. Work that outlives the request, such as a shared fetch, is no longer counted. */
import { isLongerThan, roughLength } from '../core/json-length';
import { LIMITS } from '../core/limits';
import { type JobName, LONG_INPUT, type Share } from '../core/share';
import { inSlice, SliceOver } from '../core/slice';
import type { Commons, Tenant } from './commons';
import { Holding, type Ledger } from './ledger';
import { unpack } from './parcel';
import { LONG_STEP_BYTES } from './turns';

/** How long a job may keep the event loop before it is moved to a thread. */
const SLICE_MS = 20;
const SLOW_FOR_MS = 10_000;
/** Not less, since a socket that is paused waits a round of the loop, and under load those are long. */
const BYTES_A_TURN = 256 * 1024;

type Job<Args extends unknown[], Out> = (...args: Args) => Out;

export class RequestShare implements Share {
  private toolkitId?: string;
  private holdings?: Map<Ledger, Holding>;
  private bytesAtTurn?: number;
  private isOver = false;
  private waits = 0;
  private waitingSince = 0;
  private waitedMs = 0;

  constructor(
    private readonly commons: Commons,
    private readonly tenant: Tenant,
  ) {}

  get holdsMemory(): boolean {
    return this.holdings !== undefined;
  }

  get heldUpMs(): number {
    return this.waitedMs + (this.waits > 0 ? performance.now() - this.waitingSince : 0);
  }

  serves(toolkitId: string): void {
    this.toolkitId = toolkitId;
  }

  hold(bytes: number): Promise<void> | undefined {
    const room = this.grow(this.commons.results, Math.min(bytes, LIMITS.resultBytes));
    const more = bytes - (this.bytesAtTurn ?? 0);
    if (!room && this.bytesAtTurn !== undefined && Math.abs(more) < BYTES_A_TURN) return undefined;
    this.bytesAtTurn = bytes;
    // Only once it is served, or payloads that come faster than their pace would put off all their caller's turns for good.
    const charge = (): void => this.commons.turns.chargePayload(this.tenant, Math.max(more, 0));
    return (room ? room.then(() => this.turn()) : this.turn()).then(charge);
  }

  async expectWhole(): Promise<void> {
    await this.grow(this.commons.expected, LIMITS.resultBytes);
  }

  turn(): Promise<void> {
    return this.heldUp(this.commons.turns.take(this.tenant));
  }

  turnFor(bytes: number): Promise<void> {
    return this.heldUp(this.commons.turns.take(this.tenant, bytes));
  }

  compute<Args extends unknown[], Out>(name: JobName, job: Job<Args, Out>, args: Args): Out | Promise<Out> {
    if (isLongerThan(args, LONG_INPUT)) return this.inThread(name, args);
    if (this.tenant.restedAt <= performance.now()) return this.tryHere(name, job, args);
    return this.turn().then(() => this.tryHere(name, job, args));
  }

  release(): void {
    this.isOver = true;
    for (const [ledger, holding] of this.holdings ?? []) ledger.release(holding);
  }

  private tryHere<Args extends unknown[], Out>(name: JobName, job: Job<Args, Out>, args: Args): Out | Promise<Out> {
    const { commons, tenant } = this;
    const startedAt = performance.now();
    const sliceMs = startedAt < tenant.slowUntil ? 0 : SLICE_MS;
    try {
      return inSlice(sliceMs, () => job(...args));
    } catch (error) {
      if (!(error instanceof SliceOver)) throw error;
      if (sliceMs > 0) tenant.slowUntil = startedAt + SLOW_FOR_MS;
      return this.inThread(name, args);
    } finally {
      commons.turns.charge(tenant, startedAt);
    }
  }

  private async inThread<Out>(name: JobName, args: unknown[]): Promise<Out> {
    const { commons, tenant } = this;
    const turnToCopy = (): Promise<void> => commons.turns.take(tenant, roughLength(args, LONG_STEP_BYTES), 'later');
    const running = commons.threads.run(tenant, name, args, turnToCopy);
    const done = await this.heldUp(commons.wait(tenant, running));
    await this.turn();
    return unpack(done) as Out;
  }

  private grow(ledger: Ledger, bytes: number): Promise<void> | undefined {
    if (this.isOver) return undefined;
    const { name } = this.tenant;
    this.holdings ??= new Map();
    // No toolkit's id has a space.
    const holding = this.holdings.get(ledger) ?? new Holding([name, this.toolkitId ?? ` ${name}`, '']);
    this.holdings.set(ledger, holding);
    const room = ledger.grow(holding, bytes);
    return room && this.heldUp(this.commons.wait(this.tenant, room));
  }

  private async heldUp<T>(until: Promise<T>): Promise<T> {
    if (this.waits++ === 0) this.waitingSince = performance.now();
    try {
      return await until;
    } finally {
      if (--this.waits === 0) this.waitedMs += performance.now() - this.waitingSince;
    }
  }
}
