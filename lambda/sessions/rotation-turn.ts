/**
 * The SSE streams of one owner rotate one at a time. Most clients say nothing of who they were when they reconnect,
 * and can be told apart only by when they do.
 */
import type { Clock } from '../core/clock';
import type { Store } from '../store/store';
import { type Key, toTtl } from '../store/tables';
import { awaitsClient } from './leases';
import { TOGETHER_MS } from './rotations';
import type { Session } from './sessions';

/** With time for the writes between taking a turn and leaving its note. */
const TURN_MS = TOGETHER_MS + 1_000;
const RECHECK_MS = 500;

interface Turn extends Key {
  readonly channel: string;
  readonly until: number;
  readonly ttl: number;
}

/** One stream's place in the queue. */
export class RotationTurn {
  private askAt = 0;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  /** True if the session's stream may rotate now. */
  async take({ owner, channel }: Session): Promise<boolean> {
    const { store, clock } = this;
    if (clock.now() < this.askAt) return false;
    // A client that is slow to come back would be taken for the next one's.
    const taken = !(await awaitsClient(store, owner, clock.now())) && (await this.claim(owner, channel));
    if (!taken) this.askAt = clock.now() + RECHECK_MS;
    return taken;
  }

  private claim(owner: string, channel: string): Promise<boolean> {
    const now = this.clock.now();
    const turn: Turn = { pk: `turn#${owner}`, sk: 'turn', channel, until: now + TURN_MS, ttl: toTtl(now + TURN_MS) };
    return this.store.put('sessions', turn, {
      ConditionExpression: 'attribute_not_exists(pk) OR channel = :channel OR #until <= :now',
      ExpressionAttributeNames: { '#until': 'until' },
      ExpressionAttributeValues: { ':channel': channel, ':now': now },
    });
  }
}
