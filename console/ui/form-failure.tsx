import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { ApiError } from '../api/request';

/**
 * Why the form around it was refused. It calls the field at fault by its label, and goes once the form is edited.
 * A control is found by its `name`, which must be the API's field or the last part of its path.
 */
export function FormFailure({ error }: { error: Error | null | undefined }): ReactNode {
  const notice = useRef<HTMLDivElement>(null);
  const [mended, setMended] = useState<Error>();
  const [label, setLabel] = useState<string>();

  useLayoutEffect(() => {
    const form = notice.current?.closest('form');
    if (!form || !error) return;
    const control = controlAtFault(form, error);
    setLabel(control?.labels?.[0]?.textContent ?? undefined);
    control?.setAttribute('aria-invalid', 'true');
    const unmark = (): void => control?.removeAttribute('aria-invalid');
    const mend = (): void => {
      unmark();
      // After React has seen the event: a render before then would reset a controlled field.
      setTimeout(() => setMended(error));
    };
    form.addEventListener('input', mend, { once: true });
    return () => {
      unmark();
      form.removeEventListener('input', mend);
    };
  }, [error]);

  if (!error || error === mended) return null;
  return (
    <div ref={notice} className="notice bad" role="alert">
      {label ? relabel(error.message, label) : error.message}
    </div>
  );
}

function controlAtFault(form: HTMLFormElement, error: Error): HTMLInputElement | undefined {
  const path = (error instanceof ApiError && error.path) || [];
  const controls = [...form.querySelectorAll<HTMLInputElement>('[name]')];
  return path.flatMap((step) => controls.filter(({ name }) => name === step)).at(-1);
}

/** The API's message starts with the quoted path, which may end in a list's index or a map's key. */
function relabel(message: string, label: string): string {
  const [, path, fault] = /^'([^']*)' (.*)$/s.exec(message) ?? [];
  if (path === undefined) return `${label}: ${message}`;
  const index = /\[(\d+)\]$/.exec(path)?.[1];
  return index ? `${label}: entry ${Number(index) + 1} ${fault}` : `${label} ${fault}`;
}
