/** `${secret:NAME}` and `${caller:NAME}`: how a definition names a secret, or a caller's attribute, without holding it. */
import { isJsonObject, type Json, type JsonObject } from '../core/json';

const NAME = /^[A-Za-z0-9_][\w.-]{0,127}$/;
export const SECRET_NAME_RULE = "must be 1 to 128 letters, digits, '_', '-' or '.', and not start with '-' or '.'";
const SECRET_REFERENCE = /\$\{secret:([^{}]*)\}/g;
/** Replace all of a text's in one pass, so that no value is itself read as a reference. */
export const REFERENCE = /\$\{(secret(?=:\w[\w.-]{0,127}\})|caller):([^{}]*)\}/g;

/** Stored toolkits also have moved credentials under this and a digest alone. */
const UNNAMED = 'literal-';
const MOVED = /\.moved-[0-9a-f]{24}$/;
const PURPOSE_LENGTH = 48;

export type ReferenceKind = 'secret' | 'caller';

/** A tool, a source, an upstream or a toolkit: whatever may hold credentials. */
export interface CredentialHolder {
  readonly config?: {
    readonly headers?: Readonly<Record<string, string>>;
    readonly query?: Readonly<Record<string, string>>;
    readonly auth?: string | JsonObject;
  };
  readonly fixed_arguments?: JsonObject;
  readonly endpoint_url?: string;
  readonly url?: string;
  readonly base_url?: string;
}

/** A text in which references are read. */
export interface Template {
  /** As in `config.headers.X-Tenant`. */
  readonly field: string;
  readonly text: string;
}

export const URL_FIELDS = ['endpoint_url', 'url', 'base_url'] as const;

export function isSecretName(text: string): boolean {
  return NAME.test(text);
}

/** Whether a secret holds a credential that was written in a definition. Its value never changes, so users may not write it. */
export function isMoved(name: string): boolean {
  return name.startsWith(UNNAMED) || MOVED.test(name);
}

/** @param stored The toolkit's secrets. One that holds the value keeps its name, so that no definition changes. */
export function movedName(purpose: string, digest: string, stored: ReadonlySet<string>): string {
  if (stored.has(UNNAMED + digest)) return UNNAMED + digest;
  const words = purpose.toLowerCase().match(/\w+/g) ?? ['credential'];
  return `${words.join('-').slice(0, PURPOSE_LENGTH)}.moved-${digest}`;
}

export function referenceTo(name: string): string {
  return `\${secret:${name}}`;
}

/** What stands for a secret's name in `text`, whether or not it is a valid one. */
export function namesIn(text: string): string[] {
  return Array.from(text.matchAll(SECRET_REFERENCE), (match) => match[1] as string);
}

export function referencesIn(text: string, kind: ReferenceKind): string[] {
  if (!text.includes('${')) return [];
  return Array.from(text.matchAll(REFERENCE)).flatMap((match) => (match[1] === kind ? (match[2] as string) : []));
}

export function hasReference(text: string): boolean {
  return text.search(REFERENCE) !== -1;
}

/** The secrets that `holder` refers to. */
export function secretNames(holder: CredentialHolder): string[] {
  return namesOf(holder, 'secret');
}

export function namesOf(holder: CredentialHolder, kind: ReferenceKind): string[] {
  return [...new Set(templatesOf(holder).flatMap(({ text }) => referencesIn(text, kind)))];
}

export function templatesOf(holder: CredentialHolder): Template[] {
  const { headers, query, auth } = holder.config ?? {};
  return [
    ...URL_FIELDS.flatMap((field) => textsIn(holder[field], field)),
    ...textsIn({ headers, query, auth }, 'config'),
    ...textsIn(holder.fixed_arguments, 'fixed_arguments'),
  ];
}

/** The same value with each of its strings mapped. `name` is that of the nearest field around the string. */
export function mapTexts(value: Json | undefined, map: (text: string, name: string) => Json, name = ''): Json {
  if (typeof value === 'string') return map(value, name);
  if (Array.isArray(value)) return value.map((each) => mapTexts(each, map, name));
  if (!isJsonObject(value)) return value as Json;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, mapTexts(each, map, key)]));
}

function textsIn(value: Json | undefined, field: string): Template[] {
  if (typeof value === 'string') return [{ field, text: value }];
  if (Array.isArray(value)) return value.flatMap((each, index) => textsIn(each, `${field}[${index}]`));
  return isJsonObject(value) ? Object.entries(value).flatMap(([key, each]) => textsIn(each, `${field}.${key}`)) : [];
}
