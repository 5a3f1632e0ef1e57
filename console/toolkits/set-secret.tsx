import { type ClipboardEvent, type ReactNode, useRef, useState } from 'react';
import { isSecretName, SECRET_NAME_RULE } from '../../lambda/secrets/references';
import { useAction } from '../api/action';
import { ApiError, path, request } from '../api/request';
import { useShown } from '../editing/use-shown';
import { Action, Form, Input, TextArea } from '../ui/fields';
import { FormFailure } from '../ui/form-failure';
import { Card } from '../ui/layout';
import { announce } from '../ui/toasts';

export function SetSecret({ at, names }: { at: string; names: readonly string[] }): ReactNode {
  const [name, setName] = useState('');
  const [value, setValue] = useState('');
  const [hasLines, setHasLines] = useState(false);
  const view = useShown('The secret was not stored');
  const nameField = useRef<HTMLInputElement>(null);
  const store = useAction({
    mutationFn: async (secret: { name: string; value: string }) => {
      // The name goes in the path, where the API would refuse it as a bad path.
      if (!isSecretName(secret.name)) throw new ApiError(`'name' ${SECRET_NAME_RULE}`, undefined, ['name']);
      // The value is sent as it was typed, spaces and all.
      await request('PUT', at + path`/${secret.name}`, { body: { value: secret.value } });
    },
    onError: view.announceIfGone,
    onSuccess: (_outcome, stored) => {
      announce(`Stored the secret ${stored.name}`);
      if (stored.name !== name || stored.value !== value) return;
      setName('');
      setValue('');
      setHasLines(false);
      nameField.current?.focus();
    },
  });
  // A password field would drop the line breaks of a PEM key, unseen.
  const keepLines = (event: ClipboardEvent<HTMLInputElement>): void => {
    const pasted = event.clipboardData.getData('text');
    if (!pasted.trim().includes('\n')) return;
    event.preventDefault();
    const { selectionStart, selectionEnd } = event.currentTarget;
    setValue(value.slice(0, selectionStart ?? 0) + pasted + value.slice(selectionEnd ?? 0));
    setHasLines(true);
  };
  const valueField = {
    name: 'value',
    label: 'Value',
    required: true,
    value,
    onChange: ({ target }: { target: { value: string } }) => setValue(target.value),
  };
  const replaces = names.includes(name);
  return (
    <Card title="Set a secret">
      <Form onSubmit={() => store.mutate({ name, value })}>
        <Input
          ref={nameField}
          name="name"
          label="Name"
          required
          className="mono"
          hint={replaces ? 'Calls use the new value within a second. The old one is lost.' : undefined}
          value={name}
          onChange={({ target }) => setName(target.value.trim())}
        />
        {hasLines ? (
          <TextArea {...valueField} className="masked" autoComplete="off" autoFocus hint="Its line breaks are kept." />
        ) : (
          <Input {...valueField} type="password" autoComplete="new-password" onPaste={keepLines} />
        )}
        <FormFailure error={store.error} />
        <div className="actions">
          <Action busy={store.busy}>{replaces ? 'Replace secret' : 'Add secret'}</Action>
        </div>
      </Form>
    </Card>
  );
}
