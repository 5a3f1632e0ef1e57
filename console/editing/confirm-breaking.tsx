import type { ReactNode } from 'react';
import { Notes } from '../releases/changes';
import { Confirm } from '../ui/confirm';
import { count } from '../ui/format';
import type { Hold } from './use-edit';

/** Keep it outside the form that it asks about: React would pass the dialog's submit event up to that. */
export function ConfirmBreaking({ hold, verb }: { hold: Hold | undefined; verb: string }): ReactNode {
  if (!hold) return null;
  return (
    <Confirm
      open
      onClose={hold.dismiss}
      title={`Make ${count(hold.breaking.length, 'breaking change')}?`}
      consequence="Calls that work today may fail afterwards."
      verb={verb}
      act={hold.proceed}
    >
      <Notes title="Breaking for clients" tone="bad" notes={hold.breaking} />
    </Confirm>
  );
}
