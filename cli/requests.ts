/** What several commands do around a request to the admin API. */
import { AdminError, type RequestOptions } from '../lambda/admin-client/client';
import type { Context } from './context';

/** Follows `next_cursor` until there are `most` items, or no more. It says so if it leaves some out. */
export async function collect<T>(
  { admin, terminal }: Context,
  path: string,
  query: RequestOptions['query'] = {},
  most = Infinity,
): Promise<T[]> {
  const items: T[] = [];
  let cursor: string | undefined;
  const readPages = async (): Promise<void> => {
    do {
      const options = { query: { ...query, cursor, limit: Math.min(most - items.length, 100) } };
      const page = await admin.get<{ items: T[]; next_cursor: string | null }>(path, options);
      items.push(...page.items);
      cursor = page.next_cursor ?? undefined;
    } while (cursor !== undefined && items.length < most);
  };
  await terminal.during('Reading', readPages());
  if (cursor !== undefined) terminal.remark(`Only the first ${most} are shown. Raise --limit to see more.`);
  return items;
}

export async function unlessNotFound<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof AdminError && error.code === 'not_found') return undefined;
    throw error;
  }
}

/** The fields that were given, for a request that needs at least one. */
export function changes<T extends object>(fields: T): Partial<T> {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  if (given.length === 0) throw new Error('Nothing to change. --help lists the flags.');
  return Object.fromEntries(given) as Partial<T>;
}
