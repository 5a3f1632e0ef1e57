/** How far a connection depends on who is calling. */
import type { Caller } from '../core/caller';
import type { Json } from '../core/json';
import { attributesRead } from '../secrets/caller-attributes';
import { namesOf, referencesIn } from '../secrets/references';
import type { ConnectionConfig } from './config';
import { wayOf } from './sign-in/table';

/** All that the backend learns of this caller. Whatever is kept between calls to it must be keyed by them. */
export function callerTerms(connection: { url?: string; config: ConnectionConfig }, caller: Caller): Json[] {
  const attributes = attributesRead(connection, caller);
  return wayOf(connection.config.auth)?.way.perCaller ? [...attributes, caller.id] : attributes;
}

/** What can be sent on nobody's behalf. */
export function withoutCaller(config: ConnectionConfig): ConnectionConfig {
  const shared = (fields: ConnectionConfig['headers']): ConnectionConfig['headers'] =>
    fields &&
    Object.fromEntries(Object.entries(fields).filter(([, text]) => referencesIn(text, 'caller').length === 0));
  const { auth } = config;
  const needsCaller = wayOf(auth)?.way.perCaller || namesOf({ config: { auth } }, 'caller').length > 0;
  return {
    ...config,
    headers: shared(config.headers),
    query: shared(config.query),
    auth: needsCaller ? undefined : auth,
  };
}
