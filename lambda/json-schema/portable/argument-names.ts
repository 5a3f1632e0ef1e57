/** Anthropic's API refuses an argument named `filter[id]` or `$top`, so a portable list has another name for it. */
import { digest } from '../../core/digest';

export const PORTABLE_NAME = /^[\w.-]{1,64}$/;

/** For each name that needs one. */
export function portableNames(names: readonly string[]): Map<string, string> {
  const taken = new Set(names);
  const renamed = new Map<string, string>();
  for (const name of names.filter((each) => !PORTABLE_NAME.test(each))) {
    const plain = name.replace(/[^\w.-]+/g, '_').replace(/^_+|_+$/g, '');
    const isFree = PORTABLE_NAME.test(plain) && !taken.has(plain);
    const portable = isFree ? plain : `${plain.slice(0, 55)}_${digest(name).slice(0, 8)}`;
    taken.add(portable);
    renamed.set(name, portable);
  }
  return renamed;
}
