/**
 * Whether a value that was sent to a backend is a credential. Being stored as a secret doesn't make it one: `created_at`
 * is stored for `?order_key=created_at`, and a result that holds it is only data.
 */
import { hasKnownPrefix, isPlain, mayBeIdentifier, namesCredential, namesIdentifier } from './signs';

export interface Sent {
  readonly value: string;
  /** A `field` is a query's, a cookie or an argument, and may have a namesake in the backend's data. */
  readonly place: 'auth' | 'header' | 'field' | 'path';
  /** What it was sent under. */
  readonly name: string;
  /** The name that its author gave it, if it is a secret by the author's choice and not by the gateway's guess. */
  readonly secret?: string;
}

/** What is `doubtful` is data, except where a backend shows it as a credential. */
export type Standing = 'credential' | 'doubtful' | 'data';

/** A switch, or a currency's symbol or address: what `auth` and `token` also stand for. */
const SETTING = /^(true|false|null|none|[A-Z]{1,5}|0x[\da-fA-F]{40})$/;
/** Words that a person would choose for a key: they say so, or run long and are numbered. */
const CHOSEN_KEY = /secret|token|key|pass|^(?=.*\d)[\w-]{16,}$/i;
/** As a field, `metric_key` is about metrics, and its words are a metric's name. */
const QUALIFIED = /.key$/i;
const BARE = /^(key|code|sig|signature|hmac|session)$/i;
/** An issue's key, a currency or a file's path: what a bare `key` or `code` also stands for. */
const LOOKED_UP = /^([A-Z]{2,10}-\d{1,7}|[A-Z]{1,6}|\d{1,5}|.*\/.*)$/;

export function standingOf({ value, place, name, secret }: Sent): Standing {
  if (namesCredential(name) || (secret && namesCredential(secret))) {
    return place === 'field' && !secret && SETTING.test(value) ? 'data' : 'credential';
  }
  const identifies = namesIdentifier(place === 'path' ? (secret ?? '') : name);
  const isChosen = CHOSEN_KEY.test(value) && !(place === 'field' && QUALIFIED.test(name));
  if (!identifies && (secret || place === 'path' || isChosen)) return 'credential';
  if (isPlain(value)) {
    const mayBeKey = BARE.test(name) && !LOOKED_UP.test(value);
    return secret || place === 'header' || mayBeKey ? 'doubtful' : 'data';
  }
  return identifies && mayBeIdentifier(value) && !hasKnownPrefix(value) ? 'doubtful' : 'credential';
}
