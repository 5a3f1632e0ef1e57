/** Finds a tool by the shortened name under which a connection to several toolkits shows it. */
import { LRUCache } from 'lru-cache';
import { shortenedName } from '../../core/shown-name';
import type { RevisionChange } from '../registry';
import type { BlobBatch, Blobs } from './blobs';
import type { Link } from './chain';
import { NameIndex } from './name-index';

const CACHED_NAMES = 20_000;

export class ShortNames {
  /** For revisions that were stored without the index. */
  private readonly derived = new LRUCache<string, ReadonlyMap<string, string>>({
    maxSize: CACHED_NAMES,
    sizeCalculation: ({ size }) => size + 1,
  });

  constructor(private readonly blobs: Blobs) {}

  async find(id: string, incarnation: string, link: Link, shortened: string): Promise<string | undefined> {
    if (link.shortened) return new NameIndex(this.blobs, incarnation, link.shortened.root).get(shortened);
    const key = incarnation + link.tools;
    const names = this.derived.get(key) ?? (await derive(this.blobs, id, incarnation, link));
    this.derived.set(key, names);
    return names.get(shortened);
  }
}

/** The index of the revision after `parent`. Its new items go into `batch`. */
export async function nextShortNames(
  blobs: Blobs,
  batch: BlobBatch,
  id: string,
  parent: Link | undefined,
  tools: RevisionChange['tools'],
): Promise<Link['shortened']> {
  const changes = new Map<string, string | undefined>(
    parent && !parent.shortened ? await derive(blobs, id, batch.incarnation, parent) : [],
  );
  const index = new NameIndex(blobs, batch.incarnation, parent?.shortened?.root);
  await Promise.all(
    Array.from(tools, async ([name, record]) => {
      const shortened = shortenedName(id, name);
      // An edit leaves the name as it is, and so needs no new items.
      if (shortened && !(record && (await index.get(shortened)))) changes.set(shortened, record && name);
    }),
  );
  return { root: await index.with(changes, batch) };
}

/** Reads the tools' names, but none of their definitions. */
async function derive(blobs: Blobs, id: string, incarnation: string, link: Link): Promise<Map<string, string>> {
  const names = new Map<string, string>();
  for (const [name] of await new NameIndex(blobs, incarnation, link.tools).entries()) {
    const shortened = shortenedName(id, name);
    if (shortened) names.set(shortened, name);
  }
  return names;
}
