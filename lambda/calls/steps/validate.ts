import { refuseInvalid } from '../../core/errors';
import { quote } from '../../core/names';
import { findFaults } from '../../json-schema/validate/validate';
import type { Step } from '../call';

export const validate: Step = async (call, next) => {
  const { tool } = call;
  const faults = tool ? findFaults(tool.listed.inputSchema, call.arguments) : [];
  if (faults.length > 0)
    refuseInvalid(`Invalid arguments for tool ${quote(call.operation.name)}: ${faults.join('; ')}.`);
  return next(call);
};
