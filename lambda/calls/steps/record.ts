/** Has a call of a tool, a prompt or a resource recorded. */
import type { CallFacts } from '../../audit/audit';
import type { JsonObject } from '../../core/json';
import { DEFAULT_TIMEOUT_MS, mergeConfig, type ToolConfig } from '../../definitions/tool-config';
import type { Toolkit } from '../../definitions/toolkit';
import type { Services } from '../../protocol/exchange';
import type { RequestContext } from '../call';

export type Operation = Pick<CallFacts, 'method' | 'toolName' | 'arguments' | 'callee'>;

export function recorded(
  { audit }: Services,
  context: RequestContext,
  operation: Operation,
  run: (context: RequestContext) => Promise<JsonObject>,
): Promise<JsonObject> {
  const { toolkit, caller, client, requestId, trace } = context;
  const facts = { ...operation, toolkit, caller, session: client.session, requestId, trace };
  return audit.call(facts, (spanTrace) => run({ ...context, trace: spanTrace }));
}

export async function timeoutOf(toolkit: Toolkit, own: ToolConfig | undefined): Promise<number> {
  return mergeConfig((await toolkit.settings()).config, own).timeout_ms ?? DEFAULT_TIMEOUT_MS;
}
