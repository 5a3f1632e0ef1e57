/** A deleted toolkit's tombstone, and the collection of its items when DynamoDB expires it. */
import { randomId } from '../../core/digest';
import { secretsPartition } from '../../secrets/secret-store';
import type { Platform } from '../../store/platform';
import { type Key, toTtl } from '../../store/tables';
import { blobPartitions } from './blobs';
import { chainPartition } from './chain';
import { editPointer } from './pointer';

export interface Tombstone extends Key {
  readonly incarnation: string;
  readonly ttl: number;
}

const TOMBSTONE_PREFIX = 'tombstone#';

export function newTombstone(id: string, incarnation: string, expiresAt: number): Tombstone {
  return { pk: id, sk: TOMBSTONE_PREFIX + randomId(8), incarnation, ttl: toTtl(expiresAt) };
}

/** Takes the old image of any item removed from the toolkits table. It is safe to repeat. */
export async function collectExpired({ store }: Pick<Platform, 'store'>, removed: object): Promise<void> {
  const { pk: id, sk, incarnation } = removed as Tombstone;
  if (!sk?.startsWith(TOMBSTONE_PREFIX)) return;

  // First rule out a restore, so that none can succeed while its items are going.
  const { pointer } = await editPointer(store, id, (state) =>
    state?.previous?.tombstone === sk ? { ...state, previous: undefined } : undefined,
  );
  // It was restored, and is live or waits on a later tombstone.
  if ([pointer?.state.incarnation, pointer?.state.previous?.incarnation].includes(incarnation)) return;

  const partitions = [secretsPartition(incarnation), chainPartition(incarnation), ...blobPartitions(incarnation)];
  await Promise.all(
    partitions.map(async (pk) => {
      const keys = store.query('tools', {
        KeyConditionExpression: 'pk = :pk',
        ExpressionAttributeValues: { ':pk': pk },
        ProjectionExpression: 'pk, sk',
      });
      const found: Key[] = [];
      for await (const key of keys) {
        // Deleting as it goes lets a retry carry on where a time-out stopped it.
        if (found.push(key) === 200) await store.deleteMany('tools', found.splice(0));
      }
      await store.deleteMany('tools', found);
    }),
  );
}
