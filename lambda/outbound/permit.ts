/** What a toolkit's policy lets it reach. The same functions judge at publish and at each call. */
import { isIP } from 'node:net';
import { GatewayError } from '../core/errors';
import { quote } from '../core/names';
import { onceEach } from '../core/once';
import type { NetworkSettings, Settings } from '../core/settings';
import { hostOf, isLoopbackAddress, isPublicAddress } from './addresses';
import type { ConnectionConfig } from './config';
import { signInTargets } from './sign-in/table';
import type { TargetPolicy } from './target-policy';
import { hostnameOf, matchesNamed, matchesOrigin, parseOrigin, portOf } from './targets';

export type Rules = Pick<Settings, 'defaultTargets' | 'networks' | 'outboundRoleArn'>;

export type { TargetPolicy };

/** Where a connection may go: to public addresses, to whatever the host is, or through a network's relay. */
export type Reach = 'public' | 'unchecked' | NetworkSettings;

const PUBLIC_HTTPS = ['https://*'];
const originsIn = onceEach((entries: readonly string[]) => entries.flatMap((entry) => parseOrigin(entry) ?? []));

/** Undefined if anything goes. */
function entriesOf(rules: Rules, policy: TargetPolicy): readonly string[] | undefined {
  return policy.allowed_targets ?? (rules.defaultTargets === 'anything' ? undefined : PUBLIC_HTTPS);
}

function refuse(entry: string): never {
  const remedy = "The gateway's operator can add it to the policy's allowed_targets.";
  throw new GatewayError('forbidden', `The toolkit's policy doesn't allow ${quote(entry)}. ${remedy}`);
}

/** @param names What one target may be called; the first is shown in the refusal. */
export function permitNamed(rules: Rules, policy: TargetPolicy, kind: string, ...names: string[]): void {
  const entries = entriesOf(rules, policy);
  if (entries && !names.some((name) => matchesNamed(entries, kind, name))) refuse(`${kind}:${names[0]}`);
}

export function permitUrl(rules: Rules, policy: TargetPolicy, url: URL, { network, auth }: ConnectionConfig): Reach {
  const hostKinds = signInTargets(auth).flatMap((target) => ('hostKind' in target ? target.hostKind : []));
  for (const kind of hostKinds) permitNamed(rules, policy, kind, hostnameOf(url), url.host);
  if (network !== undefined) return permitNetwork(rules, policy, network);

  const entries = entriesOf(rules, policy);
  if (!entries) return 'unchecked';
  const matching = originsIn(entries).filter((origin) => matchesOrigin(origin, url));
  if (matching.length === 0 && !(hostKinds.length > 0 && url.protocol === 'https:')) refuse(url.origin);

  const host = hostOf(url);
  if (isIP(host) ? isPublicAddress(host) : !/(^|\.)localhost\.?$/.test(host)) return 'public';
  const namedLiterally = matching.some((origin) => origin.host === url.hostname && origin.port === portOf(url));
  if (namedLiterally && isIP(host) && isLoopbackAddress(host)) return 'unchecked';
  throw notPublic(host);
}

export function notPublic(host: string): GatewayError {
  const remedy = 'A private host is reached through config.network.';
  return new GatewayError('forbidden', `The host ${quote(host)} is not at a public address. ${remedy}`);
}

function permitNetwork(rules: Rules, policy: TargetPolicy, name: string): NetworkSettings {
  permitNamed(rules, policy, 'network', name);
  if (Object.hasOwn(rules.networks, name)) return rules.networks[name] as NetworkSettings;
  throw new GatewayError('invalid_request', `config.network: this gateway has no network named ${quote(name)}`);
}
