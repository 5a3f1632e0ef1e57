/** Gives tools positions that list them in a wanted order, moving as few as it can: each that moves is stored again. */
import type { ToolRecord } from '../definitions/content';
import { listingOrder } from './serve';

/** Small, so that a source's tools stay together, clear of the whole numbers that other tools hold. */
const STEP = 2 ** -13;
/** Of a position's size: closer neighbours than this could round to one number. */
const PRECISION = 2 ** -48;

export function isInOrder(records: readonly ToolRecord[]): boolean {
  return bySortOrder(records).every((group) =>
    group.every((record, at) => at === 0 || listingOrder(group[at - 1] as ToolRecord, record) < 0),
  );
}

/**
 * The records that need a new position for `records` to be listed in this order, each with that position.
 * @param isStored False for a new tool, which costs nothing to move.
 */
export function rearranged(records: readonly ToolRecord[], isStored: (record: ToolRecord) => boolean): ToolRecord[] {
  return bySortOrder(records).flatMap((group) => {
    const anchors = longestInOrder(group.filter(isStored));
    const moved: ToolRecord[] = [];
    let run: ToolRecord[] = [];
    let low: number | undefined;
    let crowded = false;
    for (const record of group) {
      const high = record.position;
      const gap = low === undefined ? STEP : (high - low) / (run.length + 1);
      // Where there is no room the neighbours move too, until there is room for many more.
      const fits: boolean = run.length === 0 || gap >= (crowded ? STEP : Math.max(Math.abs(high), 1) * PRECISION);
      if (!anchors.has(record) || !fits) {
        crowded ||= anchors.has(record);
        run.push(record);
        continue;
      }
      moved.push(...run.map((each, at) => ({ ...each, position: high - (run.length - at) * gap })));
      [run, low, crowded] = [[], high, false];
    }
    for (const record of run) {
      low = Math.max(record.position, (low ?? -Infinity) + STEP);
      if (low !== record.position) moved.push({ ...record, position: low });
    }
    return moved;
  });
}

/** Positions order only the tools that share a `sort_order`. */
function bySortOrder(records: readonly ToolRecord[]): ToolRecord[][] {
  const groups = new Map<number, ToolRecord[]>();
  for (const record of records) {
    const order = record.definition.sort_order ?? 0;
    if (!groups.get(order)?.push(record)) groups.set(order, [record]);
  }
  return [...groups.values()];
}

/** The most records that are already listed in this order: a longest increasing subsequence. */
function longestInOrder(records: readonly ToolRecord[]): Set<ToolRecord> {
  const ends: ToolRecord[] = [];
  const previous = new Map<ToolRecord, ToolRecord | undefined>();
  for (const record of records) {
    let [from, to] = [0, ends.length];
    while (from < to) {
      const middle = (from + to) >> 1;
      if (listingOrder(ends[middle] as ToolRecord, record) < 0) from = middle + 1;
      else to = middle;
    }
    previous.set(record, ends[from - 1]);
    ends[from] = record;
  }
  const longest = new Set<ToolRecord>();
  for (let record = ends.at(-1); record; record = previous.get(record)) longest.add(record);
  return longest;
}
