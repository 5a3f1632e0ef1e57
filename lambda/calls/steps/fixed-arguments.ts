import type { Step } from '../call';
import { withFixedArguments } from '../fixed-arguments';

export const addFixedArguments: Step = async (call, next) =>
  next({ ...call, arguments: withFixedArguments(call.arguments, call.tool?.fixed_arguments, call.caller) });
