import type { ParsedFields } from '../input/kit';
import type { CONNECTION_FIELDS } from './config-schema';

/** The part of a tool's `config` that says how to connect and sign in. */
export type ConnectionConfig = ParsedFields<typeof CONNECTION_FIELDS>;

export const DEFAULT_TIMEOUT_MS = 30_000;
