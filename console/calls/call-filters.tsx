/** The filters live in the URL, under the names that the API gives them. */
import { type ReactNode, useEffect, useRef } from 'react';
import { useSearchParams } from 'react-router';
import { RECORDED_METHODS } from '../../lambda/audit/audit';
import { Form, Input, Select, type Values } from '../ui/fields';

export const FILTERS = ['tool', 'method', 'caller', 'errors', 'state', 'revision', 'since', 'until'] as const;

const OUTCOMES = [
  ['', 'Any'],
  ['true', 'Errors'],
  ['false', 'Successes'],
] as const;

const METHODS = [['', 'Any'] as const, ...RECORDED_METHODS.map((method) => [method, method] as const)];

const STATES = [
  ['', 'Any'],
  ['running', 'Running'],
  ['finished', 'Finished'],
  ['unfinished', 'Never finished'],
] as const;

export function CallFilters({ children }: { children: ReactNode }): ReactNode {
  const [params, setParams] = useSearchParams();
  const form = useRef<HTMLFormElement>(null);

  // The fields follow the URL without being replaced, so that the keyboard keeps its place.
  useEffect(() => {
    for (const name of FILTERS) {
      const field = form.current?.elements.namedItem(name) as HTMLInputElement;
      const value = params.get(name) ?? '';
      field.value = isTime(name) ? toLocalTime(value) : value;
    }
  }, [params]);

  const apply = ({ text }: Values): void => {
    const given = FILTERS.flatMap((name) => {
      const value = text(name);
      return value ? [[name, isTime(name) ? new Date(value).toISOString() : value]] : [];
    });
    setParams(Object.fromEntries(given));
  };
  const submit = (): void => form.current?.requestSubmit();
  return (
    <Form ref={form} className="filters" role="search" aria-label="Filters" onSubmit={apply}>
      <Input name="tool" label="Tool" placeholder="Exact name" />
      <Select name="method" label="Method" options={METHODS} onChange={submit} />
      <Input name="caller" label="Caller" placeholder="key:…" />
      <Select name="errors" label="Outcome" options={OUTCOMES} onChange={submit} />
      <Select name="state" label="State" options={STATES} onChange={submit} />
      <Input name="revision" label="Revision" type="number" min={1} />
      <Input name="since" label="From" type="datetime-local" max="9999-12-31T23:59" />
      <Input name="until" label="To" type="datetime-local" max="9999-12-31T23:59" />
      <div className="actions">
        <button type="submit">Filter</button>
        {children}
      </div>
    </Form>
  );
}

function isTime(name: string): boolean {
  return name === 'since' || name === 'until';
}

/** As a `datetime-local` field holds it. */
function toLocalTime(iso: string): string {
  const date = new Date(iso);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 16) ?? '';
}
