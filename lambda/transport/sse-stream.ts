/** The holder's side of an SSE session: delivers replies, and ends the session without leaving a call unanswered. */
import { LRUCache } from 'lru-cache';
import { ANONYMOUS } from '../access/access';
import { type JsonObject, parseJson } from '../core/json';
import type { ListKind } from '../definitions/toolkit';
import { errorText, notificationText, type RequestId, RPC_CODE, RpcError } from '../mcp/rpc';
import { type ChannelContents, readChannel } from '../sessions/channel';
import type { Lease } from '../sessions/leases';
import { bytesInParts, type Letter } from '../sessions/mailbox';
import { MESSAGE_SEPARATOR } from '../sessions/outbox';
import { pollInterval } from '../sessions/polling';
import { essenceOf } from '../sessions/rotations';
import type { ListVersions, Session } from '../sessions/sessions';
import { Told } from '../sessions/told';
import type { EventStream } from './event-stream';
import type { Gateway } from './gateway';
import {
  type Ending,
  LAST_MOMENT_MS,
  listChanged,
  ROTATION_RETRY_MS,
  rotationTime,
  type StreamRules,
} from './held-stream';
import type { Incoming } from './incoming';
import { placesOf } from './place';
import { Presence } from './presence';
import { RESOURCE_UPDATED, type Subscriber, sessionSubscriber } from './resource-watch';
import { unlessStalled } from './stalled';

/** Before the deadline: if no quiet moment has come by then, no more calls are admitted. */
const LAST_ADMISSION_MS = 20_000;
/** A client that hasn't initialized by then is one that has reconnected. */
const NEWCOMER_MS = 500;
/** An SSE client can't poll, and gets no reply without its stream: so an unused one is kept over a weekend. */
const IDLE_MS = 72 * 3_600_000;
const FIRST_USE_MS = 30_000;

/** By size, since a cache with a `max` sets aside room for all its entries, in each of a process's streams. */
const REMEMBERED = { maxSize: 5_000, sizeCalculation: (): number => 1 };

const RETRY_MS: Partial<Record<Ending, number>> = {
  rotated: ROTATION_RETRY_MS,
  // The longest that a timer can wait. A client that came straight back would hold a stream for ever after all.
  idle: 2 ** 31 - 1,
};

const OUTCOME_UNKNOWN = new RpcError(
  RPC_CODE.refused,
  'The stream ended while this request was running, so its outcome is unknown. Check before you repeat it.',
  { code: 'outcome_unknown' },
);

export class SseStream implements StreamRules {
  private readonly openedAt: number;
  private readonly presence: Presence;
  private readonly told: Told;
  /** A letter comes back if its deletion fails, or if its write is repeated. */
  private readonly delivered = new LRUCache<string, true>(REMEMBERED);
  private readonly answered = new LRUCache<string, true>(REMEMBERED);
  private busyAt: number;
  /** The session as the feed last read it. A shared process reads it seldom, so our own writes may know better. */
  private fed?: Session;
  private bequest?: { readonly essence: string; eventId?: string };

  /** @param missed What changed, or may have, while this client may have been between two streams. */
  constructor(
    private readonly gateway: Gateway,
    private readonly incoming: Incoming,
    private readonly out: EventStream,
    private readonly lease: Lease,
    private readonly sessionId: string,
    private session: Session,
    private missed: { readonly lists: readonly ListKind[]; readonly uris: readonly string[] } | undefined,
  ) {
    const { invocation } = incoming;
    this.openedAt = gateway.clock.now();
    // A rotation is no activity: were it taken for one, a process with many streams would always poll fast.
    this.busyAt = session.activeAt;
    this.presence = new Presence(gateway.settings.host, out);
    this.told = new Told(gateway.store, gateway.clock, { ...lease, deadline: invocation.deadline });
  }

  notify(method: string, params?: JsonObject): void {
    this.out.send(notificationText(method, params));
  }

  subscriber(session: Session | undefined): Subscriber | undefined {
    return sessionSubscriber(this.gateway, session, this.out);
  }

  remember(versions: ListVersions): void {
    this.told.set(versions);
  }

  pollMs(): number {
    return pollInterval(this.gateway.clock.now() - this.busyAt);
  }

  async turn({ session, letters }: ChannelContents): Promise<Ending | undefined> {
    const { clock } = this.gateway;
    if (session && session !== this.fed) {
      if (session.seenAt !== this.session.seenAt) this.busyAt = clock.now();
      this.fed = session;
      this.session = session;
    }
    await this.deliver(letters);
    await this.told.flush();

    const now = clock.now();
    if (now >= this.openedAt + NEWCOMER_MS) this.catchUp();
    if (this.presence.hasGone(this.session, now)) return 'gone';
    if (this.isUnused(now) && (await this.closeIfQuiet())) return 'idle';
    if (now < rotationTime(this.incoming.invocation, this.openedAt)) return undefined;

    const leftMs = this.incoming.invocation.deadline - now;
    const quiet = this.unanswered().length === 0;
    if (quiet && (await this.mayRotate(leftMs)) && (await this.closeIfQuiet())) return 'rotated';
    if (leftMs <= LAST_ADMISSION_MS) await this.close();
    return leftMs <= LAST_MOMENT_MS ? 'rotated' : undefined;
  }

