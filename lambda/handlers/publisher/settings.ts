/** What a setting goes back to when a stack stops giving it. The toolkit's revisions say what it was, and who set it. */
import type { Declaration } from './declaration';

type Settings = Declaration['settings'];

export interface PastRevision {
  readonly revision: number;
  readonly action: string;
  readonly subject?: string;
  readonly settings: Settings;
}

/**
 * For each of the `withdrawn` settings, the last value that anyone but `owner` gave it, or else its default.
 * @param history Newest first. It is read only as far as is needed.
 */
export async function earlierSettings(
  id: string,
  owner: string,
  withdrawn: Settings,
  history: AsyncIterable<PastRevision>,
): Promise<Settings> {
  const defaults = { name: id, description: '', instructions: '', discovery: 'list' };
  const open = new Set(Object.keys(withdrawn) as (keyof Settings)[]);
  const found: Record<string, string> = Object.fromEntries([...open].map((field) => [field, defaults[field]]));
  if (open.size === 0) return found;

  // A deploy that doesn't name its stack is taken for this one's.
  const isOwn = ({ action, subject = owner }: PastRevision): boolean => action === 'stack.deploy' && subject === owner;
  let later: PastRevision | undefined;
  for await (const revision of history) {
    for (const field of open) {
      if (!later || isOwn(later) || later.settings[field] === revision.settings[field]) continue;
      found[field] = later.settings[field] ?? defaults[field];
      open.delete(field);
    }
    if (open.size === 0) return found;
    later = revision;
  }

  for (const field of open) {
    const value = later?.settings[field];
    if (!later || value === undefined) continue;
    // Where pruning has removed the revision that set it, only the value itself can tell whose it is.
    if (later.revision === 1 ? !isOwn(later) : value !== withdrawn[field]) found[field] = value;
  }
  return found;
}
