/** Where in its text each value of a document stands. */

import { EVENT_ID, type Event, getScalarValue, type ScalarEvent } from 'js-yaml';
import type { FieldPath } from '../../lambda/input/parse';

export interface Place {
  /** Reused from one place to the next. A key has the path of its value. */
  readonly path: FieldPath;
  /** Negative for a value that is left empty. */
  readonly offset: number;
  readonly scalar?: ScalarEvent;
  readonly isKey: boolean;
}

export function* places(events: readonly Event[], source: string): Generator<Place> {
  const path: (string | number)[] = [];
  const open: { isMapping: boolean; seen: number }[] = [];
  for (const event of events) {
    if (event.type === EVENT_ID.DOCUMENT) continue;
    if (event.type === EVENT_ID.POP) {
      open.pop();
      path.length = open.length;
      continue;
    }
    const scalar = event.type === EVENT_ID.SCALAR ? event : undefined;
    const parent = open.at(-1);
    const isKey = parent?.isMapping === true && parent.seen % 2 === 0;
    if (isKey) path[open.length - 1] = scalar ? getScalarValue(source, scalar) : '';
    else if (parent && !parent.isMapping) path[open.length - 1] = parent.seen;
    if (parent) parent.seen++;

    const offset = 'start' in event ? event.start : (scalar?.valueStart ?? event.anchorStart);
    yield { path, offset, scalar, isKey };
    if ('start' in event) open.push({ isMapping: event.type === EVENT_ID.MAPPING, seen: 0 });
  }
}

/** The offset of a field or, if it isn't there, of the nearest thing around it that is. */
export function offsetOf(wanted: FieldPath, events: readonly Event[], source: string): number {
  let best = { depth: -1, offset: 0 };
  for (const { path, offset } of places(events, source)) {
    const isOnTheWay = path.every((step, at) => step === wanted[at]);
    if (isOnTheWay && offset >= 0 && path.length > best.depth) best = { depth: path.length, offset };
  }
  return best.offset;
}
