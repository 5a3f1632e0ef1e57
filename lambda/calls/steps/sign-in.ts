/** Opens the caller's egress to the backend. Only from here on does anything hold a secret's value. */
import type { FoundCall, SignedInCall, Step } from '../call';
import { withFixedSecrets } from '../fixed-arguments';

export const signIn: Step<FoundCall, SignedInCall> = async (call, next, { outbound }) => {
  const { toolkit, tool, config, caller } = call;
  const egress = outbound.open(toolkit, config, caller);
  return next({
    ...call,
    egress,
    arguments: await withFixedSecrets(call.arguments, tool?.fixed_arguments, caller, egress),
  });
};
