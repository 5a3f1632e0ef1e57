/** Saves an edit unless someone else has changed the same thing since it began. */
import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { stringifyJson } from '../../lambda/core/json';
import { hasCode, type Versioned } from '../api/request';

export interface Editable<T> {
  /** As it is now; undefined if it has been removed. */
  read(): Promise<Versioned<T | undefined>>;
  /** Resolves to what `read` would now give, on which the next save is based. */
  write(edited: T, ifMatch: string | undefined, current: T | undefined): Promise<T>;
  onSaved(edited: T): void;
}

export interface Collision {
  readonly before: unknown;
  readonly after: unknown;
}

export interface Edit<T> {
  /** Takes a function, so that text which can't be read is reported like any other failure. */
  save(edited: () => T): void;
  readonly busy: boolean;
  readonly error: Error | null;
  /** What the other person did. Once it has been shown, saving again replaces their change. */
  readonly collision: Collision | undefined;
}

const MOST_ATTEMPTS = 3;

export function useEdit<T>(initial: T | undefined, { read, write, onSaved }: Editable<T>): Edit<T> {
  const [base, setBase] = useState(initial);
  const [collision, setCollision] = useState<Collision>();

  const attempt = async (edited: T, number: number): Promise<void> => {
    const { value, etag } = await read();
    if (stringifyJson([value]) !== stringifyJson([base])) {
      setCollision({ before: base, after: value });
      return setBase(value);
    }
    try {
      setBase(await write(edited, etag, value));
    } catch (error) {
      // A revision covers the whole toolkit, so the write that got in between may be to something else.
      if (hasCode(error, 'precondition_failed') && number < MOST_ATTEMPTS) return attempt(edited, number + 1);
      throw error;
    }
    setCollision(undefined);
    onSaved(edited);
  };
  const { mutate, isPending, error } = useMutation({ mutationFn: async (edited: () => T) => attempt(edited(), 1) });
  return { save: mutate, busy: isPending, error, collision };
}
