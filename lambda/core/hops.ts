/** Stops loops. Each request to a backend says how many gateways it has passed, and a gateway refuses one too many. */
import type { TraceContext } from './caller';
import { GatewayError, refuseInvalid } from './errors';
import { LIMITS } from './limits';

export const HOPS_HEADER = 'mcpgw-hops';

/** What to send on behalf of a request that came with this header. Its refusal has a status that nothing retries. */
export function nextHop(header = '0'): TraceContext {
  if (!/^\d+$/.test(header)) refuseInvalid('The Mcpgw-Hops header must be a whole number');
  const passed = Number(header);
  if (passed < LIMITS.hops) return { [HOPS_HEADER]: String(passed + 1) };
  throw new GatewayError(
    'loop_detected',
    `This looks like a loop: the request has already passed the limit of ${LIMITS.hops} gateways. ` +
      'Check whether a tool or source points back at a toolkit that calls it.',
  );
}
