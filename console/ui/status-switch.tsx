import { Switch } from '@base-ui/react/switch';
import { type ReactNode, useState } from 'react';
import { useAction } from '../api/action';
import type { Status } from '../api/answers';
import { request } from '../api/request';
import { Confirm } from './confirm';
import { announce } from './toasts';

interface StatusSwitchProps {
  /** The path of the toolkit or tool. */
  readonly at: string;
  readonly name: string;
  readonly status: Status;
  /** What switching it off does. */
  readonly consequence: string;
}

export function StatusSwitch({ at, name, status, consequence }: StatusSwitchProps): ReactNode {
  const [asking, setAsking] = useState(false);
  const turn = async (to: Status): Promise<void> => {
    await request('PATCH', at, { body: { status: to } });
    announce(`${name} is ${to}`);
  };
  const enable = useAction({ mutationFn: () => turn('enabled'), onError: ({ message }) => announce(message, 'bad') });
  return (
    <>
      <Switch.Root
        className="switch"
        aria-label={`${name} enabled`}
        checked={status === 'enabled'}
        onCheckedChange={(on) => (on ? enable.mutate() : setAsking(true))}
      >
        <Switch.Thumb />
      </Switch.Root>
      <Confirm
        open={asking}
        onClose={() => setAsking(false)}
        title={`Disable ${name}?`}
        consequence={consequence}
        verb="Disable"
        act={() => turn('disabled')}
      />
    </>
  );
}
