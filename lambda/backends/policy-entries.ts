/** The grammar of a policy's `allowed_targets`: what the outbound side knows, and the backends that go by name. */
import { isConnectionEntry } from '../outbound/targets';
import { backendOf, ENDPOINT_TYPES } from './table';

export function targetFault(entry: string): string | undefined {
  const named = ENDPOINT_TYPES.flatMap((type) => backendOf(type).namedTarget ?? []);
  const isNamed = named.some(
    ({ kind, name }) => entry.startsWith(`${kind}:`) && name.test(entry.slice(kind.length + 1)),
  );
  if (isNamed || isConnectionEntry(entry)) return undefined;
  const forms = named.map(({ kind }) => `'${kind}:NAME', `).join('');
  return `must be an origin with no path ('https://api.example.com', 'https://*.example.com'), ${forms}'sigv4:SERVICE:HOST' or 'network:NAME'`;
}
