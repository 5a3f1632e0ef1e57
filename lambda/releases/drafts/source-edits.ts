/** Keeps a direct edit of an imported tool in its source, so that reading the source again doesn't undo it. */
import { isSame, type Json } from '../../core/json';
import type { Source, ToolDefinition } from '../../definitions/content';
import { unlessEmpty } from '../../definitions/documents/tool';
import { toSource } from '../../definitions/documents/toolkit';
import { sourceSchema } from '../../definitions/schemas/source';
import type { Override } from '../../definitions/schemas/tool';
import { parseInput } from '../../input/parse';
import { isGlob } from '../../sources/filter';
import { applyOverride, combineOverrides, overridesOf } from '../../sources/overrides';
import { hashIn, type Named } from '../../sources/tool-names';

/** @param changes By the names under which the toolkit lists the tools. */
export function withOverrides(source: Source, changes: ReadonlyMap<string, Override>): Source {
  if (changes.size === 0) return source;
  const namesOf = namesAt(source);
  const overrides = overridesIn(source);
  const keys = Array.from(changes, ([tool, change]) => {
    const { key } = namesOf(tool);
    overrides.set(key, combineOverrides(overrides.get(key) ?? {}, change));
    return key;
  });
  return inWrittenOrder({
    ...source,
    overrides: Object.fromEntries(overrides),
    edited: union(source.edited, keys),
  });
}

export function withoutTool(source: Source, tool: string): Source {
  const { key } = namesAt(source)(tool);
  const exclude = { ...source.exclude, names: union(source.exclude?.names, [key]) };
  return inWrittenOrder({ ...source, exclude, edited: union(source.edited, [key]) });
}

/**
 * No source brings fixed arguments, so those that no override explains were set on the tool, as in a manifest.
 * @param origin The source as it was when it brought the tools. An override that has been changed since wins.
 */
export function withFixedArgumentsOf(source: Source, tools: readonly ToolDefinition[], origin = source): Source {
  const [namesOf, explainedBy, givenBy] = [namesAt(origin), fixedBy(origin), fixedBy(source)];
  const [overridesFor, { prefix = '' }] = [overridesOf(source), source];
  const changes = new Map<string, Override>();
  for (const { mcp, config, fixed_arguments, source: from } of tools) {
    if (from !== source.name || !fixed_arguments) continue;
    const { name } = namesOf(mcp.name);
    const upstreamName = typeof config?.tool === 'string' ? config.tool : undefined;
    const tool = { name, upstreamName, spellings: source.type === 'openapi' && hashIn(name) ? [] : undefined };
    const [explained, given] = [explainedBy(tool), givenBy(tool)];
    const own = Object.entries(fixed_arguments).filter(
      ([key, value]) => !isSame(explained.get(key), value) && isSame(explained.get(key), given.get(key)),
    );
    const listed = overridesFor(tool).findLast(([, override]) => override.name)?.[1].name ?? prefix + name;
    if (own.length > 0) changes.set(listed, { fixed_arguments: Object.fromEntries(own) });
  }
  return withOverrides(source, changes);
}

function fixedBy(source: Source): (tool: Named) => Map<string, Json | undefined> {
  const overridesFor = overridesOf(source);
  return (tool) => {
    const layers = overridesFor(tool).map(([, override]) => override);
    return new Map(Object.entries(layers.reduce(applyOverride, {}).fixed_arguments ?? {}));
  };
}

/** `source`, with the direct edits of the one that it replaces. What it says itself wins. */
export function withEditsOf(source: Source, replaced: Source | undefined): Source {
  if (source.edited || !replaced?.edited?.length) return source;
  const { edited } = replaced;
  const [earlier, overrides] = [overridesIn(replaced), overridesIn(source)];
  for (const key of edited) {
    const edit = earlier.get(key);
    if (edit) overrides.set(key, combineOverrides(edit, overrides.get(key) ?? {}));
  }
  const [excluded, named] = [new Set(replaced.exclude?.names), new Set(source.include?.names)];
  const removed = edited.filter((key) => excluded.has(key) && !named.has(key) && !named.has(source.prefix + key));
  return inWrittenOrder({
    ...source,
    exclude: removed.length > 0 ? { ...source.exclude, names: union(source.exclude?.names, removed) } : source.exclude,
    overrides: unlessEmpty(Object.fromEntries(overrides)),
    edited,
  });
}

/** For a listed tool: its name at the source, and the key that stands for it in overrides and filters. */
export function namesAt(source: Source): (tool: string) => { name: string; key: string } {
  const { prefix = '' } = source;
  const overrides = overridesIn(source);
  const renamed = new Map([...overrides].filter(([key]) => !isGlob(key)).map(([key, { name }]) => [name, key]));
  return (tool) => {
    const given = renamed.get(tool) ?? tool;
    const name = given.startsWith(prefix) ? given.slice(prefix.length) : given;
    // A bare name that begins with the prefix could be another tool's prefixed one.
    const needsPrefix = name.startsWith(prefix) || overrides.has(prefix + name);
    return { name, key: renamed.get(tool) ?? (needsPrefix ? prefix + name : name) };
  };
}

function overridesIn({ overrides = {} }: Source): Map<string, Override> {
  return new Map(Object.entries(overrides) as [string, Override][]);
}

function union(present: readonly string[] = [], added: readonly string[]): string[] {
  return [...new Set([...present, ...added])];
}

/** So that exporting and applying it again gives the same text. */
function inWrittenOrder({ capabilities, ...source }: Source): Source {
  return { ...toSource(parseInput(sourceSchema, source, 'The source')), capabilities };
}
