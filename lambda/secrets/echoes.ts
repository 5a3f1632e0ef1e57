/** Tells an echo of a value from data that happens to be the same, by the text around it. */
import { CREDENTIAL_ENDING } from './signs';

export interface Watched {
  readonly value: string;
  /** False if it may as well be an identifier or a setting. */
  isCredential: boolean;
  /** The names that it was sent under. */
  readonly labels: Set<string>;
}

/** Given what stands just before the value and just after it. */
export type IsEcho = (before: string, after: string) => boolean;

/** Short values, words and short numbers turn up in ordinary data, where replacing them would corrupt a good result. */
const COMMONPLACE = /^(.{0,7}|[A-Za-z][a-z]{0,11}|\d{0,12})$/s;
/** Short, but no word or number. */
const MIXED = /^(?=.*\d)(?=.*[a-z])[a-z\d]{6,}$/i;
/** Between a name and its value: in a query, a header, JSON, XML or a language's own print. */
const IS = String.raw`\\?["']? ?(?:=>?|:|%3D|>)\s{0,20}(?:\[\s{0,20})?\\?["']?`;
const CREDENTIAL_LABEL = new RegExp(`(?:bearer |(?:${CREDENTIAL_ENDING})${IS})$`, 'i');
const KEY_IN_PROSE = /\bkey:? \\?['"`]?$/i;
/** The end of a word, but not of an escape such as `\n` or `%20`. */
const WORD_END = /(?<!\\|%\w?)\w$/;

/** Undefined if the value is an echo wherever it stands. An error has no data to spoil, and often quotes what it refuses. */
export function echoTest({ value, isCredential, labels }: Watched, inError: boolean): IsEcho | undefined {
  if (isCredential && !COMMONPLACE.test(value)) return undefined;
  if (isCredential && (inError || MIXED.test(value))) {
    return (before, after) => !/^[a-z\d]/i.test(after) && (!WORD_END.test(before) || MIXED.test(value));
  }
  const names = [...labels].map((label) => label.replace(/[^a-z\d]/gi, '[^a-z\\d]?')).join('|');
  const ownLabel = names && new RegExp(String.raw`(?<!(?<!\\)[a-z])(?:${names})${IS}(?:\w{1,20}[ =])?$`, 'i');
  const signs = [CREDENTIAL_LABEL, ...(ownLabel ? [ownLabel] : []), ...(inError ? [KEY_IN_PROSE] : [])];
  return (before, after) => !/^[\w-]/.test(after) && signs.some((sign) => sign.test(before));
}
