/** The parts of a long plan that repeat, in a few lines each. */
import type { JsonObject } from '../../lambda/core/json';
import type { Comparison } from '../answers';
import { count, paint, summary, type Text, text } from '../text';

export type Entry = NonNullable<Comparison['diff']>[number];
export type Note = Comparison['warnings'][number];

const NAMES_SHOWN = 3;
const REASON_LENGTH = 240;

/** What is added is counted by where it leads. Every such place is shown, since that is what a reviewer must see. */
export function summariseEntries(entries: readonly Entry[], render: (entry: Entry) => Text[]): Text[] {
  const groups = groupBy(entries, (entry) => {
    const { kind, before, after } = entry;
    return before || kind === 'source' ? entry : `${kind} ${destinationOf(after as JsonObject)}`;
  });
  return groups.flatMap((group) => {
    const [{ kind, after }] = group;
    if (group.length <= NAMES_SHOWN) return group.flatMap(render);
    const title = paint('green', `+ ${count(group.length, kind.replace('_', ' '))}`);
    const gist = [destinationOf(after as JsonObject), someNames(group)].filter(Boolean).join('  ');
    return text`  ${title}  ${paint('dim', gist)}`;
  });
}

/** Notes that differ only in what they quote, or in a number, are of one kind. Every kind is shown: the rarest may matter most. */
export function summariseNotes(notes: readonly Note[]): Text[] {
  const kindOf = ({ reason }: Note): string => reason.replace(/(?<!\w)'.*?'(?!\w)|".*?"|\(for .*\)$|\d+/g, '');
  const groups = groupBy(notes, kindOf).sort((a, b) => b.length - a.length);
  return groups.map((group) => {
    const [{ name, reason }] = group;
    const shown = summary(reason, REASON_LENGTH);
    if (group.every((note) => note.reason === reason)) return text`${someNames(group)}: ${shown}`;
    return text`${name}: ${shown} (and ${group.length - 1} more like it)`;
  });
}

function destinationOf({ endpoint_type, endpoint_url }: JsonObject): string {
  const address = typeof endpoint_url === 'string' ? endpoint_url : '';
  return [endpoint_type, /^[a-z]+:\/\/[^/?#]*/i.exec(address)?.[0] ?? address].filter(Boolean).join(' ');
}

function someNames(group: readonly { name: string }[]): string {
  const names = [...new Set(group.map(({ name }) => name))];
  const shown = names.slice(0, NAMES_SHOWN).join(', ');
  return names.length > NAMES_SHOWN ? `${shown} and ${names.length - NAMES_SHOWN} more` : shown;
}

function groupBy<T>(items: readonly T[], keyOf: (item: T) => unknown): [T, ...T[]][] {
  const groups = new Map<unknown, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}
