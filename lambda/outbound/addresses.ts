/** Which IP addresses a connection may go to. */
import ipaddr from 'ipaddr.js';
import { LRUCache } from 'lru-cache';

export type AddressRule = (address: string) => boolean;

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
/** The instance metadata service's and its neighbours' IPv6 addresses, which lie in the private range. */
const AWS_LOCAL_IPV6 = ipaddr.parseCIDR('fd00:ec2::/32');

/** A backend that is named by its address has it judged at every call. */
const kinds = new LRUCache<string, 'public' | 'loopback' | 'other'>({
  max: 256,
  memoMethod(address) {
    const parsed = ipaddr.process(address);
    const range = parsed.range();
    if (range === 'loopback') return range;
    return range === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(GLOBAL_IPV6)) ? 'public' : 'other';
  },
});

export function isPublicAddress(address: string): boolean {
  return kinds.memo(address) === 'public';
}

export function isLoopbackAddress(address: string): boolean {
  return kinds.memo(address) === 'loopback';
}

/**
 * The addresses of a private network. However wide its CIDRs are, they don't reach the relay's own machine:
 * link-local addresses never count, and loopback only in a CIDR that holds nothing else.
 */
export function insideCidrs(cidrs: readonly string[]): AddressRule {
  const blocks = cidrs.map((cidr) => ipaddr.parseCIDR(cidr));
  return (address) => {
    const parsed = ipaddr.process(address);
    const range = parsed.range();
    if (range === 'linkLocal' || range === 'unspecified') return false;
    if (parsed.kind() === 'ipv6' && parsed.match(AWS_LOCAL_IPV6)) return false;
    return blocks.some(([base, bits]) => {
      if (base.kind() !== parsed.kind() || !parsed.match(base, bits)) return false;
      return range !== 'loopback' || (base.range() === 'loopback' && bits >= (base.kind() === 'ipv4' ? 8 : 128));
    });
  };
}

/** A URL's host as sockets want it: an IPv6 address loses its brackets. */
export function hostOf(url: URL): string {
  return url.hostname.startsWith('[') ? url.hostname.slice(1, -1) : url.hostname;
}
