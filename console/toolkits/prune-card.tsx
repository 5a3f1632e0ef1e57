import type { ReactNode } from 'react';
import type { z } from 'zod';
import type { prunedAnswer } from '../../lambda/admin/schemas/answers';
import { useAction } from '../api/action';
import { path, request } from '../api/request';
import { Confirm } from '../ui/confirm';
import { Action, Form, Input, type Values } from '../ui/fields';
import { FormFailure } from '../ui/form-failure';
import { count } from '../ui/format';
import { Card } from '../ui/layout';
import { announce } from '../ui/toasts';

type Pruned = z.output<typeof prunedAnswer>;

/** Counts first, and then removes no more than it showed. */
export function PruneCard({ id }: { id: string }): ReactNode {
  const at = path`/revisions/${id}/prune`;
  const plan = useAction({
    mutationFn: ({ number }: Values) =>
      request<Pruned>('POST', at, { query: { dry_run: true }, body: { keep: number('keep') } }),
  });
  const prune = async (): Promise<void> => {
    const { revisions, complete } = await request<Pruned>('POST', at, { body: { before: plan.data?.before } });
    if (!complete) throw new Error('Time ran out with more to free. Prune again to carry on.');
    announce(`Pruned ${count(revisions, 'revision')}`);
  };
  return (
    <Card title="Prune old revisions">
      <Form onSubmit={plan.mutate}>
        <div className="inline-form">
          <Input name="keep" label="Revisions to keep" type="number" required min={1} />
          <Action busy={plan.busy}>Prune…</Action>
        </div>
        <FormFailure error={plan.error} />
      </Form>
      {plan.data && (
        <Confirm
          open
          onClose={plan.reset}
          title={`Prune ${plan.data.complete ? '' : 'at least '}${count(plan.data.revisions, 'revision')}?`}
          consequence={`Nothing before revision ${plan.data.before} can be read or rolled back to again.`}
          verb="Prune revisions"
          act={prune}
        />
      )}
    </Card>
  );
}
