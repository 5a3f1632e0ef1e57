/** `POST` and `DELETE` on `/mcp`. A request is answered on its own response, with or without a session. */

import type { Scope } from '../calls/scope';
import { stringifyJson } from '../core/json';
import { FRESH_MS } from '../core/limits';
import { onceEach } from '../core/once';
import type { ClientProfile } from '../mcp/client';
import { UNNAMED_REVISION } from '../mcp/revisions';
import type { RpcRequest } from '../mcp/rpc';
import { needsFreshRead } from '../protocol/dispatch';
import { checkStorable, negotiate } from '../protocol/handshake';
import { checkBatching, type Envelope } from '../protocol/messages';
import { needsOf } from '../protocol/needs';
import { listVersions } from '../sessions/announcer';
import { ownerOf, profileOf, type Session } from '../sessions/sessions';
import { authorize } from './authorize';
import { enter, enterSession } from './enter';
import type { Gateway } from './gateway';
import type { Conversation } from './in-flight';
import { type Incoming, SESSION_HEADER, type Target } from './incoming';
import { checkArgumentHeaders, checkStandardHeaders } from './mirrored-headers';
import { receive } from './receive';
import { respond } from './respond';
import { checkProposedRevision, namedRevision, statelessClient } from './stateless';

const negotiated = onceEach(profileOf);

export async function streamablePost(gateway: Gateway, incoming: Incoming): Promise<void> {
  const target = incoming.target('/mcp');
  let envelope: Envelope;
  let stateless: ClientProfile | undefined;
  try {
    envelope = incoming.envelope();
    [stateless] = envelope.requests.map((request) => statelessClient(incoming, request));
    for (const message of envelope.messages) {
      if ('method' in message) checkStandardHeaders(incoming, message, stateless !== undefined);
    }
  } catch (error) {
    // Clients probe with any body for the 401 that starts their sign-in.
    await authorize(gateway, target, { needs: [], requests: 0, maxAgeMs: FRESH_MS });
    throw error;
  }
  const [first] = envelope.requests;
  const initializing = !stateless && first?.method === 'initialize';
  const sessionId = stateless || initializing ? undefined : incoming.header(SESSION_HEADER);
  const maxAgeMs = envelope.requests.some(needsFreshRead) ? 0 : FRESH_MS;
  const terms = { needs: needsOf(envelope.requests), requests: envelope.requests.length, maxAgeMs };
  const { clearance, session } = await enter(gateway, target, sessionId, terms);

  if (initializing) return respond(gateway, await initialize(gateway, incoming, target, clearance, first), envelope);
  const client = stateless ?? handshakeClient(incoming, session);
  checkBatching(envelope, client.revision);
  if (session) await receive(gateway, session, envelope);
  if (!first) return void incoming.reply.code(202).send();

  const conversation = { incoming, clearance, client, session };
  if (stateless && first.method === 'subscriptions/listen')
    return (await import('./listen')).listen(gateway, conversation, target, first);
  for (const request of envelope.requests) await checkArgumentHeaders(conversation, request, stateless !== undefined);
  return respond(gateway, conversation, envelope);
}

export async function streamableDelete(gateway: Gateway, incoming: Incoming): Promise<void> {
  const { session } = await enterSession(gateway, incoming, incoming.target('/mcp'), []);
  await gateway.sessions.end(session);
  await gateway.callWatch.alert(session.channel);
  incoming.reply.send({});
}

/** What was negotiated outranks the header, which some clients fill with their own newest revision. */
function handshakeClient(incoming: Incoming, session: Session | undefined): ClientProfile {
  const revision = namedRevision(incoming) ?? UNNAMED_REVISION;
  return (session && negotiated(session)) ?? { revision, capabilities: {} };
}

async function initialize(
  { sessions }: Gateway,
  incoming: Incoming,
  { toolkitIds, resource }: Target,
  clearance: Scope,
  request: RpcRequest,
): Promise<Conversation> {
  checkProposedRevision(incoming, request);
  const client = negotiate(request.params);
  checkStorable(client);
  const { id, channel } = sessions.mint();
  const session = await sessions.create(channel, {
    transport: 'streamable',
    callerId: clearance.caller.id,
    owner: ownerOf(clearance),
    toolkitIds,
    resource,
    listed: await listVersions(clearance),
    client: stringifyJson(client),
  });
  incoming.reply.header(SESSION_HEADER, id);
  return { incoming, clearance, client, session };
}