  /** Writes again only if the session's state has changed since. */
  async bequeath(versions: ListVersions): Promise<void> {
    const { gateway, lease, session, sessionId } = this;
    const essence = essenceOf(session);
    if (this.bequest?.essence === essence) return;
    this.bequest = { essence };
    const { rotations } = placesOf(gateway);
    this.bequest.eventId = await rotations.note({ ...lease, versions }, session, sessionId).catch(this.warn);
  }

  async finish(ending: Ending, versions: ListVersions): Promise<void> {
    const { store, closing } = this.gateway;
    const rotated = ending === 'rotated';
    try {
      await this.close();
      // A caller whose access was taken away doesn't get what came in at the last moment.
      if (rotated && (this.unanswered().length > 0 || this.session.wasRefused))
        await this.deliver((await readChannel(store, this.session.channel)).letters);
    } finally {
      if (rotated) await this.bequeath(versions);
      for (const id of this.unanswered()) this.out.send(errorText(parseJson(id) as RequestId, OUTCOME_UNKNOWN));
      if (this.bequest?.eventId) this.out.bookmark(this.bequest.eventId);
      this.out.end(RETRY_MS[ending]);
      // A process that is stopping has no time for it, and a note that is left does no harm.
      // A client that has gone may only have lost its connection.
      if (!closing.aborted) await this.told.end(rotated || ending === 'gone' ? versions : undefined).catch(this.warn);
    }
  }

  private readonly warn = (err: unknown): undefined =>
    void this.gateway.log.warn({ err }, "An SSE stream's notes could not be written");

  private async close(): Promise<void> {
    const { session, gateway } = this;
    if (!session.closed) this.session = (await gateway.admission.close(session)) ?? { ...session, calls: {} };
  }

  /** If a call is in flight after all, it learns of that call, and so doesn't try again at each poll. */
  private async closeIfQuiet(): Promise<boolean> {
    const { admission, sessions } = this.gateway;
    const closed = await admission.closeIfQuiet(this.session);
    this.session = closed ?? (await sessions.read(this.session.channel)) ?? this.session;
    return closed !== undefined;
  }

  private async deliver(letters: readonly Letter[]): Promise<void> {
    const { mailbox, admission, clock } = this.gateway;
    const sent: Letter[] = [];
    for (const letter of letters) {
      // The rest wait in the table, not in memory, until the client reads on.
      if (this.out.congested) break;
      const outcome = this.delivered.has(letter.sk) ? 'sent' : await this.send(letter);
      if (outcome === 'no room') break;
      if (outcome === 'lost') continue;
      this.delivered.set(letter.sk, true);
      if (letter.ends) this.answered.set(letter.ends, true);
      sent.push(letter);
      this.busyAt = clock.now();
    }
    const settled = Object.keys(this.session.calls).filter((call) => this.answered.has(call));
    await Promise.all([mailbox.discard(sent), admission.settle(this.session, settled)]);
    if (settled.length === 0) return;
    const calls = Object.entries(this.session.calls).filter(([call]) => !this.answered.has(call));
    this.session = { ...this.session, calls: Object.fromEntries(calls) };
  }

  private async send(letter: Letter): Promise<'sent' | 'lost' | 'no room'> {
    const { gateway, incoming, out } = this;
    const room = letter.parts && placesOf(gateway).unread;
    const free = room?.take(this.lease.callerId, bytesInParts(letter));
    if (room && !free) return 'no room';
    try {
      const text = await gateway.mailbox.open(letter);
      if (text) for (const message of text.split(MESSAGE_SEPARATOR)) out.send(message);
      return text === undefined ? 'lost' : 'sent';
    } finally {
      if (free && out.congested) void unlessStalled(incoming, () => out.drained()).then(free);
      else free?.();
    }
  }

  /** An anonymous client inherits nothing by its timing, and so needs no turn. */
  private async mayRotate(leftMs: number): Promise<boolean> {
    const { gateway, lease } = this;
    return leftMs <= LAST_ADMISSION_MS || lease.callerId === ANONYMOUS.id || placesOf(gateway).turns.take(lease);
  }

  /** Only where a stream is billed. A newcomer gets time to show that the idleness it inherited was another's. */
  private isUnused(now: number): boolean {
    const { gateway, session, openedAt } = this;
    return gateway.settings.host.billsWaiting && now - session.activeAt >= IDLE_MS && now - openedAt >= FIRST_USE_MS;
  }

  /** The JSON-RPC ids of the calls that are still owed a reply. */
  private unanswered(): string[] {
    return Object.entries(this.session.calls).flatMap(([call, id]) => (this.answered.has(call) ? [] : id));
  }

  private catchUp(): void {
    const { missed, session } = this;
    this.missed = undefined;
    if (!missed || session.initialized) return;
    for (const kind of missed.lists) this.notify(listChanged(kind));
    for (const uri of missed.uris) this.notify(RESOURCE_UPDATED, { uri });
  }
}
