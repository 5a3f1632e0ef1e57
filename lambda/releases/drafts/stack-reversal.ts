/** CloudFormation undoes a failed update by deploying the earlier tools again, and a refusal leaves the stack stuck. */
import { isSame } from '../../core/json';
import { unusedFields } from '../../definitions/config-fields';
import type { ToolDefinition } from '../../definitions/content';
import type { StoredToolkit } from '../../registry/registry';
import { misspellingsIn } from '../../secrets/misspellings';
import type { WriteContext } from '../context';
import { Credentials } from '../credentials';
import type { Draft } from './draft';

export const STACK_DEPLOY = 'stack.deploy';
/** Others may publish between an update and its rollback. */
const RECENT_REVISIONS = 100;

/** Whether the draft has tools that would be refused as new, and each is as it was before its stack's last deploy. */
export async function reversesDeploy(
  { parts }: WriteContext,
  toolkit: StoredToolkit | undefined,
  owner: string,
  draft: Draft,
): Promise<boolean> {
  const flawed = [...(draft.tools?.values() ?? [])].flatMap((tool) => (tool && isFlawed(tool) ? tool : []));
  if (!toolkit || flawed.length === 0) return false;
  const recent = await parts.registry.revisions(toolkit, toolkit.revision, RECENT_REVISIONS);
  const last = recent.findIndex(({ summary }) => summary.action === STACK_DEPLOY && summary.subject === owner);
  const before = last === -1 ? undefined : recent[last + 1];
  if (!before) return false;

  const credentials = new Credentials(parts, toolkit.id);
  for (const tool of flawed) {
    if (!isSame((await before.tool(tool.mcp.name))?.definition, await credentials.seal(tool))) return false;
  }
  return true;
}

function isFlawed(tool: ToolDefinition): boolean {
  return unusedFields(tool.endpoint_type, tool.config).length > 0 || misspellingsIn(tool).length > 0;
}
