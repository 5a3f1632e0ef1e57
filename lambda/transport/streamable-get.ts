/** `GET /mcp`: a held stream while the budget has room, and otherwise a poll. Where waiting is billed, idle clients poll too. */
import type { JsonObject } from '../core/json';
import type { ClientProfile } from '../mcp/client';
import { TRAITS } from '../mcp/revisions';
import { notificationText } from '../mcp/rpc';
import { Announcer, listVersions } from '../sessions/announcer';
import { profileOf, type Session, sessionEnded } from '../sessions/sessions';
import { enterSession } from './enter';
import { EventStream } from './event-stream';
import type { Gateway } from './gateway';
import { type Ending, HeldStream, listChanged, ROTATION_RETRY_MS, rotationTime } from './held-stream';
import type { Incoming } from './incoming';
import { type Place, placesOf } from './place';
import { Presence } from './presence';
import { RESOURCE_UPDATED, sessionSubscriber, stillWatched } from './resource-watch';

const IDLE_MS = 5 * 60_000;
const FIRST_RETRY_MS = 15_000;
const LAST_RETRY_MS = 60_000;

const RETRY_MS: Record<Ending, number | undefined> = {
  rotated: ROTATION_RETRY_MS,
  idle: FIRST_RETRY_MS,
  // A client that is there after all, or that wants two streams, comes back without running up a bill.
  gone: LAST_RETRY_MS,
  replaced: LAST_RETRY_MS,
  ended: undefined,
};

export async function streamableGet(gateway: Gateway, incoming: Incoming): Promise<void> {
  const { sessions, clock, background, settings } = gateway;
  const target = incoming.target('/mcp');
  const { clearance, session } = await enterSession(gateway, incoming, target, 'all');
  const client = profileOf(session) as ClientProfile;
  const watched = await stillWatched(clearance, session, clock.now());
  const versions = await listVersions(clearance);
  const idleMs = clock.now() - session.activeAt;
  const longestIdleMs = settings.host.billsWaiting ? IDLE_MS : Infinity;
  const deserved = idleMs < longestIdleMs && gateway.uncountedWrites.take(session.channel);
  const place =
    deserved && (await placesOf(gateway).take('streamable', session.channel, clearance, incoming.invocation));
  if (place) await attach(gateway, session, place);

  const out = new EventStream(incoming);
  const announcer = new Announcer(versions, incoming.header('last-event-id'));
  const notify = (method: string, params?: JsonObject): void =>
    out.send(notificationText(method, params), announcer.eventId());
  for (const kind of announcer.due(announcer.versions, session.listed)) notify(listChanged(kind));
  // Resources are watched only while a stream is held, so after a gap any of them may have changed.
  if (session.holder || !place) for (const uri of watched) notify(RESOURCE_UPDATED, { uri });
  if (TRAITS[client.revision].primingEvents) out.prime(announcer.eventId());
  out.heartbeat();

  if (!place) {
    out.end(Math.min(FIRST_RETRY_MS + Math.max(idleMs - IDLE_MS, 0) / 4, LAST_RETRY_MS));
    // Only a session with a holder notes its requests, and those are what earn it a stream again.
    background.defer(() =>
      session.holder ? sessions.touch(session, 'poll') : sessions.set(session, { holder: 'none' }),
    );
    return;
  }

  const presence = new Presence(gateway.settings.host, out);
  const rotateAt = rotationTime(incoming.invocation, clock.now());
  const ending = (present: Session, now: number): Ending | undefined => {
    if (presence.hasGone(present, now)) return 'gone';
    if (now - present.activeAt >= longestIdleMs) return 'idle';
    return now >= rotateAt ? 'rotated' : undefined;
  };
  const stream = new HeldStream(
    gateway,
    { incoming, out, target, clearance, place, announcer },
    {
      notify,
      subscriber: (present) => sessionSubscriber(gateway, present, out),
      turn: async (turn) => ending(turn.session as Session, clock.now()),
      finish: async (how) => out.end(RETRY_MS[how]),
    },
  );
  background.defer(() => stream.hold());
}

/** Makes this the session's one stream, which ends any other. */
async function attach(gateway: Gateway, session: Session, place: Place): Promise<void> {
  const { sessions, background } = gateway;
  const { lease } = place;
  try {
    const attached = await sessions.attach(session, lease.id, lease.holder);
    if (!attached) throw sessionEnded();
    // A stream that has rotated needn't be told to end.
    if (attached.wasHolder !== lease.follows)
      background.defer(() => sessions.tellHolder({ channel: session.channel, heldIn: attached.wasHeldIn }));
  } catch (error) {
    await placesOf(gateway).giveUp(place);
    throw error;
  }
}
