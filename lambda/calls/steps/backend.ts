/** The pipeline's end: one attempt at the tool's backend, or at the server that a prompt or resource came from. */
import type { CallServices, Outcome, SignedInCall } from '../call';

export async function callBackend(call: SignedInCall, { executors }: CallServices): Promise<Outcome> {
  if (call.tool) return (await executors.of(call.tool.endpoint_type)).call(call);
  return (await executors.bridge()).forward(call.upstream.url, call.operation.method, call.params, call);
}
