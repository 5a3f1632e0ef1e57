/** Every tool that a source could bring, and which of them it brings unless one chooses otherwise. */
import type { Plan, Tool } from '../api/answers';
import { readTools } from '../api/reads';
import { request } from '../api/request';
import { filterName, type Release, type SourceFields, type StoredSource, sourceRelease } from './source';

export interface OfferedTool {
  readonly name: string;
  readonly description?: string;
  /** Its name in the source's filters. */
  readonly key: string;
  /** Whether the source's stored filters let it in. */
  readonly selected: boolean;
}

export interface Offer {
  readonly fields: SourceFields & { readonly name: string };
  /** The source that this reads again. */
  readonly stored?: StoredSource;
  readonly tools: readonly OfferedTool[];
  /** Why the tools that the filters leave out could not be read. */
  readonly unread?: string;
}

type Listed = Pick<OfferedTool, 'name' | 'description'>;

const UNFILTERED = { include: null, exclude: null };

/** One that has no name is the stored source that it matches, or else is added under a free name. */
export async function readOffer(id: string, sources: readonly StoredSource[], fields: SourceFields): Promise<Offer> {
  const present = await readTools(id, {});
  const alike = sources.filter((each) => mayBe(each, fields));
  const known = fields.name
    ? sources.find(({ name }) => name === fields.name)
    : alike.find(({ url }) => url && url === fields.url);
  if (known) return readAgain(id, known, fields, present);

  const files = fields.document && !fields.name ? alike.filter(({ url }) => !url) : [];
  const named = { ...fields, name: fields.name ?? freeName(fields.type, sources) };
  const plan = await planOf(sourceRelease(id, undefined, named)).catch((error: Error) => error);
  if (plan instanceof Error) {
    // It may be readable only with what is stored, such as the API's address.
    for (const stored of files) {
      const offer = await readAgain(id, stored, fields, present).catch(() => undefined);
      if (offer && isMostOf(new Set(offer.tools.map(({ key }) => key)), stored, present)) return offer;
    }
    throw plan;
  }
  const prefix = fields.prefix ?? '';
  const tools = toolsAfter(plan, []).map((each) => ({ ...each, key: filterName(each.name, prefix, undefined) }));
  const keys = new Set([...tools, ...plan.skipped].map(({ name }) => filterName(name, prefix, undefined)));
  const same = files.find((each) => isMostOf(keys, each, present));
  if (same) return readAgain(id, same, fields, present);
  return { fields: named, tools: tools.map((each) => ({ ...each, selected: true })) };
}

/** The stored filters stay, globs and tags included, unless the choice differs from theirs. */
export function releaseOf(id: string, { fields, stored, tools }: Offer, chosen: readonly OfferedTool[]): Release {
  const isAsStored = chosen.length === tools.filter(isSelected).length && chosen.every(isSelected);
  // With every tool chosen there is no filter, so that a refresh brings the source's new tools too.
  const include = chosen.length < tools.length ? { include: { names: chosen.map(({ key }) => key) } } : {};
  return sourceRelease(id, stored, isAsStored ? fields : { ...fields, ...(stored && UNFILTERED), ...include });
}

function isSelected({ selected }: OfferedTool): boolean {
  return selected;
}

async function readAgain(id: string, stored: StoredSource, given: SourceFields, present: Tool[]): Promise<Offer> {
  const fields = { ...given, name: stored.name };
  const own = present.filter(({ source }) => source === stored.name);
  const read = async (body: object): Promise<Listed[]> =>
    toolsAfter(await planOf(sourceRelease(id, stored, body)), own);
  const selected = await read(fields);
  // The filters may be there because the whole source is too large, or reaches outside the policy.
  const all =
    stored.include || stored.exclude
      ? await read({ ...fields, ...UNFILTERED }).catch((error: Error) => error)
      : selected;

  const names = new Set(selected.map(({ name }) => name));
  const prefix = (fields.prefix === undefined ? stored.prefix : fields.prefix) ?? '';
  const tools = (all instanceof Error ? selected : all).map((each) => ({
    ...each,
    key: filterName(each.name, prefix, stored),
    selected: names.has(each.name),
  }));
  return { fields, stored, tools, unread: all instanceof Error ? all.message : undefined };
}

export function planOf({ method = 'POST', at, body }: Release, signal?: AbortSignal): Promise<Plan> {
  return request(method, at, { body, signal, query: { dry_run: true, diff: true } });
}

/** A plan names only changes, so the tools that it would leave alone are added. */
function toolsAfter({ diff = [] }: Plan, present: readonly Listed[]): Listed[] {
  const tools = new Map(present.map(({ name, description }) => [name, { name, description }]));
  for (const { name, after } of diff.filter(({ kind }) => kind === 'tool')) {
    if (after) tools.set(name, { name, description: (after as Listed).description });
    else tools.delete(name);
  }
  return [...tools.values()];
}

/** The same API under another prefix or at another address is a second source. */
function mayBe(stored: StoredSource, { type, prefix, base_url }: SourceFields): boolean {
  return stored.type === type && (!prefix || prefix === stored.prefix) && (!base_url || base_url === stored.base_url);
}

/** Whether a file is a new version of the stored one. Two APIs may well share a name or two, such as `health`. */
function isMostOf(keys: ReadonlySet<string>, stored: StoredSource, present: readonly Tool[]): boolean {
  const own = present.filter(({ source }) => source === stored.name);
  const shared = own.filter(({ name }) => keys.has(filterName(name, stored.prefix ?? '', stored)));
  return shared.length > own.length / 2;
}

function freeName(type: string, sources: readonly StoredSource[]): string {
  const taken = new Set(sources.map(({ name }) => name));
  let name = type;
  for (let number = 2; taken.has(name); number++) name = `${type}-${number}`;
  return name;
}
