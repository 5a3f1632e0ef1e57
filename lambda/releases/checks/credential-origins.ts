/**
 * `config.credential_origins`: refuses a write that would send a toolkit's or a source's credentials to a further origin,
 * and keeps every origin that they do go to in the list. Calls don't read it, so nothing that is published stops working.
 */
import { GatewayError } from '../../core/errors';
import { isSame } from '../../core/json';
import { quote } from '../../core/names';
import type { Note } from '../../core/note';
import type { Content, Sections, Source, ToolDefinition } from '../../definitions/content';
import type { ToolConfig } from '../../definitions/tool-config';
import { matchesOrigin, parseOrigin } from '../../outbound/targets';
import { compare, type Difference, isEmpty } from '../drafts/draft';
import {
  type Credential,
  credentialsIn,
  type Delivery,
  ownOrigin,
  type Reach,
  reachOf,
  sourceRecipient,
  toolRecipient,
} from './credential-reach';

type Holders = Pick<Sections, 'settings' | 'sources'>;

/** All of a toolkit that holds or gets credentials. */
export interface Holdings extends Holders {
  readonly tools: readonly ToolDefinition[];
}

/** The toolkit or a source, at one moment. */
interface Holder {
  readonly label: string;
  readonly config?: ToolConfig;
  /** Needs no listing. */
  readonly own?: string;
  readonly reach: Reach;
}

/**
 * The change, with its lists filled in.
 * @param isManifest Then the lists that an export added are no change by themselves.
 */
export async function confineCredentials(
  base: Content | undefined,
  change: Difference,
  isManifest: boolean,
): Promise<{ change: Difference; warnings: Note[] }> {
  if (isEmpty(change) || (base && (await staysWithinLists(base, change)))) return { change, warnings: [] };
  const before = base && (await holdingsOf(base));
  const touched = new Set(change.tools.map(({ name }) => name));
  const tools = [
    ...(before?.tools.filter(({ mcp }) => !touched.has(mcp.name)) ?? []),
    ...change.tools.flatMap(({ after }) => after ?? []),
  ];
  const { warnings, ...holders } = withLists(before, { ...before, ...change.after, tools } as Holdings);

  const { settings: _settings, sources: _sources, ...others } = change.after;
  if (isManifest && before && isEmpty({ ...change, after: others })) {
    const { settings, sources } = withLists(before, before);
    if (isSame(holders, { settings, sources })) return { change: { ...change, before: {}, after: {} }, warnings };
  }
  const sections = await compare(base, { sections: { ...change.after, ...holders } });
  return { change: { ...change, before: sections.before, after: sections.after }, warnings };
}

/** Reading a source sends it credentials, so this comes first. Everything in `wanted` must be sealed. */
export async function confineReading(base: Content | undefined, wanted: Holdings): Promise<void> {
  if (credentialsIn(wanted.settings.config).length > 0) withLists(base && (await holdingsOf(base)), wanted);
}

/** A revision's settings and sources, listing every origin that their credentials go to. */
export async function withCredentialOrigins(content: Content): Promise<Holders> {
  const holdings = await holdingsOf(content);
  return withLists(holdings, holdings);
}

async function holdingsOf(content: Content): Promise<Holdings> {
  const [settings, sources, records] = await Promise.all([
    content.section('settings'),
    content.section('sources'),
    content.tools(),
  ]);
  return { settings, sources, tools: records.map(({ definition }) => definition) };
}

/** Settles most changes without loading the tools that they don't touch. */
async function staysWithinLists(base: Content, { after, tools: changed }: Difference): Promise<boolean> {
  const tools = changed.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const { config } = after.settings ?? (await base.section('settings'));
  const sources = after.sources ?? (tools.some(({ source }) => source) ? await base.section('sources') : []);
  if (sources.some((source) => credentialsIn(source.config).length > 0)) return false;
  if (after.settings || after.sources) return credentialsIn(config).length === 0;
  const origins = [...reachOf(config, tools.map(toolRecipient), false).keys()];
  return unlisted(config?.credential_origins, origins).length === 0;
}

