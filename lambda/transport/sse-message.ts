/** `POST /mcp/message`: answers 202, runs the requests, and leaves their replies in the session's mailbox. */

import type { Scope } from '../calls/scope';
import { randomId } from '../core/digest';
import { GatewayError, hasCode } from '../core/errors';
import { stringifyJson } from '../core/json';
import { FRESH_MS } from '../core/limits';
import type { ClientProfile } from '../mcp/client';
import { isRevision, OLDEST_REVISION, TRAITS } from '../mcp/revisions';
import { errorText, type RpcRequest, toRpcError } from '../mcp/rpc';
import { needsFreshRead } from '../protocol/dispatch';
import { checkStorable, negotiate } from '../protocol/handshake';
import { checkBatching, type Envelope } from '../protocol/messages';
import { type Needs, needsOf } from '../protocol/needs';
import { MESSAGE_SEPARATOR, Outbox } from '../sessions/outbox';
import { profileOf, requireOwn, type Session, sessionEnded } from '../sessions/sessions';
import { authorize } from './authorize';
import { clearanceAfter, inTurn } from './batch';
import type { Gateway } from './gateway';
import { type Conversation, InFlight } from './in-flight';
import { type Incoming, VERSION_HEADER } from './incoming';
import { receive } from './receive';
import { Shed } from './seat';

/** The call has run, so its reply is worth waiting out a spell of throttling for. */
const REPLY_RETRY_MS = [200, 1_000, 3_000];

export async function sseMessage(gateway: Gateway, incoming: Incoming): Promise<void> {
  const id = incoming.query('sessionId');
  if (!id) throw new GatewayError('invalid_request', "The URL needs the 'sessionId' from the stream's endpoint event");
  // Refused now, since the requests run after the 202.
  incoming.schemas();
  incoming.discovery();
  const session = await gateway.sessions.find(id);
  if (session?.transport !== 'sse') throw sessionEnded();
  const envelope = incoming.envelope();
  try {
    await accept(gateway, incoming, session, envelope);
  } catch (error) {
    if (!(hasCode(error, 'rate_limited') || error instanceof Shed) || !gateway.uncountedWrites.take(session.channel))
      throw error;
    await refuseOnStream(gateway, incoming, session, envelope.requests, error);
  }
  incoming.reply.code(202).send('Accepted');
}

async function accept(gateway: Gateway, incoming: Incoming, known: Session, envelope: Envelope): Promise<void> {
  const { admission, sessions, background } = gateway;
  const { requests } = envelope;
  const [first] = requests;
  const clearance = await enter(gateway, incoming, known, needsOf(requests), requests);
  const newcomer = first?.method === 'initialize' ? negotiate(first.params) : undefined;
  if (newcomer) checkStorable(newcomer);
  if (newcomer) await sessions.introduce(known, newcomer);
  if (envelope.batch)
    checkBatching(envelope, clientOf(incoming, (await sessions.read(known.channel)) ?? known).revision);

  await receive(gateway, known, envelope);

  const calls = requests.map((request) => ({ request, name: randomId(8) }));
  const ids = Object.fromEntries(calls.map(({ request, name }) => [name, stringifyJson(request.id)]));
  const seat = first && gateway.seating.seat(incoming, clearance, requests);
  if (!seat) return;
  const session = await admission.admit(known, ids).catch((error) => {
    seat.leave();
    throw error;
  });
  const conversation = { incoming, clearance, client: clientOf(incoming, session), session };
  const arrivedAt = gateway.clock.now();
  background.defer(() =>
    inTurn(calls, ({ request, name }) =>
      seat.run(() => answer(gateway, conversation, request, name, arrivedAt)),
    ).finally(seat.leave),
  );
}

/** @param counted The requests that count against the rate limit. */
async function enter(
  gateway: Gateway,
  incoming: Incoming,
  session: Session,
  needs: Needs,
  counted: readonly RpcRequest[] = [],
): Promise<Scope> {
  const target = {
    credential: incoming.credential() ?? session.queryKey,
    toolkitIds: session.toolkitIds,
    resource: session.resource,
    requestId: incoming.invocation.requestId,
    discovery: incoming.discovery(),
  };
  const maxAgeMs = counted.some(needsFreshRead) ? 0 : FRESH_MS;
  const clearance = await authorize(gateway, target, { needs, requests: counted.length, maxAgeMs });
  requireOwn(session, clearance);
  return clearance;
}

/** A client that reconnected doesn't initialize again: only its header can tell what it reads. */
function clientOf(incoming: Incoming, session: Session): ClientProfile {
  const profile = profileOf(session);
  if (profile && session.initialized) return profile;
  const named = incoming.header(VERSION_HEADER);
  const revision = isRevision(named) && !TRAITS[named].stateless ? named : OLDEST_REVISION;
  return { capabilities: {}, logLevel: session.logLevel, ...profile, revision };
}

async function answer(
  gateway: Gateway,
  conversation: Required<Conversation>,
  request: RpcRequest,
  call: string,
  arrivedAt: number,
): Promise<void> {
  const outbox = new Outbox(gateway.mailbox, gateway.log, conversation.session, call);
  const clearance = await clearanceAfter(gateway.clock.now() - arrivedAt, conversation.clearance, () =>
    enter(gateway, conversation.incoming, conversation.session, needsOf([request])),
  );
  const reply =
    clearance instanceof GatewayError
      ? errorText(request.id, toRpcError(clearance))
      : (await new InFlight(gateway, { ...conversation, clearance }, request, outbox).run(arrivedAt))?.text;
  for (const waitMs of REPLY_RETRY_MS) {
    try {
      return await outbox.finish(reply);
    } catch (err) {
      gateway.log.warn({ err }, 'A reply for an SSE client could not be stored yet');
      await gateway.clock.sleep(waitMs);
    }
  }
  await outbox.finish(reply).catch((err) => gateway.log.error({ err }, 'A reply for an SSE client was lost'));
}

/** Some clients never recover from a 429 or 503 on this route, so the refusal is a JSON-RPC error on the stream. */
async function refuseOnStream(
  gateway: Gateway,
  incoming: Incoming,
  session: Session,
  requests: readonly RpcRequest[],
  refusal: GatewayError,
): Promise<void> {
  const { mailbox, log, sessions, clock } = gateway;
  // The limit may have stopped the first check before it came to whose session this is.
  await enter(gateway, incoming, session, []);
  const errors = requests.map(({ id }) => errorText(id, toRpcError(refusal)));
  await new Outbox(mailbox, log, session, randomId(8)).finish(errors.join(MESSAGE_SEPARATOR));
  // A holder that finds this mark as it closes the session reads once more, so the letter will be seen.
  if (!(await sessions.set(session, { wasRefused: true, seenAt: clock.now() }))) throw sessionEnded();
}
