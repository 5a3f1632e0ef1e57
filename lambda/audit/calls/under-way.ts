/** A process's calls that have yet to end, and which of them can have their records begun in one write. */
import { LRUCache } from 'lru-cache';
import { timeOf } from '../record-id';
import { isInSpan, MAX_NOTED } from './notes';
import type { RecordFacts } from './record';

export interface RunningCall {
  readonly id: string;
  facts: RecordFacts;
  /** What its record was last begun with. */
  begunWith?: RecordFacts;
  /** Set if it was begun in a note. */
  note?: { readonly due?: number; readonly isStored: Promise<boolean> };
}

export class UnderWay {
  private readonly calls = new Set<RunningCall>();
  /** Tools whose last call here needed a begun record. Those of any other would most likely be written for nothing. */
  private readonly slowTools = new LRUCache<string, true>({ max: 5_000 });

  get isEmpty(): boolean {
    return this.calls.size === 0;
  }

  add(call: RunningCall): void {
    this.calls.add(call);
  }

  remove(call: RunningCall, wasSlow: boolean): void {
    this.calls.delete(call);
    if (!wasSlow && this.slowTools.size > 0) this.slowTools.delete(toolOf(call));
  }

  /** The younger calls that can share a note with one that has proved slow. */
  companionsOf(slow: RunningCall): RunningCall[] {
    if (!fitsNote(slow)) return [];
    this.slowTools.set(toolOf(slow), true);
    const from = timeOf(slow.id);
    return [...this.calls]
      .filter(
        (call) =>
          call !== slow &&
          fitsNote(call) &&
          call.facts.toolkit.incarnation === slow.facts.toolkit.incarnation &&
          isInSpan(from, call.id) &&
          this.slowTools.has(toolOf(call)),
      )
      .slice(0, MAX_NOTED - 1);
  }
}

/** A call is in one note at most, and only while nothing is known of its outcome. */
function fitsNote({ begunWith, facts }: RunningCall): boolean {
  const { callee, toolkit, refusedBy, held, cached } = facts;
  return !begunWith && callee !== undefined && toolkit.policy.audit !== 'full' && !refusedBy && !held && !cached;
}

function toolOf({ facts }: RunningCall): string {
  return `${facts.toolkit.incarnation} ${facts.toolName}`;
}