function withLists(before: Holdings | undefined, after: Holdings): Holders & { warnings: Note[] } {
  const warnings: Note[] = [];
  const listing = <T extends { name: string; config?: ToolConfig }>(item: T, now: Holder, then?: Holder): T => {
    const given = item.config?.credential_origins;
    const credential_origins = listFor(now, then);
    if (credential_origins.length === (given?.length ?? 0)) return item;
    const reason = `config.credential_origins keeps ${listed(credential_origins.slice(given?.length))}, where its credentials still go`;
    if (given) warnings.push({ name: item.name, reason });
    return { ...item, config: { ...item.config, credential_origins } };
  };
  const settings = listing(after.settings, toolkitHolder(after), before && toolkitHolder(before));
  const sources = after.sources.map((source) => {
    const earlier = before?.sources.find(({ name }) => name === source.name);
    return listing(source, sourceHolder(after, source), before && earlier && sourceHolder(before, earlier));
  });
  return { settings, sources, warnings };
}

function toolkitHolder({ settings: { config }, sources, tools }: Holdings): Holder {
  const recipients = [...tools.map(toolRecipient), ...sources.map(sourceRecipient)];
  return { label: 'the toolkit', config, reach: reachOf(config, recipients, false) };
}

function sourceHolder({ tools }: Holdings, source: Source): Holder {
  const { name, config } = source;
  const recipients = tools.filter((tool) => tool.source === name).map(toolRecipient);
  return {
    label: `the source ${quote(name)}`,
    config,
    own: ownOrigin(source),
    reach: reachOf(config, recipients, true),
  };
}

function listFor(now: Holder, then: Holder | undefined): readonly string[] {
  const given = now.config?.credential_origins;
  const credentials = credentialsIn(now.config);
  if (credentials.length === 0) return given ?? [];

  const reached = ({ reach, own }: Holder): string[] => [...reach.keys()].filter((origin) => origin !== own).sort();
  const wanted = reached(now);
  const earlier = then?.config?.credential_origins ?? [];
  const list = given ?? [...earlier, ...unlisted(earlier, then ? reached(then) : [])];
  const missing = unlisted(list, wanted);
  const further = missing.filter((origin) => !then?.reach.has(origin));
  if (further.length === 0) return [...list, ...missing];

  // A credential that has gone nowhere yet belongs to the first origin that gets it.
  const isKept = credentialsIn(then?.config).some((old) => credentials.some((each) => isSame(each.value, old.value)));
  const isUnbound = !given && !now.own && (!isKept || (list.length === 0 && !then?.own));
  if (isUnbound && wanted.length === 1) return wanted;
  throw refusal(now, further, [...list, ...missing]);
}

function unlisted(list: readonly string[] = [], origins: readonly string[]): string[] {
  const exact = new Set(list);
  const patterns = list.flatMap((entry) => parseOrigin(entry) ?? []);
  return origins.filter((origin) => {
    const url = new URL(origin);
    return !exact.has(origin) && !patterns.some((pattern) => matchesOrigin(pattern, url));
  });
}

function refusal({ label, reach }: Holder, further: readonly string[], list: readonly string[]): GatewayError {
  const [origin, recipient] = [...reach].findLast(([each]) => further.includes(each)) as [string, Delivery];
  const fields = recipient.credentials.map(fieldOf).join(' and ');
  const none = recipient.credentials.some(({ field }) => field === 'auth') ? " (auth may be 'none')" : '';
  return new GatewayError(
    'invalid_request',
    `${recipient.label} would send the ${fields} of ${label} to a further origin, ${origin}. To allow that, set ` +
      `config.credential_origins of ${label} to ${listed(list)}. Otherwise give it its own ${fields}${none}.`,
  );
}

function fieldOf({ field, name }: Credential): string {
  return field === 'auth' ? 'config.auth' : `config.${field}[${quote(name)}]`;
}

function listed(origins: readonly string[]): string {
  return JSON.stringify(origins);
}
