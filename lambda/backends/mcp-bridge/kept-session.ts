/** Keeps an upstream session in the sessions table, so that a client finds its state there from any process. */
import type { Platform } from '../../store/platform';
import { isExpired, type Key, toTtl } from '../../store/tables';
import type { Handshake, KeptSession } from './visit';

const LIFETIME_MS = 7 * 24 * 3_600_000;
/** An out-of-date copy costs one refused request, after which the item is read again. */
const CACHE_MS = 5 * 60_000;

interface Item extends Key {
  readonly handshake: Handshake;
  readonly ttl: number;
}

/** @param id A digest of the client's session and of everything that the upstream session was opened with. */
export function keptSession({ store, clock }: Platform, id: string): KeptSession {
  const key = { pk: `upstream#${id}`, sk: 'session' };

  async function read(): Promise<Handshake | undefined> {
    let item = await store.get<Item>('sessions', key, CACHE_MS);
    // Any response may replace a cookie, in any process.
    if (item?.handshake.cookies) item = await store.get<Item>('sessions', key, 0);
    return item && !isExpired(item, clock.now()) ? item.handshake : undefined;
  }

  return {
    read,

    async fill(handshake) {
      const item: Item = { ...key, handshake, ttl: toTtl(clock.now() + LIFETIME_MS) };
      const written = await store.put('sessions', item, {
        ConditionExpression: 'attribute_not_exists(pk) OR #ttl <= :now',
        ExpressionAttributeNames: { '#ttl': 'ttl' },
        ExpressionAttributeValues: { ':now': toTtl(clock.now()) },
      });
      return written ? handshake : ((await read()) ?? handshake);
    },

    async saveCookies(session, cookies) {
      const { ConditionExpression, ExpressionAttributeValues } = holds(session);
      await store.update('sessions', key, {
        UpdateExpression: 'SET handshake.cookies = :cookies',
        ConditionExpression,
        ExpressionAttributeValues: { ...ExpressionAttributeValues, ':cookies': cookies ?? '' },
      });
    },

    async clear(stale) {
      await store.delete('sessions', key, holds(stale));
    },
  };
}

/** A session that has no id is known by its cookies. */
function holds({ sessionId, cookies }: Handshake) {
  return {
    ConditionExpression: `handshake.${sessionId === undefined ? 'cookies' : 'sessionId'} = :known`,
    ExpressionAttributeValues: { ':known': sessionId ?? cookies },
  };
}
