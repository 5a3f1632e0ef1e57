import type { Redactor } from './redactor';

const SHOWN_CHARACTERS = 2_000;
/** Far more than is shown, so that a credential which straddles the cut is still found whole. */
export const EXCERPT_SOURCE_LENGTH = 32 * 1024;

/** The start of what a backend said, without credentials, for an error message. */
export function excerpt(text: string, redactor: Redactor): string {
  const redacted = redactor.text(text.slice(0, EXCERPT_SOURCE_LENGTH)).trim();
  if (redacted.length <= SHOWN_CHARACTERS) return redacted;
  return `${redacted.slice(0, SHOWN_CHARACTERS).replace(/[\ud800-\udbff]$/, '')}…`;
}
