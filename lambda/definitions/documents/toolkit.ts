/** A toolkit's settings, sources and whole manifest, between their written and stored forms. */
import { digest } from '../../core/digest';
import { stringifyJson } from '../../core/json';
import type { Revision, StoredToolkit } from '../../registry/registry';
import { inListingOrder } from '../../registry/serve';
import { withCredentialOrigins } from '../../releases/checks/credential-origins';
import { OFFERING_SECTIONS, type Source, type StoredSettings } from '../content';
import type { SettingsDocument } from '../schemas/manifest';
import type { SourceDocument } from '../schemas/source';
import { withoutOrigins } from '../tool-config';
import { offeringDocument, toolDocument, unlessEmpty } from './tool';

/** Its `upstreams` are filled in from the sources when it is published. */
export function toSettings(id: string, document: SettingsDocument): StoredSettings {
  const { name = id, description, instructions, discovery = 'list', config } = document;
  return { name, description, instructions, discovery, config: unlessEmpty(config), upstreams: [] };
}

export function settingsDocument({ upstreams: _upstreams, ...document }: StoredSettings): SettingsDocument {
  return document as SettingsDocument;
}

export function toSource({ type, name = type, ...rest }: SourceDocument): Source {
  return { type, name, ...rest } as Source;
}

/** Stands for all that decides what a source resolves to, other than its upstream. */
export function sourceDigest({ capabilities: _capabilities, ...source }: Source): string {
  return digest(stringifyJson({ ...source, config: withoutOrigins(source.config) })).slice(0, 16);
}

/** For reading: a document can be megabytes, so it is only described. */
export function sourceView({ document, ...source }: Source): object {
  const described = document && { bytes: Buffer.byteLength(document), digest: digest(document).slice(0, 16) };
  return { ...source, document: described };
}

/** Leaves out the tools that stacks declare, since applying a manifest leaves them alone. */
export async function exportManifest(toolkit: StoredToolkit, revision: Revision): Promise<object> {
  const [{ settings, sources }, records, disabled, ...offerings] = await Promise.all([
    withCredentialOrigins(revision),
    revision.tools(),
    toolkit.disabledTools(),
    ...OFFERING_SECTIONS.map(async (section) => {
      const documents = (await revision.section(section)).map((record) => offeringDocument(section, record));
      return { [section]: unlessEmpty(documents) };
    }),
  ]);
  const definitions = inListingOrder(records).map(({ definition }) => definition);
  return {
    id: toolkit.id,
    ...settingsDocument(settings),
    status: toolkit.status === 'disabled' ? 'disabled' : undefined,
    revision: revision.number,
    created_by: toolkit.created.by,
    created_at: toolkit.created.at,
    updated_at: revision.created.at,
    sources: unlessEmpty(sources)?.map(({ capabilities, ...source }) => ({
      ...source,
      resolved: { digest: sourceDigest(source), capabilities },
    })),
    tools: definitions
      .filter(({ managed_by }) => !managed_by)
      .map((each) => ({ ...toolDocument(each), status: disabled.has(each.mcp.name) ? 'disabled' : undefined })),
    ...Object.assign({}, ...offerings),
  };
}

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
