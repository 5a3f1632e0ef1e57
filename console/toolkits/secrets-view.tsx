import { type ReactNode, useRef, useState } from 'react';
import { isMoved, referenceTo } from '../../lambda/secrets/references';
import { useAction } from '../api/action';
import { useRead } from '../api/reads';
import { path, request } from '../api/request';
import { Confirm } from '../ui/confirm';
import { Action, Form, Input } from '../ui/fields';
import { FormFailure } from '../ui/form-failure';
import { Card } from '../ui/layout';
import { Loaded } from '../ui/states';
import { announce } from '../ui/toasts';
import { useOpenToolkit } from './toolkit-frame';

export function SecretsView(): ReactNode {
  const at = `${useOpenToolkit().at}/secrets`;
  const names = useRead<string[]>(at);
  const [doomed, setDoomed] = useState<string>();
  const remove = async (name: string): Promise<void> => {
    await request('DELETE', at + path`/${name}`);
    announce(`Deleted the secret ${name}`);
  };
  return (
    <div className="stack narrow">
      <p className="muted">
        A tool or a source refers to one as <code>{referenceTo('NAME')}</code>. No one can read a value back.
      </p>
      <Card title="Secrets">
        {names.data?.length === 0 && <p className="muted">None yet.</p>}
        <Loaded read={names}>
          {(all) =>
            all.map((name) => (
              <div key={name} className="line">
                <div className="grow">
                  <code className="clip">{name}</code>
                  {isMoved(name) && <small>A credential that was written in a definition</small>}
                </div>
                <button type="button" className="danger" aria-label={`Delete ${name}`} onClick={() => setDoomed(name)}>
                  Delete…
                </button>
              </div>
            ))
          }
        </Loaded>
      </Card>
      <SetSecret at={at} names={names.data ?? []} />
      {doomed && (
        <Confirm
          open
          onClose={() => setDoomed(undefined)}
          title={`Delete ${doomed}?`}
          consequence="Its value is lost, and a revision that uses it can't be rolled back to."
          verb="Delete secret"
          act={() => remove(doomed)}
        />
      )}
    </div>
  );
}

function SetSecret({ at, names }: { at: string; names: readonly string[] }): ReactNode {
  const [name, setName] = useState('');
  const [value, setValue] = useState('');
  const nameField = useRef<HTMLInputElement>(null);
  const store = useAction({
    // The value is sent as it was typed, spaces and all.
    mutationFn: (secret: { name: string; value: string }) =>
      request('PUT', at + path`/${secret.name}`, { body: { value: secret.value } }),
    onSuccess: (_outcome, stored) => {
      announce(`Stored the secret ${stored.name}`);
      if (stored.name !== name || stored.value !== value) return;
      setName('');
      setValue('');
      nameField.current?.focus();
    },
  });
  const replaces = names.includes(name);
  return (
    <Card title="Set a secret">
      <Form onSubmit={() => store.mutate({ name, value })}>
        <Input
          ref={nameField}
          label="Name"
          required
          className="mono"
          hint={replaces ? 'Calls use the new value within a second. The old one is lost.' : undefined}
          value={name}
          onChange={({ target }) => setName(target.value.trim())}
        />
        <Input
          name="value"
          label="Value"
          type="password"
          autoComplete="new-password"
          required
          hint="For one with line breaks, use mcpgw secret set."
          value={value}
          onChange={({ target }) => setValue(target.value)}
        />
        <FormFailure error={store.error} />
        <div className="actions">
          <Action busy={store.busy}>{replaces ? 'Replace secret' : 'Add secret'}</Action>
        </div>
      </Form>
    </Card>
  );
}
