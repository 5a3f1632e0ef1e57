/** Checks each request against the present state of its credential, roles and toolkits, then against its rate limit. */

import { LRUCache } from 'lru-cache';
import type { Audit } from '../audit/audit';
import { digest } from '../core/digest';
import { GatewayError, hasCode } from '../core/errors';
import { isToolkitId } from '../core/names';
import { readDirectory } from '../registry/directory';
import type { ToolkitRegistry } from '../registry/registry';
import type { Platform } from '../store/platform';
import type { AccessRequest, Clearance, Credential } from './access';
import { type Asked, anonymousAllowanceId, type Decision, decide, Forbidden, noCredential } from './decide';
import { iamPrincipal } from './iam-principal';
import { verifyKey } from './keys/verify';
import { type Allowance, type OverLimit, RateLimiter } from './limits/rate-limiter';
import { loadVerifier, type Verifier } from './oauth/verifier';
import type { Principal } from './principal';
import { Rights } from './roles/rights';
import { RoleReader } from './roles/role-reader';
import { RoleSet } from './roles/role-set';
import { NO_RULE } from './roles/ruling';

export class Gate {
  private readonly limiter: RateLimiter;
  private readonly roles: RoleReader;
  /** The allowances of each credential and set of toolkits that was granted the last time it came. */
  private readonly granted = new LRUCache<string, readonly Allowance[]>({ max: 5_000 });
  private tokens: Promise<Verifier> | undefined;

  constructor(
    private readonly platform: Platform,
    private readonly registry: ToolkitRegistry,
    private readonly audit: Audit,
  ) {
    this.limiter = new RateLimiter(platform);
    this.roles = new RoleReader(platform.store);
  }

  async pass(request: AccessRequest): Promise<Clearance> {
    const { requests } = request;
    const visitor = `${fingerprint(request.credential)} ${request.toolkitIds.join(' ')}`;
    const expected = this.granted.get(visitor);

    // A returning caller is counted while their key is being read, which saves a wait. Strangers can't cause a write.
    const [decided, counted] = await Promise.allSettled([
      expected ? this.decideAgain(request, visitor) : this.decide(request, 0),
      expected && requests > 0 ? this.limiter.admit(expected, requests) : undefined,
    ]);
    if (counted.status === 'rejected') throw decided.status === 'rejected' ? decided.reason : counted.reason;
    let admission = counted.value;
    if (decided.status === 'rejected') {
      admission?.cancel();
      if (decided.reason instanceof Forbidden) this.recordClosed(request, decided.reason);
      throw decided.reason;
    }

    const { allowances, ...clearance } = decided.value;
    this.granted.set(visitor, allowances);
    if (requests > 0 && !areSame(allowances, expected)) {
      admission?.cancel();
      admission = await this.limiter.admit(allowances, requests);
    }
    if (admission?.refusal) throw this.throttle(request, clearance, admission.refusal);
    return clearance;
  }

  /** Cached reads may grant, but a refusal is confirmed by fresh ones. */
  private async decideAgain(request: AccessRequest, visitor: string): Promise<Decision> {
    try {
      const decision = await this.decide(request, request.maxAgeMs);
      if (request.maxAgeMs === 0 || decision.toolkits.length >= request.toolkitIds.length) return decision;
    } catch (error) {
      this.granted.delete(visitor);
      if (request.maxAgeMs === 0 || hasCode(error, 'unavailable')) throw error;
    }
    return this.decide(request, 0);
  }

  private async decide(
    { credential, toolkitIds, usable, resource }: AccessRequest,
    maxAgeMs: number,
  ): Promise<Decision> {
    const { requireKeys } = this.platform.settings;
    // Public toolkits make no exception, or a client at that URL would never be asked to sign in.
    if (usable && !credential && requireKeys) throw noCredential();
    const [principal, named, pointer, directory] = await Promise.all([
      credential && this.verify(credential, resource, maxAgeMs),
      this.read(toolkitIds, maxAgeMs),
      this.roles.pointer(maxAgeMs),
      usable === 'all' && readDirectory(this.registry, maxAgeMs),
    ]);
    const mayHoldRoles = pointer?.bindsEveryone || principal?.members.length || principal?.roles.length;
    const roles = mayHoldRoles ? (await this.roles.follow(pointer)).set : RoleSet.EMPTY;
    const rights = new Rights(roles, principal, requireKeys);
    if (!directory) return decide(principal, rights, named, usable);

    const publicIds = new Set(directory.publicIds);
    const likely = directory.ids.filter((id) => publicIds.has(id) || rights.entry(id, undefined).isAllowed);
    return decide(principal, rights, await this.read(likely, maxAgeMs), usable);
  }

  private read(ids: readonly string[], maxAgeMs: number): Promise<Asked[]> {
    return Promise.all(
      ids.map(async (id) => ({ id, toolkit: isToolkitId(id) ? await this.registry.get(id, maxAgeMs) : undefined })),
    );
  }

  /** A stream that is opened or rechecked makes no request. */
  private recordClosed({ requestId, requests }: AccessRequest, { caller, closed, message }: Forbidden): void {
    if (requests === 0 || !closed?.toolkit) return;
    const facts = { toolkit: closed.toolkit, caller, requestId, refusedBy: closed.rule?.name ?? NO_RULE };
    this.audit.refusal(facts, message);
  }

  private async verify(credential: Credential, resource: string, maxAgeMs: number): Promise<Principal> {
    if (credential.kind === 'key') return verifyKey(this.platform, credential, maxAgeMs);
    const { settings } = this.platform;
    if (credential.kind === 'iam') return iamPrincipal(credential, settings.iamRateLimit);
    const { oauth } = settings;
    if (!oauth || credential.token.startsWith('sk-')) {
      throw new GatewayError('unauthorized', "The API key is not valid: a key is 68 characters and starts with 'sk-'");
    }
    this.tokens ??= loadVerifier(this.platform, oauth);
    return (await this.tokens).verify(credential.token, resource, maxAgeMs);
  }

  private throttle(
    { requests, requestId }: AccessRequest,
    { caller, toolkits }: Clearance,
    refusal: OverLimit,
  ): GatewayError {
    const { id, limit } = refusal.allowance;
    const seconds = Math.max(Math.ceil(refusal.retryAfterMs / 1000), 1);
    const advice = requests > limit ? `A batch of ${requests} can never fit: split it.` : `Try again in ${seconds} s.`;
    const message = `Over the rate limit of ${limit} requests a minute. ${advice}`;
    const toolkit = toolkits.find((each) => anonymousAllowanceId(each) === id) ?? toolkits[0];
    this.audit.measure('Throttles', requests);
    if (toolkit && refusal.isFirst()) this.audit.refusal({ toolkit, caller, requestId }, message);
    return new GatewayError('rate_limited', message, { headers: { 'retry-after': String(seconds) } });
  }
}

function areSame(some: readonly Allowance[], others: readonly Allowance[] | undefined): boolean {
  const isSame = ({ id, limit }: Allowance, at: number): boolean =>
    id === others?.[at]?.id && limit === others[at].limit;
  return some.length === others?.length && some.every(isSame);
}

function fingerprint(credential: Credential | undefined): string {
  if (!credential) return '';
  if (credential.kind === 'iam') return credential.arn;
  return credential.kind === 'key' ? credential.digest : digest(credential.token);
}
