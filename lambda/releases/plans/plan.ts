/** A change as a reviewer reads it. */
import { createHash } from 'node:crypto';
import { isSame, stringifyJson } from '../../core/json';
import type { Note } from '../../core/note';
import { type Content, OFFERING_SECTIONS, SECTION_NAMES, type ToolRecord } from '../../definitions/content';
import { offeringDocument, offeringKey, toolDocument } from '../../definitions/documents/tool';
import { settingsDocument, sourceView } from '../../definitions/documents/toolkit';
import type { Slot } from '../../registry/registry';
import { inListingOrder } from '../../registry/serve';
import { type Difference, type Draft, isEmpty } from '../drafts/draft';
import { newlyOff, type SwitchedOff, wantedOff } from '../drafts/switches';
import { assess } from './risks';

export interface DiffEntry {
  readonly kind: string;
  readonly name: string;
  readonly before?: object;
  readonly after?: object;
}

export interface Comparison {
  readonly has_changes: boolean;
  readonly added: readonly string[];
  readonly changed: readonly string[];
  readonly removed: readonly string[];
  readonly breaking: readonly Note[];
  readonly warnings: readonly Note[];
  readonly diff?: readonly DiffEntry[];
}

export interface Plan extends Comparison {
  /** The toolkit's revision after the request: for a dry run, the same as `base_revision`. */
  readonly revision: number;
  readonly base_revision: number;
  readonly digest: string;
  readonly skipped: readonly Note[];
  /** The tools that it switches off. */
  readonly disabled: readonly string[];
  readonly disables_toolkit: boolean;
}

export async function makePlan(slot: Slot, change: Difference, draft: Draft, withDiff = false): Promise<Plan> {
  const { id, toolkit } = slot;
  const { warnings = [], skipped = [] } = draft;
  const revision = toolkit?.revision ?? 0;
  const wanted = wantedOff(draft);
  const [digest, comparison, off] = await Promise.all([
    resultDigest(toolkit?.head, change, wanted),
    describeChange(id, toolkit?.head, change, withDiff),
    newlyOff(slot, wanted),
  ]);
  const switched = [
    ...(off.toolkit ? [{ kind: 'toolkit', name: id }] : []),
    ...off.tools.map((name) => ({ kind: 'tool', name })),
  ];
  const added = new Set(comparison.added);
  const served = switched.filter(({ kind, name }) => (kind === 'tool' ? !added.has(name) : toolkit));
  return {
    revision,
    base_revision: revision,
    digest,
    ...comparison,
    has_changes: comparison.has_changes || switched.length > 0,
    disabled: off.tools,
    disables_toolkit: off.toolkit,
    breaking: [
      ...comparison.breaking,
      ...served.map(({ kind, name }) => ({ name, reason: `the ${kind} is disabled` })),
    ],
    warnings: [...comparison.warnings, ...warnings],
    diff: comparison.diff && withSwitches(comparison.diff, switched),
    skipped,
  };
}

function withSwitches(diff: readonly DiffEntry[], switched: readonly DiffEntry[]): DiffEntry[] {
  const keyOf = ({ kind, name }: DiffEntry): string => `${kind} ${name}`;
  const all = new Map(diff.map((entry) => [keyOf(entry), entry]));
  for (const entry of switched) {
    const { before, after } = all.get(keyOf(entry)) ?? { before: {}, after: {} };
    all.set(keyOf(entry), {
      ...entry,
      before: before && { ...before, status: 'enabled' },
      after: { ...after, status: 'disabled' },
    });
  }
  return [...all.values()];
}

export async function describeChange(
  id: string,
  base: Content | undefined,
  change: Difference,
  withDiff: boolean,
): Promise<Comparison> {
  const named = (before: boolean, after: boolean): string[] =>
    change.tools.filter((tool) => !!tool.before === before && !!tool.after === after).map(({ name }) => name);
  const others = sectionEntries(id, change);
  const tools = (): DiffEntry[] =>
    change.tools.map(({ name, before, after }) => ({
      kind: 'tool',
      name,
      before: before && toolDocument(before),
      after: after && toolDocument(after),
    }));
  return {
    has_changes: !isEmpty(change),
    added: named(false, true),
    changed: named(true, true),
    removed: named(true, false),
    ...(await assess(id, base, change, others)),
    diff: withDiff ? [...others, ...tools()] : undefined,
  };
}

function sectionEntries(id: string, { before, after }: Difference): DiffEntry[] {
  const settings = [before, after].map(({ settings }) => (settings ? [[id, settingsDocument(settings)] as const] : []));
  const sources = [before, after].map(({ sources = [] }) =>
    sources.map((each) => [each.name, sourceView(each)] as const),
  );
  const offerings = OFFERING_SECTIONS.flatMap((section) => {
    const sides = [before, after].map(({ [section]: records = [] }) =>
      records.map((each) => [offeringKey(section, each), offeringDocument(section, each)] as const),
    );
    return entries(section.slice(0, -1), sides);
  });
  return [...entries('toolkit', settings), ...entries('source', sources), ...offerings];
}

function entries(kind: string, sides: (readonly [name: string, document: object])[][]): DiffEntry[] {
  const [before, after] = [new Map(sides[0]), new Map(sides[1])];
  return [...new Set([...after.keys(), ...before.keys()])]
    .map((name) => ({ kind, name, before: before.get(name), after: after.get(name) }))
    .filter((entry) => !isSame(entry.before, entry.after));
}

/** Of all that the toolkit would hold and of what is to be off; not of when, by whom or from which revision. */
async function resultDigest(
  base: Content | undefined,
  { after, records }: Difference,
  off: SwitchedOff,
): Promise<string> {
  const hash = createHash('sha256');
  for (const name of SECTION_NAMES) hash.update(stringifyJson(after[name] ?? (await base?.section(name)) ?? []));
  const kept = (await base?.tools())?.filter(({ definition }) => !records.has(definition.mcp.name)) ?? [];
  const written = [...records.values()].filter((record): record is ToolRecord => record !== undefined);
  for (const { definition } of inListingOrder([...kept, ...written])) hash.update(stringifyJson(definition));
  if (off.toolkit || off.tools.length > 0) hash.update(stringifyJson([off.toolkit, off.tools.toSorted()]));
  return hash.digest('hex').slice(0, 32);
}
