/** What changes besides the tools, as documents before and after. */

import { isSame } from '../../core/json';
import { OFFERING_SECTIONS } from '../../definitions/content';
import { offeringDocument, offeringKey } from '../../definitions/documents/tool';
import { settingsDocument, sourceView } from '../../definitions/documents/toolkit';
import type { Difference } from '../drafts/draft';
import type { DiffEntry } from './schema';

export function sectionEntries(id: string, { before, after }: Difference): DiffEntry[] {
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
