/** `subscriptions/listen`: the held stream of a stateless client. */
import { randomId } from '../core/digest';
import { isJsonObject, type JsonObject, stringifyJson } from '../core/json';
import { LIMITS } from '../core/limits';
import { LIST_KINDS } from '../definitions/toolkit';
import { META } from '../mcp/revisions';
import { metaOf, notificationText, type RpcRequest } from '../mcp/rpc';
import { statelessResult } from '../protocol/dispatch';
import { invalidParams } from '../protocol/exchange';
import { Announcer } from '../sessions/announcer';
import { portTo } from './client-port';
import { EventStream } from './event-stream';
import type { Gateway } from './gateway';
import { HeldStream, listChanged, rotationTime } from './held-stream';
import type { Conversation } from './in-flight';
import type { Target } from './incoming';
import { placesOf } from './place';
import { RESOURCE_UPDATED, watchable } from './resource-watch';

/** This revision has no ping, so where the host reports no disconnect, only time can end an abandoned stream. */
const UNWATCHED_LIFE_MS = 5 * 60_000;

export async function listen(
  gateway: Gateway,
  { incoming, clearance, client }: Conversation,
  target: Target,
  { id, params }: RpcRequest,
): Promise<void> {
  const { clock, background } = gateway;
  const filter = params?.notifications;
  if (!isJsonObject(filter))
    throw invalidParams("'params.notifications' must be an object, such as {toolsListChanged: true}");
  const kinds = LIST_KINDS.filter((kind) => filter[`${kind}ListChanged`] === true);
  const uris = [...(await watchable(clearance, requestedUris(filter), client, clock.now())).keys()];
  const wanted = [...kinds.map(listChanged), ...(uris.length > 0 ? [RESOURCE_UPDATED] : [])];
  const { invocation } = incoming;
  const place = wanted.length > 0 && (await placesOf(gateway).take('listen', randomId(), clearance, invocation));

  const out = new EventStream(incoming);
  const _meta = { [META.subscriptionId]: id };
  const finish = async (): Promise<void> => {
    out.send(stringifyJson({ jsonrpc: '2.0', id, result: statelessResult({ _meta }) }));
    out.end();
  };
  const honoured = {
    ...Object.fromEntries(kinds.map((kind) => [`${kind}ListChanged`, true])),
    resourceSubscriptions: uris.length > 0 ? uris : undefined,
  };
  out.send(
    notificationText('notifications/subscriptions/acknowledged', { _meta, notifications: place ? honoured : {} }),
  );
  if (!place) return finish();

  const lifeMs = gateway.settings.host.reportsDisconnect ? Infinity : UNWATCHED_LIFE_MS;
  const endAt = Math.min(clock.now() + lifeMs, rotationTime(invocation, clock.now()));
  const notify = (method: string, fields?: JsonObject): void => {
    if (!wanted.includes(method) || (method === RESOURCE_UPDATED && out.congested)) return;
    const meta = metaOf(fields);
    out.send(notificationText(method, { ...fields, _meta: { ...meta, ..._meta } }));
  };
  const subscriber = uris.length > 0 ? { uris, client: { ...portTo(gateway.inbox, client), notify } } : undefined;
  const stream = new HeldStream(
    gateway,
    { incoming, out, target, clearance, place, announcer: new Announcer(place.lease.versions) },
    { notify, subscriber: () => subscriber, turn: async () => (clock.now() >= endAt ? 'idle' : undefined), finish },
  );
  background.defer(() => stream.hold());
}

function requestedUris({ resourceSubscriptions: uris = [] }: JsonObject): string[] {
  if (Array.isArray(uris) && uris.length <= LIMITS.subscriptions && uris.every((uri) => typeof uri === 'string'))
    return uris;
  throw invalidParams(
    `'params.notifications.resourceSubscriptions' must be a list of at most ${LIMITS.subscriptions} URIs`,
  );
}
