import type { AdminClient } from '../lambda/admin-client/client';
import type { Terminal } from './terminal';

/** What a command works with. */
export interface Context {
  readonly terminal: Terminal;
  /** Set before any command but `dev` runs. */
  readonly admin: AdminClient;
}
