/** Reads the audit table's partitions, whose sort keys begin with a time, as one sequence: newest first, in pages. */
import type { Platform } from '../store/platform';
import { isExpired, type Key } from '../store/tables';
import { timeKey } from './record-id';

type Item = Key & { readonly ttl: number };

const FIRST_READ = 8;
export const LARGEST_READ = 256;
/** What one page may cost, so that it is answered within API Gateway's 30 seconds and Lambda's 6 MB. */
const PAGE_BUDGET = { examined: 20_000, ms: 10_000, bytes: 2 * 1024 * 1024 };

export interface PageRequest {
  /** Both are inclusive, in milliseconds since the epoch. */
  readonly since?: number;
  readonly until?: number;
  readonly cursor?: string;
  readonly limit: number;
}

/** A page may be short, even empty, and still have a next one. */
export interface Page<T> {
  readonly items: T[];
  readonly next_cursor: string | null;
}

/** Sort keys from `from` up to, but not including, `before`. */
export interface Range {
  readonly from: string;
  readonly before: string;
}

export function rangeOf({ since = 0, until = Infinity, cursor }: PageRequest): Range {
  const end = timeKey(until + 1);
  return { from: timeKey(since), before: cursor && cursor < end ? cursor : end };
}

/** Reads little at first, because most partitions of a merge give only their head. */
export async function* newestFirst<T extends Item>(
  { store }: Platform,
  pk: string,
  range: Range,
  firstRead = FIRST_READ,
): AsyncGenerator<T> {
  for (let size = firstRead, { before } = range; range.from < before; size = Math.min(size * 2, LARGEST_READ)) {
    let read = 0;
    for await (const item of store.query<T>('audit', {
      KeyConditionExpression: 'pk = :pk AND sk BETWEEN :from AND :before',
      ExpressionAttributeValues: { ':pk': pk, ':from': range.from, ':before': before },
      ScanIndexForward: false,
      Limit: size,
    })) {
      if (item.sk < before) yield item;
      before = item.sk;
      if (++read === size) break;
    }
    if (read < size) return;
  }
}

/** @param parallel How many of the sources make their first read at once. */
export async function* merge<T extends Key>(sources: readonly AsyncIterator<T>[], parallel: number): AsyncGenerator<T> {
  const heads: { item: T; source: AsyncIterator<T> }[] = [];
  const advance = async (source: AsyncIterator<T>): Promise<void> => {
    const { done, value: item } = await source.next();
    if (!done) heads.splice(heads.findLastIndex((head) => head.item.sk < item.sk) + 1, 0, { item, source });
  };
  for (let at = 0; at < sources.length; at += parallel)
    await Promise.all(sources.slice(at, at + parallel).map(advance));
  for (let newest = heads.pop(); newest; newest = heads.pop()) {
    yield newest.item;
    await advance(newest.source);
  }
}

/** @param pick The record to show for an item, or undefined to leave it out. */
export async function readPage<T extends Item, Shown>(
  { clock }: Platform,
  history: AsyncIterable<T>,
  limit: number,
  pick: (item: T) => Shown | undefined,
): Promise<Page<Shown>> {
  const startedAt = clock.now();
  const items: Shown[] = [];
  let [examined, bytes] = [0, 0];
  let last: string | undefined;
  for await (const item of history) {
    const shown = isExpired(item, startedAt) ? undefined : pick(item);
    const spent =
      examined >= PAGE_BUDGET.examined || bytes >= PAGE_BUDGET.bytes || clock.now() - startedAt >= PAGE_BUDGET.ms;
    if (last && (spent || (shown && items.length === limit))) return { items, next_cursor: last };
    if (shown) {
      items.push(shown);
      bytes += Buffer.byteLength(JSON.stringify(shown));
    }
    examined++;
    last = item.sk;
  }
  return { items, next_cursor: null };
}
