/** How tools and prompts are named when one connection serves several toolkits: `toolkit__name`. */
import { digest } from '../core/digest';
import { quote } from '../core/names';
import type { Toolkit } from '../core/toolkit';
import { CALL_TOOL, SEARCH_TOOL } from './discovery/listing';

const SEPARATOR = '__';
/** The longest name that the major model APIs accept. */
const MAX_LENGTH = 64;
const HASH_LENGTH = 8;

export interface Located {
  readonly toolkit: Toolkit;
  /** Its name inside that toolkit. */
  readonly name: string;
}

export function shownName(toolkits: readonly Toolkit[], { toolkit, name }: Located): string {
  if (toolkits.length === 1) return name;
  const full = toolkit.id + SEPARATOR + name;
  if (full.length <= MAX_LENGTH) return full;
  return `${full.slice(0, MAX_LENGTH - HASH_LENGTH - 1)}_${digest(full).slice(0, HASH_LENGTH)}`;
}

/**
 * The reverse of `shownName`. It finds the toolkit, which may or may not hold that name.
 * @param namesIn Is asked only about a name that may have been shortened.
 */
export async function locate(
  toolkits: readonly Toolkit[],
  shown: string,
  namesIn: (toolkit: Toolkit) => Promise<readonly string[]>,
): Promise<Located | undefined> {
  if (toolkits.length === 1) return { toolkit: toolkits[0] as Toolkit, name: shown };
  const prefixOf = (toolkit: Toolkit): string => toolkit.id + SEPARATOR;

  for (const toolkit of shown.length === MAX_LENGTH ? toolkits : []) {
    if (!shown.startsWith(prefixOf(toolkit).slice(0, MAX_LENGTH - HASH_LENGTH - 1))) continue;
    const name = (await namesIn(toolkit)).find((each) => shownName(toolkits, { toolkit, name: each }) === shown);
    if (name !== undefined) return { toolkit, name };
  }
  const toolkit = toolkits.find((each) => shown.startsWith(prefixOf(each)));
  return toolkit && { toolkit, name: shown.slice(prefixOf(toolkit).length) };
}

/** The toolkit and tool that a client means by `name`. */
export function locateTool(toolkits: readonly Toolkit[], name: string): Promise<Located | undefined> {
  return locate(toolkits, name, async (toolkit) =>
    [SEARCH_TOOL, CALL_TOOL, ...(await toolkit.tools())].map(({ name }) => name),
  );
}

export function notFoundIn(toolkits: readonly Toolkit[], what: string, name: string): string {
  return `${what} ${quote(name)} not found in toolkit '${toolkits.map(({ id }) => id).join('+')}'`;
}
