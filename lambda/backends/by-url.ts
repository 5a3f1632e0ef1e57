/** What the backends have in common whose `endpoint_url` is a URL. */
import { refuseInvalid } from '../core/errors';
import { entriesFor } from '../outbound/connection-targets';
import type { Backend, Endpoint } from './backend';

export const CONNECTING = ['headers', 'auth', 'network', 'timeout_ms', 'retry'] as const;

export const reachedByUrl: Pick<Backend, 'target' | 'policyEntries'> = {
  target: ({ endpoint_url = '' }) => originAsWritten(endpoint_url),
  policyEntries: ({ endpoint_url = '' }, config) => entriesFor(endpoint_url, config),
};

export function requireEndpoint({ endpoint_url }: Endpoint, type: string): string {
  return endpoint_url || refuseInvalid(`endpoint_url is required for a tool of type '${type}'`);
}

export function originAsWritten(url: string): string {
  return (/^[^/]*\/\/[^/?#]*/.exec(url)?.[0] ?? url).toLowerCase();
}
