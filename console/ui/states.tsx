/** Loading, empty and failed: what a view shows when it has nothing else to show. */
import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useOutage } from '../api/outage';
import type { Tone } from './badge';

interface Read<T> {
  readonly data: T | undefined;
  readonly error: Error | null;
  refetch(): unknown;
}

/** What was read stays up if a later read fails, so that an edit in progress is never lost to it. */
export function Loaded<T>({ read, children }: { read: Read<T>; children: (data: T) => ReactNode }): ReactNode {
  const { data, refetch } = read;
  // The frame's notice speaks for every read that an outage fails.
  const error = useOutage() ? null : read.error;
  return (
    <>
      {error && (
        <Notice tone="bad">
          <p>{error.message}</p>
          <button type="button" onClick={() => refetch()}>
            Try again
          </button>
        </Notice>
      )}
      {data === undefined ? !read.error && <Loading /> : children(data)}
    </>
  );
}

export function Loading({ children = 'Loading…' }: { children?: string }): ReactNode {
  return (
    <p className="loading" role="status">
      {children}
    </p>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export function Notice({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <div className={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      {children}
    </div>
  );
}

export function Failure({ error }: { error: Error | null | undefined }): ReactNode {
  return error && <Notice tone="bad">{error.message}</Notice>;
}

export function More({ pages }: { pages: UseInfiniteQueryResult<unknown> }): ReactNode {
  if (!pages.hasNextPage) return null;
  return (
    <button type="button" className="more" onClick={() => pages.fetchNextPage({ cancelRefetch: false })}>
      {pages.isFetchingNextPage ? 'Loading…' : 'Load older'}
    </button>
  );
}
