/** For an action that may outlast its view: it must not then navigate, nor fail in silence. */
import { useEffect, useState } from 'react';
import { announce } from '../ui/toasts';

interface Presence {
  readonly isShown: boolean;
  /** An `onError`, for a failure that the view would have shown. */
  announceIfGone(error: Error): void;
}

/** @param failure Leads the announcement: `The policy was not saved`. */
export function useShown(failure: string): Presence {
  const [presence] = useState(() => ({
    isShown: true,
    announceIfGone: ({ message }: Error): void => {
      if (!presence.isShown) announce(`${failure}: ${message}`, 'bad');
    },
  }));
  useEffect(() => {
    presence.isShown = true;
    return () => {
      presence.isShown = false;
    };
  }, [presence]);
  return presence;
}
