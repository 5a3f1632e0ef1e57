import type { CallFacts } from '../../lambda/audit/audit';
import { toCallItem } from '../../lambda/audit/calls/record';
import { recordId } from '../../lambda/audit/record-id';
import { digest, randomId } from '../../lambda/core/digest';
import type { Toolkit } from '../../lambda/definitions/toolkit';
import { textResult } from '../../lambda/mcp/rpc';

/** A call to a new toolkit, with ids as long as they are on AWS. */
export function callFacts(rest: Partial<CallFacts> = {}, policy = {}): CallFacts {
  return {
    toolkit: { id: 'orders', incarnation: randomId(), revision: 12, policy } as Toolkit,
    method: 'tools/call',
    toolName: 'track',
    callee: {},
    arguments: {},
    caller: { kind: 'key', id: `key:${randomId(8)}`, attributes: {} },
    session: digest('session'),
    requestId: crypto.randomUUID(),
    trace: {},
    ...rest,
  };
}

/** The item that a call leaves when it ends with `result`, or with a text. */
export function itemOf(facts: CallFacts, result: string | object = '') {
  const progress = { durationMs: 839_999, result: typeof result === 'string' ? textResult(result) : result };
  return toCallItem(recordId(2e12, 15), facts, progress, 1_000);
}
