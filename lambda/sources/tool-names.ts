/** The names by which a source's `include`, `exclude` and `overrides` may mean a tool. */

export interface Named {
  readonly name: string;
  /** Its name at an MCP server. */
  readonly upstreamName?: string;
  /** Only if `name` was shortened, and so ends in a hash: the other ways to write it. */
  readonly spellings?: readonly string[];
}

/** What a shortened name ends in. That alone says which tool it is, whichever words stand before it. */
export function hashIn(name: string): string | undefined {
  return /_[0-9a-f]{8}$/.exec(name)?.[0];
}

/** Gives a tool's names, with its own last. @param written The names in a filter, or the keys of the overrides. */
export function namesAmong(written: Iterable<string>, prefix: string): (tool: Named) => string[] {
  const byHash = new Map<string | undefined, string[]>();
  for (const name of written) if (!byHash.get(hashIn(name))?.push(name)) byHash.set(hashIn(name), [name]);
  return ({ name, upstreamName = name, spellings }) => {
    const own = [...(spellings ?? []), upstreamName, name].flatMap((each) => [each, prefix + each]);
    const alike = (spellings && byHash.get(hashIn(name))) ?? [];
    return [...new Set([...alike.filter((each) => !own.includes(each)), ...own])];
  };
}
