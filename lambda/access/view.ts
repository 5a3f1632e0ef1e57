/** What a caller may see of the toolkits that it may use. Anything else doesn't exist for it. */
import type { JsonObject } from '../core/json';
import type { ListKind, Toolkit } from '../definitions/toolkit';

export interface View {
  /** The same for two callers only if they see the same of this toolkit. What is cached of its lists is kept under it. */
  key(toolkit: Toolkit): string;
  shows(toolkit: Toolkit, kind: ListKind, listed: JsonObject): boolean;
}

/** A key, a token and `public` each open a toolkit whole. */
export const WHOLE_TOOLKITS: View = { key: () => '', shows: () => true };
