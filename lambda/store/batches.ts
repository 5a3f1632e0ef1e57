/** DynamoDB's batch calls, with their size limits and unprocessed items taken care of. */
import { setTimeout as delay } from 'node:timers/promises';
import {
  BatchGetCommand,
  type BatchGetCommandInput,
  BatchWriteCommand,
  type BatchWriteCommandInput,
  type DynamoDBDocumentClient,
} from '@aws-sdk/lib-dynamodb';
import type { Key } from './tables';

export interface Address {
  readonly tableName: string;
  readonly key: Key;
}

export type WriteRequest = NonNullable<BatchWriteCommandInput['RequestItems']>[string][number];

export const MAX_BATCH_READS = 100;
const MAX_BATCH_WRITES = 25;
const PARALLEL_BATCHES = 8;
const MAX_STALLS = 8;
/** DynamoDB throws one of these, and names no unprocessed items, when it could take none of a batch. */
const THROTTLES = ['ProvisionedThroughputExceededException', 'ThrottlingException', 'RequestLimitExceeded'];

export function addressId({ tableName, key }: Address): string {
  return `${tableName}\n${key.pk}\n${key.sk}`;
}

/** Consistent reads across tables in one request. The answers are in the order of `addresses`. */
export async function readBatch(
  db: DynamoDBDocumentClient,
  addresses: readonly Address[],
): Promise<(Key | undefined)[]> {
  let pending: NonNullable<BatchGetCommandInput['RequestItems']> = {};
  // DynamoDB refuses a repeated key, and a loader whose cache was cleared while a batch gathered lets one through.
  for (const { tableName, key } of new Map(addresses.map((each) => [addressId(each), each])).values()) {
    pending[tableName] ??= { ConsistentRead: true, Keys: [] };
    pending[tableName].Keys?.push({ pk: key.pk, sk: key.sk });
  }
  const found = new Map<string, Key>();
  await untilProcessed(async () => {
    const { Responses = {}, UnprocessedKeys = {} } = await db.send(new BatchGetCommand({ RequestItems: pending }));
    for (const [tableName, items] of Object.entries(Responses)) {
      for (const item of items as Key[]) found.set(addressId({ tableName, key: item }), item);
    }
    const left = Object.entries(UnprocessedKeys);
    pending = Object.fromEntries(left.map(([tableName, { Keys }]) => [tableName, { Keys, ConsistentRead: true }]));
    return left.reduce((sum, [, { Keys = [] }]) => sum + Keys.length, 0);
  });
  return addresses.map((address) => found.get(addressId(address)));
}

export async function writeBatches(
  db: DynamoDBDocumentClient,
  tableName: string,
  requests: readonly WriteRequest[],
): Promise<void> {
  let next = 0;
  const worker = async (): Promise<void> => {
    while (next < requests.length) {
      let pending = requests.slice(next, next + MAX_BATCH_WRITES);
      next += MAX_BATCH_WRITES;
      await untilProcessed(async () => {
        const { UnprocessedItems } = await db.send(new BatchWriteCommand({ RequestItems: { [tableName]: pending } }));
        pending = UnprocessedItems?.[tableName] ?? [];
        return pending.length;
      });
    }
  };
  await Promise.all(Array.from({ length: PARALLEL_BATCHES }, worker));
}

/** Repeats `attempt`, which says how many items are left, and backs off while it makes no headway. */
async function untilProcessed(attempt: () => Promise<number>): Promise<void> {
  for (let before = Infinity, stalls = 0; ; ) {
    let cause: Error | undefined;
    const left = await attempt().catch((error: Error) => {
      if (!THROTTLES.includes(error.name)) throw error;
      cause = error;
      return before;
    });
    if (left === 0) return;
    stalls = left < before ? 0 : stalls + 1;
    if (stalls === MAX_STALLS) throw cause ?? new Error(`DynamoDB keeps leaving ${left} items of a batch unprocessed`);
    before = left;
    await delay(Math.random() * 20 * 2 ** stalls);
  }
}
