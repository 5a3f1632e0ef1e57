import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useId, useRef, useState } from 'react';
import type { Versioned } from '../api/request';
import { Form, type Values } from '../ui/fields';
import { Loaded } from '../ui/states';
import { announce } from '../ui/toasts';
import { ConfirmBreaking } from './confirm-breaking';
import { LeaveGuard } from './leave-guard';
import { SaveBar } from './save-bar';
import { type Editable, useEdit } from './use-edit';

interface EditFormProps<T> extends Pick<Editable<T>, 'noun' | 'review' | 'write'> {
  readonly read: () => Promise<Versioned<T>>;
  readonly fromValues: (values: Values) => T;
  /** The fields, filled in with what was read. */
  readonly children: (initial: T) => ReactNode;
}

/** A form over something that exists. It reads once, when it opens: a save leaves its text and its focus alone. */
export function EditForm<T>(props: EditFormProps<T>): ReactNode {
  const opened = useQuery({ queryKey: [useId()], queryFn: props.read, staleTime: 'static', gcTime: 0 });
  return <Loaded read={opened}>{({ value }) => <OpenForm {...props} initial={value} />}</Loaded>;
}

function OpenForm<T>({
  noun,
  read,
  review,
  write,
  fromValues,
  initial,
  children,
}: EditFormProps<T> & { initial: T }): ReactNode {
  const [unsaved, setUnsaved] = useState(false);
  const typedSinceSubmit = useRef(false);
  const onSaved = (): void => {
    setUnsaved(typedSinceSubmit.current);
    announce(`Saved the ${noun}`);
  };
  const edit = useEdit(initial, { noun, read, review, write, onSaved });
  const onInput = (): void => {
    typedSinceSubmit.current = true;
    setUnsaved(true);
  };
  const onSubmit = (values: Values): void => {
    typedSinceSubmit.current = false;
    edit.save(() => fromValues(values));
  };
  return (
    <>
      <Form onInput={onInput} onSubmit={onSubmit}>
        {children(initial)}
        <SaveBar edit={edit} verb={`Save ${noun}`} />
      </Form>
      <ConfirmBreaking hold={edit.hold} verb={`Save ${noun}`} />
      <LeaveGuard unsaved={unsaved} />
    </>
  );
}
