/** The rules of who may use a toolkit, and what the others are told. Nobody learns of a toolkit that they can't use. */

import { GatewayError } from '../core/errors';
import { quote } from '../core/names';
import type { Toolkit } from '../definitions/toolkit';
import { ANONYMOUS, type Clearance } from './access';
import { type Allowance, DEFAULT_RATE_LIMIT } from './limits/rate-limiter';
import type { Principal } from './principal';
import { WHOLE_TOOLKITS } from './view';

export interface Asked {
  readonly id: string;
  readonly toolkit: Toolkit | undefined;
}

export interface Decision extends Clearance {
  /** What the caller's requests count against. */
  readonly allowances: readonly Allowance[];
}

/** @param principal Undefined if the request has no credential. */
export function decide(principal: Principal | undefined, asked: readonly Asked[], requireKeys: boolean): Decision {
  for (const { id, toolkit } of asked) {
    if (toolkit?.policy.public || (principal ? principal.isGranted(id, toolkit) : !requireKeys)) continue;
    if (!principal) {
      throw new GatewayError('unauthorized', "Send a credential, as 'Authorization: Bearer …' or in 'X-API-Key'");
    }
    const credential = principal.caller.kind === 'key' ? 'API key' : 'access token';
    throw new GatewayError('forbidden', `The ${credential} does not grant toolkit ${quote(id)}`);
  }

  const toolkits = asked.map(({ id, toolkit }) => {
    if (toolkit?.status === 'enabled') return toolkit;
    throw new GatewayError('not_found', `Toolkit ${quote(id)} ${toolkit ? 'is disabled' : 'not found'}`);
  });
  return principal
    ? { caller: principal.caller, toolkits, view: WHOLE_TOOLKITS, allowances: [principal.allowance] }
    : { caller: ANONYMOUS, toolkits, view: WHOLE_TOOLKITS, allowances: toolkits.flatMap(anonymousAllowance) };
}

export function anonymousAllowanceId(toolkit: Toolkit): string {
  return `anonymous:${toolkit.incarnation}`;
}

/** All anonymous callers of a toolkit share one. Where keys are optional, only a policy brings a limit. */
function anonymousAllowance(toolkit: Toolkit): Allowance[] {
  const limit = toolkit.policy.anonymous_rate_limit ?? (toolkit.policy.public ? DEFAULT_RATE_LIMIT : undefined);
  return limit === undefined ? [] : [{ id: anonymousAllowanceId(toolkit), limit }];
}
