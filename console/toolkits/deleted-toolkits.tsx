/** The toolkits that can still be restored, wherever one is met. */
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import type { DeletedToolkit, Outcome } from '../../cli/answers';
import { useAction } from '../api/action';
import { path, request } from '../api/request';
import { useShown } from '../editing/use-shown';
import { Action } from '../ui/fields';
import { count } from '../ui/format';
import { Card } from '../ui/layout';
import { Time } from '../ui/time';
import { announce, announceWarnings } from '../ui/toasts';

export function readDeleted(): Promise<DeletedToolkit[]> {
  return request('GET', '/toolkits', { query: { deleted: true, details: true } });
}

/** Empty for a team, which may neither list nor restore them. */
export function useDeleted(enabled = true): readonly DeletedToolkit[] {
  return useQuery({ queryKey: ['deleted toolkits'], queryFn: readDeleted, enabled }).data ?? [];
}

export function DeletedToolkits({
  title,
  toolkits,
}: {
  title: string;
  toolkits: readonly DeletedToolkit[];
}): ReactNode {
  if (toolkits.length === 0) return null;
  return (
    <Card title={title}>
      {toolkits.map(({ id, name, tool_count, restorable_until }) => (
        <div key={id} className="line">
          <div className="grow">
            <p className="clip">
              {name} {name !== id && <code className="muted">{id}</code>}
            </p>
            <small>
              {count(tool_count, 'tool')}. It goes for good <Time at={restorable_until} />.
            </small>
          </div>
          <Restore id={id} />
        </div>
      ))}
    </Card>
  );
}

export function Restore({ id }: { id: string }): ReactNode {
  const navigate = useNavigate();
  const view = useShown(`${id} was not restored`);
  const restore = useAction({
    mutationFn: () => request<Outcome>('POST', path`/toolkits/${id}/restore`),
    onSuccess: async ({ warnings }) => {
      announce(`Restored ${id}`);
      announceWarnings(warnings);
      if (view.isShown) await navigate(path`/toolkits/${id}/tools`);
    },
    onError: ({ message }) => announce(message, 'bad'),
    once: true,
  });
  return (
    <Action className="button" aria-label={`Restore ${id}`} busy={restore.busy} onClick={() => restore.mutate()}>
      Restore
    </Action>
  );
}
