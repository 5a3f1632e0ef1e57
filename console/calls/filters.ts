/** The filters live in the URL, under the names that the API gives them. This turns them into fields, and back. */
import { callerFilter, withoutSecret } from '../../cli/callers';

const MINUTE_MS = 60_000;

export const FIELDS = ['toolkit', 'tool', 'method', 'caller', 'errors', 'state', 'revision', 'since', 'until'] as const;
export type Field = (typeof FIELDS)[number];

export function queryOf(params: URLSearchParams): Record<string, string> {
  return Object.fromEntries([...FIELDS, 'key_name'].map((name) => [name, params.get(name) ?? '']));
}

export function filterOf(field: Field, text: string): Record<string, string> {
  if (field === 'caller') return callerFilter(text);
  if (field === 'since') return { since: new Date(text).toISOString() };
  // The field names a minute, and means all of it.
  if (field === 'until') return { until: new Date(Date.parse(text) + MINUTE_MS - 1).toISOString() };
  return { [field]: withoutSecret(text) };
}

export function textOf(field: Field, params: URLSearchParams): string {
  const value = params.get(field) ?? '';
  if (field === 'caller') return params.get('key_name') ?? value;
  return field === 'since' || field === 'until' ? toLocalTime(value) : value;
}

/** As a `datetime-local` field holds it. */
function toLocalTime(iso: string): string {
  const date = new Date(iso);
  return new Date(date.getTime() - date.getTimezoneOffset() * MINUTE_MS).toJSON()?.slice(0, 16) ?? '';
}
