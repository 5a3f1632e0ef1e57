/**
 * An SSE client that reconnects may say nothing of who it was, and doesn't initialize again. So a rotated stream leaves
 * a note under its owner, which later streams read and none uses up: any of them may be that client.
 */
import { ANONYMOUS } from '../access/access';
import type { Clock } from '../core/clock';
import { digest } from '../core/digest';
import { stringifyJson } from '../core/json';
import type { Store } from '../store/store';
import { type Key, toTtl } from '../store/tables';
import type { StreamFacts } from './leases';
import { type ListVersions, type NewSession, profileOf, type Session, type Sessions } from './sessions';

const MEMORY_MS = 60_000;
/** Clients come back in 100 ms, so a note this much older than the newest is for one that is back already. */
export const TOGETHER_MS = 2_000;

interface RotationNote extends Key {
  readonly channel: string;
  readonly versions: ListVersions;
  readonly at: number;
  readonly ttl: number;
}

export interface Inheritance {
  /** What the clients of the recently rotated streams had been told of. */
  readonly told: readonly ListVersions[];
  readonly state: Pick<NewSession, 'client' | 'logLevel' | 'subscriptions' | 'subscribedBytes' | 'activeAt'>;
}

export class Rotations {
  constructor(
    private readonly store: Store,
    private readonly sessions: Sessions,
    private readonly clock: Clock,
  ) {}

  async note({ owner, channel, versions }: StreamFacts): Promise<void> {
    const at = this.clock.now();
    const note: RotationNote = {
      pk: `rotations#${owner}`,
      sk: `${at}#${channel}`,
      channel,
      versions,
      at,
      ttl: toTtl(at + MEMORY_MS),
    };
    await this.store.put('sessions', note);
  }

  /** @param formerId The id of the client's last session, if it has sent that. */
  async inheritance({ owner, callerId }: StreamFacts, formerId?: string): Promise<Inheritance> {
    const since = String(this.clock.now() - MEMORY_MS);
    const recent = await this.store.partition<RotationNote>('sessions', `rotations#${owner}`, since);
    const own = formerId === undefined ? undefined : recent.find(({ channel }) => channel === digest(formerId));
    const notes = own ? [own] : recent;
    const newest = notes.at(-1)?.at ?? 0;
    const sessions = await Promise.all(notes.map(({ channel }) => this.sessions.read(channel)));
    // Anonymous callers may be strangers to each other.
    const candidates =
      callerId === ANONYMOUS.id && !own
        ? []
        : sessions.filter((_, each) => newest - (notes[each] as RotationNote).at < TOGETHER_MS);
    return {
      told: notes.map(({ versions }) => versions),
      state: { ...agreedState(candidates), activeAt: lastUse(sessions) },
    };
  }
}

/** The latest of them all, so that no client is taken for idle in another's place. */
function lastUse(sessions: readonly (Session | undefined)[]): number | undefined {
  const times = sessions.flatMap((session) => session?.activeAt ?? []);
  return times.length > 0 && times.length === sessions.length ? Math.max(...times) : undefined;
}

/** Rather nothing than another client's. */
function agreedState(sessions: readonly (Session | undefined)[]): Inheritance['state'] {
  const essence = (session: Session | undefined): string =>
    stringifyJson([session?.client && profileOf(session), [...(session?.subscriptions ?? [])].sort()]);
  const [first] = sessions;
  if (!first || new Set(sessions.map(essence)).size > 1) return {};
  const { client, logLevel, subscriptions, subscribedBytes } = first;
  return { client, logLevel, subscriptions, subscribedBytes };
}
