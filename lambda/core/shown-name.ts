/** How a tool or prompt is named when one connection serves several toolkits: `toolkit__name`, shortened to fit. */
import { digest } from './digest';

export const SEPARATOR = '__';
/** The longest name that the major model APIs accept. */
const MAX_LENGTH = 64;
const HASH_LENGTH = 8;
const KEPT_LENGTH = MAX_LENGTH - HASH_LENGTH - 1;

/** Undefined if the name fits as it is. Registries index tools by this, so it must never change. */
export function shortenedName(toolkitId: string, name: string): string | undefined {
  const full = toolkitId + SEPARATOR + name;
  return full.length <= MAX_LENGTH ? undefined : `${full.slice(0, KEPT_LENGTH)}_${digest(full).slice(0, HASH_LENGTH)}`;
}

export function mayBeShortened(toolkitId: string, shown: string): boolean {
  const prefix = (toolkitId + SEPARATOR).slice(0, KEPT_LENGTH);
  return shown.length === MAX_LENGTH && shown[KEPT_LENGTH] === '_' && shown.startsWith(prefix);
}
