/** How large a change makes a toolkit, and the limits on that. */
import { GatewayError } from '../../core/errors';
import { stringifyJson } from '../../core/json';
import { formatBytes, LIMITS } from '../../core/limits';
import { weighJson } from '../../core/memory';
import { quote } from '../../core/names';
import { toolDocument } from '../../definitions/documents/tool';
import type { RevisionSummary, Slot } from '../../registry/registry';
import type { Difference } from '../drafts/draft';

/** Counts from the change alone, so that its cost doesn't grow with the toolkit. */
export function summarize({ id, toolkit }: Slot, change: Difference, action: string): RevisionSummary {
  const { tool_count = 0, bytes = 0 } = toolkit?.head.summary ?? {};
  const added = change.tools.filter(({ before }) => !before).length;
  const removed = change.tools.filter(({ after }) => !after).length;
  const growth = [
    ...Object.values(change.after).map(bytesOf),
    ...Object.values(change.before).map((section) => -bytesOf(section)),
    ...change.tools.map(
      ({ before, after }) => bytesOf(after && toolDocument(after)) - bytesOf(before && toolDocument(before)),
    ),
  ];
  const summary = {
    action,
    tool_count: tool_count + added - removed,
    bytes: growth.reduce((sum, each) => sum + each, bytes),
    added,
    changed: change.tools.length - added - removed,
    removed,
  };
  checkCount(summary.tool_count, LIMITS.toolsPerToolkit, 'tools');
  if (summary.bytes > LIMITS.toolkitBytes) {
    throw new GatewayError(
      'too_large',
      `Toolkit ${quote(id)} would be over the limit of ${formatBytes(LIMITS.toolkitBytes)}`,
    );
  }
  return summary;
}

export function checkCount(count: number, most: number, what: string): void {
  if (count <= most) return;
  const [shown, limit] = [count, most].map((each) => each.toLocaleString('en-US'));
  throw new GatewayError('invalid_request', `The toolkit would have ${shown} ${what}, over the limit of ${limit}`);
}

function bytesOf(value: unknown): number {
  return value === undefined ? 0 : weighJson(stringifyJson(value));
}
