/** The limit on nesting counts from each tool or source, so whatever can be published alone can be sent in a manifest. */
import { parseJson } from '../core/json';
import { LIMITS } from '../core/limits';

/** The manifest itself, and one of its lists. */
export const MANIFEST_DEPTH = LIMITS.jsonDepth + 2;
/** An answer wraps a manifest, a definition or a call's arguments in a few more levels. */
export const ANSWER_DEPTH = LIMITS.jsonDepth + 8;

/** A schema that came as JSON text, or from a source, may be deeper than the request that brought it. */
export function checkNesting(json: string, what: string): void {
  parseJson(json, what);
}
