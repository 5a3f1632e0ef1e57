/** All that a connection reaches: its own URL, and whatever signing in needs. */
import type { ConnectionConfig } from './config';
import { permitUrl, type Rules, type TargetPolicy } from './permit';
import { parseUrl } from './urls';

/** Refuses a connection unless the policy allows all of it. */
export function permitConnection(rules: Rules, policy: TargetPolicy, url: URL, config: ConnectionConfig): void {
  permitUrl(rules, policy, url, config);
  permitSignIn(rules, policy, config);
}

export function permitSignIn(rules: Rules, policy: TargetPolicy, { auth }: ConnectionConfig): void {
  if (typeof auth !== 'object') return;
  permitUrl(rules, policy, parseUrl(auth.token_url, 'config.auth.token_url'), { network: auth.network });
}

/** The entries of `allowed_targets` that would allow it. */
export function entriesFor(url: string, { auth, network }: ConnectionConfig): string[] {
  const entries = [entryFor(url, network)];
  if (typeof auth === 'object') entries.push(entryFor(auth.token_url, auth.network));
  else if (auth?.startsWith('sigv4:')) entries.push(`sigv4:${auth.split(':')[1]}:${new URL(url).hostname}`);
  return entries;
}

function entryFor(url: string, network: string | undefined): string {
  if (network !== undefined) return `network:${network}`;
  const { protocol, host } = new URL(url);
  return `${protocol}//${host}`;
}
