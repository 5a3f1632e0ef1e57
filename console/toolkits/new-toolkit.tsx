import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { useAction } from '../api/action';
import { path, request } from '../api/request';
import { useShown } from '../editing/use-shown';
import { Confirm } from '../ui/confirm';
import { Action, Cancel, Form, Input, TextArea, type Values } from '../ui/fields';
import { FormFailure } from '../ui/form-failure';
import { Heading } from '../ui/layout';
import { Notice } from '../ui/states';
import { announce } from '../ui/toasts';
import { Restore, readDeleted, useDeleted } from './deleted-toolkits';

export function NewToolkit(): ReactNode {
  const navigate = useNavigate();
  const [id, setId] = useState('');
  const [asking, setAsking] = useState<Values>();
  const view = useShown('The toolkit was not created');
  const wasDeleted = useDeleted().some((each) => each.id === id);

  const create = async ({ text }: Values): Promise<void> => {
    const body = { id: text('id'), name: text('name'), description: text('description') };
    const created = await request<{ id: string }>('POST', '/toolkits', { body });
    if (view.isShown) await navigate(path`/toolkits/${created.id}/tools`);
    else announce(`Created ${created.id}`);
  };
  const submit = useAction({
    mutationFn: async (values: Values) => {
      // Read afresh, since nothing undoes this.
      if (!(await readDeleted()).some((each) => each.id === values.text('id'))) return create(values);
      view.announceIfGone(new Error('a deleted toolkit has its id.'));
      setAsking(values);
    },
    onError: view.announceIfGone,
  });
  return (
    <div className="stack narrow">
      <Heading title="New toolkit" parent={{ label: 'Toolkits', to: '/toolkits' }} />
      <Form onSubmit={submit.mutate}>
        <Input
          name="id"
          label="Id"
          required
          className="mono"
          hint="Part of its address. It can't be changed later."
          onChange={({ target }) => setId(target.value.trim())}
        />
        {wasDeleted && (
          <Notice tone="warn">
            <p>A deleted toolkit has this id. Creating another ends it for good.</p>
            <Restore id={id} />
          </Notice>
        )}
        <Input name="name" label="Name" hint="By default, the id." />
        <TextArea name="description" label="Description" />
        <FormFailure error={submit.error} />
        <div className="actions">
          <Action busy={submit.busy}>Create toolkit</Action>
          <Cancel to="/toolkits" busy={submit.busy} />
        </div>
      </Form>
      <Confirm
        open={asking !== undefined}
        onClose={() => setAsking(undefined)}
        title={`Replace the deleted ${id}?`}
        consequence="It goes for good, with its revisions and its secrets. The new toolkit inherits nothing."
        verb="Create toolkit"
        act={() => asking && create(asking)}
      />
    </div>
  );
}
