/** What adding, editing or removing one tool does to a toolkit. */
import { GatewayError } from '../../core/errors';
import { isSame } from '../../core/json';
import { quote } from '../../core/names';
import type { Source, ToolDefinition } from '../../definitions/content';
import { toDefinition, toolDocument } from '../../definitions/documents/tool';
import { type ToolDocument, toolSchema } from '../../definitions/schemas/tool';
import { parseInput } from '../../input/parse';
import type { StoredToolkit } from '../../registry/registry';
import { applyOverride, overrideBetween } from '../../sources/overrides';
import type { Credentials } from '../credentials';
import type { Draft } from './draft';
import { withOverrides, withoutTool } from './source-edits';

/** Where a tool comes from is the server's to say, so `source` and `managed_by` stay as they are. */
export async function editDraft(
  toolkit: StoredToolkit,
  credentials: Credentials,
  present: ToolDefinition | undefined,
  document: ToolDocument,
): Promise<Draft> {
  const { name } = document;
  const definition = toDefinition({ ...document, source: present?.source, managed_by: present?.managed_by });
  if (isSame(present, definition)) return {};
  if (present) refuseManaged(present);
  if (!present?.source) return { tools: new Map([[name, definition]]) };

  const [before, after] = [await credentials.seal(present), await credentials.seal(definition)];
  const override = overrideBetween(toolDocument(before), toolDocument(after));
  if (isSame(override, {})) return { tools: new Map([[name, before]]) };
  // As a refresh will make it, down to the order of its keys.
  const overridden = toDefinition(parseInput(toolSchema, applyOverride(toolDocument(before), override)));
  const changes = new Map([[name, override]]);
  return {
    tools: new Map([[name, overridden]]),
    sections: await changingSource(toolkit, present, (source) => withOverrides(source, changes)),
  };
}

export async function deletionDraft(toolkit: StoredToolkit, present: ToolDefinition): Promise<Draft> {
  refuseManaged(present);
  const { name } = present.mcp;
  return {
    tools: new Map([[name, undefined]]),
    sections: await changingSource(toolkit, present, (source) => withoutTool(source, name)),
  };
}

async function changingSource(
  { head }: StoredToolkit,
  tool: ToolDefinition,
  change: (source: Source) => Source,
): Promise<Draft['sections']> {
  if (!tool.source) return undefined;
  return { sources: (await head.section('sources')).map((each) => (each.name === tool.source ? change(each) : each)) };
}

function refuseManaged({ mcp, managed_by }: ToolDefinition): void {
  if (!managed_by) return;
  const message = `Tool ${quote(mcp.name)} is managed by ${quote(managed_by)}: change it there. Here it can only be disabled or enabled.`;
  throw new GatewayError('conflict', message);
}
