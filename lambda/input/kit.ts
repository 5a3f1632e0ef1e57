/**
 * Backends and ways of signing in are loaded for every call, and zod only where definitions are checked. So they state
 * their schemas as functions, which are handed zod and the shared pieces.
 */
import type { z } from 'zod';
import type * as fields from './fields';

export type SchemaKit = typeof fields;

/** What a schema gives, as code that may not change it sees it. */
export type Parsed<Schema> = Frozen<z.output<Schema>>;
export type ParsedFields<Shape extends z.ZodRawShape> = Parsed<z.ZodObject<Shape>>;

type Frozen<T> = T extends object ? { readonly [Key in keyof T]: Frozen<T[Key]> } : T;
