/** Puts what a source resolved to in place of what it brought before. */
import { GatewayError } from '../../core/errors';
import { quote } from '../../core/names';
import type { Note } from '../../core/note';
import { type Content, OFFERING_SECTIONS, type Source, type ToolDefinition } from '../../definitions/content';
import { offeringKey } from '../../definitions/documents/tool';
import { MAX_OFFERINGS, MAX_SOURCES } from '../../definitions/schemas/manifest';
import { checkCount } from '../checks/size';
import { allSections, type Draft, replacing } from './draft';
import type { Resolved } from './resolve-source';
import { namesAt } from './source-edits';

export function describeOwner({ managed_by, source }: Pick<ToolDefinition, 'managed_by' | 'source'>): string {
  if (managed_by) return `is managed by ${quote(managed_by)}`;
  return source ? `comes from the source ${quote(source)}` : 'was published directly';
}

/** Those of `items` whose keys are still free. They take them; the others go to `skipped`. */
export function claim<T extends Pick<ToolDefinition, 'managed_by' | 'source'>>(
  holders: Map<string, T>,
  items: readonly T[],
  keyOf: (item: T) => string,
  skipped: Note[],
): T[] {
  return items.filter((item) => {
    const name = keyOf(item);
    const holder = holders.get(name);
    if (holder) skipped.push({ name, reason: `the name is taken by another, which ${describeOwner(holder)}` });
    else holders.set(name, item);
    return !holder;
  });
}

export function toolNameOf({ mcp }: ToolDefinition): string {
  return mcp.name;
}

/** For an import that gave no name, and so may not have meant to replace the source that has the default one. */
export async function refuseUnrelated(base: Content, resolved: Resolved): Promise<void> {
  const { name, url, document } = resolved.source;
  const [present, sections] = await Promise.all([base.tools(), allSections(base)]);
  const replaced = sections.sources.find((source) => source.name === name);
  if (!replaced || (url ? replaced.url === url : replaced.document === document)) return;

  const tools = present.map(({ definition }) => definition).filter(({ source }) => source === name);
  const operationOf = ({ endpoint_url, config }: ToolDefinition): string => `${config?.method} ${endpoint_url}`;
  const [operations, namesOf] = [new Set(resolved.tools.map(operationOf)), namesAt(replaced)];
  if (tools.some((tool) => resolved.offered.has(namesOf(toolNameOf(tool)).name) || operations.has(operationOf(tool))))
    return;
  for (const section of OFFERING_SECTIONS) {
    const keys = new Set(resolved[section].map((each) => offeringKey(section, each)));
    if (sections[section].some((each) => each.source === name && keys.has(offeringKey(section, each)))) return;
  }
  throw new GatewayError(
    'conflict',
    `This import has no 'name', so it would replace the source ${quote(name)}, with which it shares no URL and no ` +
      `tool. Give it another name to add it, or the name ${quote(name)} to replace that source.`,
  );
}

export async function importDraft(base: Content, resolved: Omit<Resolved, 'offered'>): Promise<Draft> {
  const { name } = resolved.source;
  const [present, sections] = await Promise.all([base.tools(), allSections(base)]);
  const skipped = [...resolved.skipped];

  const others = present.map(({ definition }) => definition).filter(({ source }) => source !== name);
  const tools = claim(new Map(others.map((each) => [toolNameOf(each), each])), resolved.tools, toolNameOf, skipped);
  const offerings = OFFERING_SECTIONS.map((section) => {
    const kept = sections[section].filter(({ source }) => source !== name);
    const holders = new Map(kept.map((each) => [offeringKey(section, each), each]));
    const own = claim(holders, resolved[section], (each) => offeringKey(section, each), skipped);
    checkCount(holders.size, MAX_OFFERINGS, section);
    return [section, inPlace(sections[section], ({ source }) => source === name, own)];
  });
  const sources = inPlace(sections.sources, (source) => source.name === name, [resolved.source]);
  checkCount(sources.length, MAX_SOURCES, 'sources');
  return {
    sections: { sources, ...Object.fromEntries(offerings) },
    tools: replacing(present, ({ source }) => source === name, tools),
    skipped,
    warnings: resolved.warnings,
  };
}

/** Where the old ones began, so that a refresh which finds nothing new changes nothing. */
function inPlace<T>(all: readonly T[], isOld: (item: T) => boolean, fresh: readonly T[]): T[] {
  const start = all.some(isOld) ? all.findIndex(isOld) : all.length;
  return [...all.slice(0, start), ...fresh, ...all.slice(start).filter((item) => !isOld(item))];
}

/** Removes a source, and all that it brought. */
export async function removalDraft(base: Content, source: Source): Promise<Draft> {
  const nothing = { tools: [], prompts: [], resources: [], resource_templates: [], skipped: [], warnings: [] };
  const draft = await importDraft(base, { source, ...nothing });
  return {
    ...draft,
    sections: { ...draft.sections, sources: draft.sections?.sources?.filter((each) => each !== source) },
  };
}
