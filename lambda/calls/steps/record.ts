/** Has the call recorded, whatever becomes of it, and gives it the trace context that its backend gets. */
import { isRecorded } from '../../audit/audit';
import type { Call, RecordedCall, Step } from '../call';

export const record: Step<Call, RecordedCall> = (call, next, { audit }) => {
  const { toolkit, operation, caller, client, requestId, trace } = call;
  const { method, name: toolName } = operation;
  if (!isRecorded(method)) return next({ ...call, identify: async () => {} });
  const facts = {
    toolkit,
    method,
    toolName,
    arguments: call.arguments,
    caller,
    session: client.session,
    requestId,
    trace,
  };
  return audit.call(facts, (spanTrace, identify) => next({ ...call, trace: spanTrace, identify }));
};
