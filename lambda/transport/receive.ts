import type { Envelope } from '../protocol/messages';
import type { Session } from '../sessions/sessions';
import type { Gateway } from './gateway';

/** Takes the notifications and answers of a POST, and notes that the client is there. */
export async function receive(
  { inbox, sessions, background }: Gateway,
  session: Session,
  envelope: Envelope,
): Promise<void> {
  await Promise.all(envelope.messages.map((message) => inbox.receive(session.channel, message)));
  // A ping proves presence, not use.
  const inUse = envelope.requests.some(({ method }) => method !== 'ping');
  background.defer(() => sessions.touch(session, inUse ? 'request' : 'message'));
}
