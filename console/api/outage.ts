/** Asks every few seconds, while the page is in view, whether the gateway is there. */
import { type Query, queryOptions, useQuery, useQueryClient } from '@tanstack/react-query';
import { useEffect, useRef } from 'react';
import { request } from './request';

const PULSE_MS = 3_000;
/** Enough for a cold start. */
const PATIENCE_MS = 8_000;

// The failure is the query's data, since an error would be cleared during each new attempt.
const PULSE = queryOptions({
  queryKey: ['pulse'],
  queryFn: () =>
    request('GET', '/info', { timeoutMs: PATIENCE_MS }).then(
      () => null,
      ({ message }: Error) => message,
    ),
});

/** Why the gateway can't be used, for as long as that lasts. */
export function useOutage(): string | undefined {
  return useQuery({ ...PULSE, enabled: false }).data ?? undefined;
}

/** Keeps `useOutage` current, and reads everything again when an outage ends. */
export function usePulse(): void {
  const client = useQueryClient();
  const down = Boolean(useQuery({ ...PULSE, refetchInterval: PULSE_MS }).data);
  const wasDown = useRef(false);
  useEffect(() => {
    // A read that hung is given up first, or the new one would wait for it.
    const live = { predicate: (query: Query) => !query.isStatic() };
    if (wasDown.current && !down) void client.cancelQueries(live).then(() => client.invalidateQueries(live));
    wasDown.current = down;
  }, [client, down]);
}
