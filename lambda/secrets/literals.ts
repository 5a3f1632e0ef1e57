/**
 * Finds what a definition spells out and may be a credential, and puts references in its place. It is generous, since
 * a stored value is sent just the same. What is taken out of results is a narrower choice: see `standingOf`.
 */
import { unescape as percentDecode } from 'node:querystring';
import type { JsonObject } from '../core/json';
import { type CredentialHolder, hasReference, mapTexts, movedName, referenceTo, URL_FIELDS } from './references';
import type { SecretStore } from './secret-store';
import {
  hasKnownPrefix,
  isPlain,
  mayNameCredential,
  namesCredential,
  PATH_CREDENTIAL,
  SCHEME,
  suggestsCredential,
} from './signs';
import type { Sent } from './standing';

const WITH_SCHEME = /^(bearer|basic) /i;
/** Azure's function keys go by this name, and so do countries and currencies. */
const CODE = /^code$/i;
const SHORTEST_CODE = 4;
const ONE_TOKEN = /^[\w+/=.~:-]{8,}$/;
/** The fields of an `auth` object are known by how their names end, whichever way of signing in has them. */
const AUTH_CREDENTIAL = /(^|_)(secret|password|token|key)$/;
const AUTH_URL = /(^|_)url$/;
const LINK = /^[a-z][a-z\d+.:-]{0,30}:\/\/\S*$/i;
const LINK_PASSWORD = /(?<=^[^/]{1,32}\/\/(?:\$\{[^{}]{1,140}\}|[^/?#:@{}]{0,256}):)[^/?#]+(?=@)/;

export interface Sealed<Holder> {
  readonly holder: Holder;
  /** The values that it now refers to, by name. Store them before the definition; a dry run stores none. */
  readonly literals: ReadonlyMap<string, string>;
}

type Auth = NonNullable<NonNullable<CredentialHolder['config']>['auth']>;
/** Its `purpose` names it, where what it is sent under doesn't. */
type Literal = Sent & { readonly purpose?: string };
type Replace = (literal: Literal) => string;

/** @param storedNames Of the toolkit's secrets. It is asked only if there is a literal. */
export async function sealLiterals<Holder extends CredentialHolder>(
  secrets: SecretStore,
  toolkitId: string,
  holder: Holder,
  storedNames: () => Promise<ReadonlySet<string>> = async () => new Set(),
): Promise<Sealed<Holder>> {
  const [digests, literals] = [new Map<string, string>(), new Map<string, string>()];
  for (const value of literalsIn(holder)) digests.set(value, await secrets.literalDigest(toolkitId, value));
  if (digests.size === 0) return { holder, literals };
  const stored = await storedNames();
  const sealed = replaceLiterals(holder, ({ value, name, purpose = name || 'url-token' }) => {
    const secret = movedName(purpose, digests.get(value) as string, stored);
    literals.set(secret, value);
    return referenceTo(secret);
  });
  return { holder: sealed, literals };
}

export function literalsIn(holder: CredentialHolder): Set<string> {
  return new Set(placedLiterals(holder).map(({ value }) => value));
}

export function placedLiterals(holder: CredentialHolder): Sent[] {
  const found: Sent[] = [];
  replaceLiterals(holder, (literal) => {
    found.push(literal);
    return literal.value;
  });
  return found;
}

/** Of a header, a cookie or a query's field. */
export function isCredential(name: string, value: string): boolean {
  if (CODE.test(name) && value.length >= SHORTEST_CODE) return true;
  return mayNameCredential(name) || suggestsCredential(name, value) || WITH_SCHEME.test(value) || hasKnownPrefix(value);
}

/** A fixed argument is more often data, which its team needs to read, so a name such as `key` isn't enough. */
function isCredentialArgument(name: string, value: string): boolean {
  if (namesCredential(name)) return true;
  const token = value.replace(SCHEME, '');
  return isCredential(name, value) && !isPlain(token) && (ONE_TOKEN.test(token) || hasKnownPrefix(token));
}

function replaceLiterals<Holder extends CredentialHolder>(holder: Holder, replace: Replace): Holder {
  const sealed: { -readonly [Field in keyof CredentialHolder]: CredentialHolder[Field] } = {};
  for (const field of URL_FIELDS) {
    const url = holder[field];
    if (url !== undefined) sealed[field] = inUrl(url, replace);
  }
  if (holder.config) {
    const { headers, query, auth } = holder.config;
    sealed.config = {
      ...holder.config,
      ...(headers && { headers: inFields(headers, 'header', replace) }),
      ...(query && { query: inFields(query, 'field', replace) }),
      ...(auth && { auth: inAuth(auth, replace) }),
    };
  }
  if (holder.fixed_arguments) {
    sealed.fixed_arguments = mapTexts(holder.fixed_arguments, (text, name) =>
      isCredentialArgument(name, text.trim()) ? inValue(text, 'field', name, replace) : inLink(text, replace),
    ) as JsonObject;
  }
  return { ...holder, ...sealed };
}

/** Text that already holds a reference is as its author wants it. */
function unlessReferring(literal: Literal, replace: Replace): string {
  return literal.value === '' || hasReference(literal.value) ? literal.value : replace(literal);
}

/** The scheme stays, and so does the space around the value, since a secret is sent without any. */
function inValue(text: string, place: Sent['place'], name: string, replace: Replace): string {
  const value = text.trim().replace(SCHEME, '');
  const end = text.trimEnd().length;
  return text.slice(0, end - value.length) + unlessReferring({ value, place, name }, replace) + text.slice(end);
}

function inFields(
  fields: Readonly<Record<string, string>>,
  place: Sent['place'],
  replace: Replace,
): Record<string, string> {
  return mapTexts(fields, (text, name) => {
    if (/^cookie$/i.test(name) && hasReference(text)) return inCookies(text, replace);
    return isCredential(name, text) ? inValue(text, place, name, replace) : text;
  }) as Record<string, string>;
}

function inCookies(header: string, replace: Replace): string {
  return header.replace(/(?<=^|; ?)([\w.-]+)=([^;]+)/g, (pair, name, value) =>
    isCredentialCookie(name, value) ? `${name}=${inValue(value, 'field', name, replace)}` : pair,
  );
}

export function isSessionCookie(name: string): boolean {
  return /sess|sid$/i.test(name);
}

function isCredentialCookie(name: string, value: string): boolean {
  return isSessionCookie(name) || isCredential(name, value) || !isPlain(value);
}

function inAuth(auth: Auth, replace: Replace): Auth {
  const sealed = (value: string, purpose: string): string =>
    unlessReferring({ value, place: 'auth', name: 'authorization', purpose }, replace);
  if (typeof auth !== 'string') {
    return mapTexts(auth, (text, name) => {
      if (AUTH_URL.test(name)) return inUrl(text, replace);
      return AUTH_CREDENTIAL.test(name) ? sealed(text, name) : text;
    }) as JsonObject;
  }
  // A user that is a reference leaves the password to be sealed by itself.
  return auth.replace(
    /^(bearer:|basic:(?:\s*\$\{(?:secret|caller):[^{}]*\}:)?)(.*)$/s,
    (_all, start, rest) => start + sealed(rest.trim(), start === 'bearer:' ? 'bearer-token' : 'basic-auth'),
  );
}

function inUrl(url: string, replace: Replace): string {
  const start = url.includes('?') ? url.indexOf('?') : url.length;
  const path = url.slice(0, start).replace(PATH_CREDENTIAL, (value) => replace({ value, place: 'path', name: '' }));
  const query = url.slice(start).replace(/(?<=[?&])([^=&#?]+)=([^&#]+)/g, (pair, name, value) => {
    if (value.includes('{') || !isCredential(name, value)) return pair;
    return `${name}=${replace({ value: percentDecode(value), place: 'field', name })}`;
  });
  return path + query;
}

/** A URL or a connection string that is a fixed argument. Nothing encodes it again, so its parts are kept as written. */
function inLink(text: string, replace: Replace): string {
  if (!LINK.test(text)) return text;
  const sealed = (value: string, place: Sent['place'], name: string): string =>
    /[{}]/.test(value) ? value : replace({ value, place, name });
  return text
    .replace(LINK_PASSWORD, (value) => sealed(value, 'field', 'password'))
    .replace(PATH_CREDENTIAL, (value) => sealed(value, 'path', ''))
    .replace(/(?<=[?&])([^=&#?]+)=([^&#]+)/g, (pair, name, value) =>
      isCredentialArgument(name, percentDecode(value)) ? `${name}=${sealed(value, 'field', name)}` : pair,
    );
}
