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
    const item = await store.get<Item>('sessions', key, CACHE_MS);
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

    async clear({ sessionId }) {
      await store.delete('sessions', key, {
        ConditionExpression: 'handshake.sessionId = :stale',
        ExpressionAttributeValues: { ':stale': sessionId },
      });
    },
  };
}
