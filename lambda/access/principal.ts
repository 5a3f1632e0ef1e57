import type { Caller } from '../core/caller';
import type { Toolkit } from '../definitions/toolkit';
import type { Allowance } from './limits/rate-limiter';

/** In a list of toolkit ids: every toolkit, present and future. */
export const ALL_TOOLKITS = '*';

/** The holder of a credential that has been verified. */
export interface Principal {
  readonly caller: Caller;
  readonly allowance: Allowance;
  /** @param toolkit Undefined if there is none with that id. */
  isGranted(id: string, toolkit: Toolkit | undefined): boolean;
}
