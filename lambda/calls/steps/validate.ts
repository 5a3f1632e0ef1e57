import { refuseInvalid } from '../../core/errors';
import { quote } from '../../core/names';
import type { FoundCall, Step } from '../call';
import type { JudgedCall } from './repair';

export const validate: Step<JudgedCall, FoundCall> = async (call, next) => {
  const { faults, operation } = call;
  if (faults.length > 0) refuseInvalid(`Invalid arguments for tool ${quote(operation.name)}: ${faults.join('; ')}.`);
  return next(call);
};
