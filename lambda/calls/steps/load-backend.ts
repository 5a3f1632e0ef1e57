import type { Step } from '../call';

/** A process's first call to a type of backend loads its code. That time is the gateway's, and no part of `timeout_ms`. */
export const loadBackend: Step = async (call, next, { executors }) => {
  await (call.tool ? executors.of(call.tool.endpoint_type) : executors.bridge());
  return next(call);
};
