/** Lets a request on `/mcp` in: checks its caller, and finds its session if it names one. */
import type { Clearance } from '../access/access';
import { GatewayError } from '../core/errors';
import { requireOwn, type Session } from '../sessions/sessions';
import type { Gateway } from './gateway';
import { type Incoming, SESSION_HEADER, type Target } from './incoming';
import { namedRevision } from './stateless';

/** The key, the toolkits and the session are read side by side, in one request to the store. */
export async function enter(
  gateway: Gateway,
  target: Target,
  sessionId: string | undefined,
  requests: number,
  maxAgeMs: number,
): Promise<{ clearance: Clearance; session?: Session }> {
  const [clearance, found] = await Promise.all([
    gateway.access.authorize({ ...target, requests, maxAgeMs }),
    sessionId ? gateway.sessions.find(sessionId, maxAgeMs) : undefined,
  ]);
  if (!sessionId) return { clearance };
  return { clearance, session: requireOwn(found?.transport === 'streamable' ? found : undefined, clearance) };
}

/** For `GET` and `DELETE`, which exist only inside a session and are never rate-limited. */
export async function enterSession(
  gateway: Gateway,
  incoming: Incoming,
  target: Target,
): Promise<{ clearance: Clearance; session: Session }> {
  const { clearance, session } = await enter(gateway, target, incoming.header(SESSION_HEADER), 0, 0);
  namedRevision(incoming);
  if (session) return { clearance, session };
  const hint = `POST 'initialize' here and send its Mcp-Session-Id; a client of HTTP+SSE connects to /sse?id=${target.toolkitIds.join('+')}`;
  throw new GatewayError('method_not_allowed', `Without a session this URL takes only POST. ${hint}`, {
    headers: { allow: 'POST' },
  });
}
