/** What the views do: every write goes through this, so that it runs once however it is pressed. */
import { type UseMutationOptions, type UseMutationResult, useMutation } from '@tanstack/react-query';
import { useRef } from 'react';

interface ActionOptions<Result, Input> extends UseMutationOptions<Result, Error, Input> {
  /** Once it has succeeded it stays busy until it is reset: for an action whose form then goes away. */
  readonly once?: boolean;
}

export type Act<Result, Input> = Pick<
  UseMutationResult<Result, Error, Input>,
  'data' | 'error' | 'variables' | 'isIdle' | 'isPending' | 'isSuccess' | 'reset'
> & {
  /** Does nothing while the action is busy. */
  mutate(input: Input): void;
  readonly busy: boolean;
};

export function useAction<Result, Input = void>(options: ActionOptions<Result, Input>): Act<Result, Input> {
  const { once = false, ...rest } = options;
  const mutation = useMutation(rest);
  // A second press can come before the render that shows the first.
  const taken = useRef(false);
  const release = (): void => {
    taken.current = false;
  };
  return {
    ...mutation,
    busy: mutation.isPending || (once && mutation.isSuccess),
    mutate(input) {
      if (taken.current) return;
      taken.current = true;
      mutation.mutateAsync(input).then(once ? undefined : release, release);
    },
    reset() {
      release();
      mutation.reset();
    },
  };
}
