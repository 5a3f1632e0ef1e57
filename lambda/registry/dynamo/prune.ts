/**
 * Removes a toolkit's old revisions, and the items that no other revision uses. It takes no lock and may stop anywhere.
 *
 * It starts an epoch, and then rewrites the pointer, so that any writer who missed the epoch loses its race. From
 * there on a new revision can use only what the pointer reached then, and items of this epoch or a later one. Whatever
 * is neither stays unused for good, however late it is deleted.
 */
import { GatewayError } from '../../core/errors';
import { FRESH_MS } from '../../core/limits';
import { quote } from '../../core/names';
import type { Platform } from '../../store/platform';
import type { Store } from '../../store/store';
import type { Key } from '../../store/tables';
import type { Pruned, PruneOptions, StoredToolkit } from '../registry';
import { type BlobItem, type Blobs, blobPartitions, type Ref, refIn } from './blobs';
import { type Link, linksUpTo, readChain } from './chain';
import { startEpoch } from './epoch';
import { NameIndex } from './name-index';
import { editPointer, type Live, readPointer } from './pointer';
import { documentsOf } from './sources';

/** Other processes serve from a pointer for a moment after it is replaced, and must find its items. */
const GRACE_MS = 3 * FRESH_MS;
const AT_ONCE = 200;

export async function pruneRevisions(
  { store, clock }: Pick<Platform, 'store' | 'clock'>,
  blobs: Blobs,
  { id, incarnation }: StoredToolkit,
  { oldest, dryRun, deadline }: PruneOptions,
): Promise<Pruned> {
  const epoch = dryRun ? Infinity : await startEpoch(store, incarnation);
  const pointer = dryRun ? await readPointer(store, id) : (await editPointer(store, id, (state) => state)).pointer;
  const live = pointer?.state.incarnation === incarnation && pointer.state.live;
  if (!live) throw new GatewayError('not_found', `Toolkit ${quote(id)} was deleted or replaced during this request`);

  const { head } = live;
  const kept = await readChain(store, incarnation, head, head.number, head.number - oldest + 1);
  const used = await refsUsed(blobs, incarnation, live, kept);
  const graceLeft = Date.parse(live.updated.at) + GRACE_MS - clock.now();
  if (!dryRun && graceLeft > 0) await clock.sleep(Math.min(graceLeft, GRACE_MS));

  const sweep = new Sweep(store, dryRun, () => clock.now() >= deadline);
  const keptHashes = new Set(kept.map(({ hash }) => hash));
  const numbers = new Set<number>();
  // The revisions go before their items, so that any which can still be found is whole.
  await sweep.remove(linksUpTo(store, incarnation, head.number), ({ number, hash }) => {
    if (number < oldest) numbers.add(number);
    return !keptHashes.has(hash);
  });
  if (sweep.complete) {
    const isUnused = (item: BlobItem): boolean => (item.epoch ?? 0) < epoch && !used.has(refIn(item));
    await Promise.all(blobPartitions(incarnation).map((pk) => sweep.remove(itemsIn(store, pk), isUnused)));
  }
  return { revisions: numbers.size, items: sweep.items, complete: sweep.complete };
}

/** Reads each index item once however many revisions share it, and no tool's definition. */
async function refsUsed(blobs: Blobs, incarnation: string, live: Live, links: readonly Link[]): Promise<Set<Ref>> {
  const used = new Set<Ref>();
  // Apart, since a bucket's values are refs in one kind of index and not in the others.
  const [toolNodes, otherNodes] = [new Set<Ref>(), new Set<Ref>()];
  const visit = (root: Ref | undefined, seen: Set<Ref>): Promise<string[]> =>
    new NameIndex(blobs, incarnation, root).visit(seen);

  await visit(live.disabled, otherNodes);
  for (let from = 0; from < links.length; from += AT_ONCE) {
    const visits = links.slice(from, from + AT_ONCE).map(async ({ sections, tools, shortened }) => {
      const [records] = await Promise.all([visit(tools, toolNodes), visit(shortened?.root, otherNodes)]);
      for (const ref of [...records, ...Object.values(sections)]) used.add(ref);
    });
    await Promise.all(visits);
  }
  for (const section of new Set(links.map(({ sections }) => sections.sources))) {
    for (const { ref } of await documentsOf(blobs, incarnation, section)) used.add(ref);
  }
  return new Set([...used, ...toolNodes, ...otherNodes]);
}

function itemsIn(store: Store, pk: string): AsyncGenerator<BlobItem> {
  return store.query<BlobItem>('tools', {
    KeyConditionExpression: 'pk = :pk',
    ExpressionAttributeValues: { ':pk': pk },
    ProjectionExpression: 'pk, sk, epoch',
  });
}

/** Deletes as it goes, so that the next pruning carries on where the deadline stopped this one. */
class Sweep {
  items = 0;
  complete = true;

  constructor(
    private readonly store: Store,
    private readonly dryRun: boolean,
    private readonly isLate: () => boolean,
  ) {}

  async remove<T extends Key>(items: AsyncIterable<T>, isUnused: (item: T) => boolean): Promise<void> {
    const found: Key[] = [];
    for await (const item of items) {
      this.complete &&= !this.isLate();
      if (!this.complete) break;
      if (isUnused(item) && found.push(item) === AT_ONCE) await this.delete(found.splice(0));
    }
    await this.delete(found);
  }

  private async delete(keys: readonly Key[]): Promise<void> {
    if (!this.dryRun) await this.store.deleteMany('tools', keys);
    this.items += keys.length;
  }
}
