/** The grammar of a policy's `allowed_targets`: what the outbound side knows, and the backends that go by name. */
import { WAYS } from '../outbound/sign-in/table';
import { isConnectionEntry } from '../outbound/targets';
import { backendOf, ENDPOINT_TYPES } from './table';

export function targetFault(entry: string): string | undefined {
  const named = ENDPOINT_TYPES.flatMap((type) => backendOf(type).namedTarget ?? []);
  const isNamed = named.some(
    ({ kind, name }) => entry.startsWith(`${kind}:`) && name.test(entry.slice(kind.length + 1)),
  );
  const signIns = Object.values(WAYS).flatMap(({ policyEntry }) => policyEntry ?? []);
  if (isNamed || isConnectionEntry(entry) || signIns.some(({ pattern }) => pattern.test(entry))) return undefined;
  const forms = [...named.map(({ kind }) => `'${kind}:NAME'`), ...signIns.map(({ form }) => form)].join(', ');
  return `must be an origin with no path ('https://api.example.com', 'https://*.example.com'), ${forms} or 'network:NAME'`;
}
