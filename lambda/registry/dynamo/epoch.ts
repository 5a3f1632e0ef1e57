/**
 * Each pruning starts an epoch, which goes into the ref of every value written from then on. So no writer can bring
 * back a ref that is being freed, or skip a write because it remembers that ref: the same value gets a new one.
 * The counter has an item of its own, so that it never goes back, whoever rewrites the pointer.
 */
import type { Store } from '../../store/store';
import { FORMAT_VERSION, type Key } from '../../store/tables';
import { chainPartition } from './chain';

type Counter = Key & { readonly epoch: number };

function counterKey(incarnation: string): Key {
  return { pk: chainPartition(incarnation), sk: 'epoch' };
}

/** A writer must ask after it has read the pointer that it will replace. */
export async function readEpoch(store: Store, incarnation: string): Promise<number> {
  return (await store.get<Counter>('tools', counterKey(incarnation)))?.epoch ?? 0;
}

export async function startEpoch(store: Store, incarnation: string): Promise<number> {
  const counter = await store.update<Counter>('tools', counterKey(incarnation), {
    UpdateExpression: 'ADD epoch :one SET #format = :format',
    ExpressionAttributeNames: { '#format': 'format' },
    ExpressionAttributeValues: { ':one': 1, ':format': FORMAT_VERSION },
  });
  return (counter as Counter).epoch;
}
