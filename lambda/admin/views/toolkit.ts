/** A toolkit as operators see it in a list. */
import type { DeletedToolkit, StoredToolkit } from '../../registry/registry';

export async function toolkitSummary(toolkit: StoredToolkit): Promise<object> {
  const { id, status, revision, created, updated, head } = toolkit;
  const [{ name, description, discovery }, disabled] = await Promise.all([toolkit.settings(), toolkit.disabledTools()]);
  const disabledTools = await Promise.all([...disabled].map((each) => head.tool(each)));
  return {
    id,
    name,
    description,
    discovery,
    status,
    public: toolkit.policy.public ?? false,
    revision,
    tool_count: head.summary.tool_count,
    disabled_count: disabledTools.filter(Boolean).length,
    created_by: created.by,
    created_at: created.at,
    updated_by: updated.by,
    updated_at: updated.at,
  };
}

export async function deletedSummary({ id, head, expiresAt }: DeletedToolkit): Promise<object> {
  return {
    id,
    name: (await head.section('settings')).name,
    revision: head.number,
    tool_count: head.summary.tool_count,
    restorable_until: new Date(expiresAt).toISOString(),
  };
}
