/** How tools and prompts are named when one connection serves several toolkits: `toolkit__name`. */
import { quote } from '../core/names';
import { mayBeShortened, SEPARATOR, shortenedName } from '../core/shown-name';
import type { Toolkit } from '../definitions/toolkit';

export interface Located {
  readonly toolkit: Toolkit;
  /** Its name inside that toolkit. */
  readonly name: string;
}

export function shownName(toolkits: readonly Toolkit[], { toolkit, name }: Located): string {
  if (toolkits.length === 1) return name;
  return shortenedName(toolkit.id, name) ?? toolkit.id + SEPARATOR + name;
}

/**
 * The reverse of `shownName`. It finds the toolkit, which may or may not hold that name.
 * @param namesIn Gives the names that could be meant. It is asked only about a name that may have been shortened.
 */
export async function locate(
  toolkits: readonly Toolkit[],
  shown: string,
  namesIn: (toolkit: Toolkit) => Promise<readonly string[]>,
): Promise<Located | undefined> {
  if (toolkits.length === 1) return { toolkit: toolkits[0] as Toolkit, name: shown };
  const prefixOf = (toolkit: Toolkit): string => toolkit.id + SEPARATOR;

  for (const toolkit of toolkits.filter(({ id }) => mayBeShortened(id, shown))) {
    const name = (await namesIn(toolkit)).find((each) => shownName(toolkits, { toolkit, name: each }) === shown);
    if (name !== undefined) return { toolkit, name };
  }
  const toolkit = toolkits.find((each) => shown.startsWith(prefixOf(each)));
  return toolkit && { toolkit, name: shown.slice(prefixOf(toolkit).length) };
}

export function notFoundIn(toolkits: readonly Toolkit[], what: string, name: string): string {
  return `${what} ${quote(name)} not found in toolkit '${toolkits.map(({ id }) => id).join('+')}'`;
}
