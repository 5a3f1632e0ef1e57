/** Masks text that isn't JSON: by shape, by the name before a value, and wherever a known secret is repeated. */
import {
  DETECTION_LENGTH,
  type Finding,
  findCards,
  findSecrets,
  isIdentifierName,
  isSecretName,
  MASK,
} from '../../core/detectors';
import { findLabelled } from '../../masks/labels';

/** Too short for any shape, as most keys and numbers are. */
const PLAIN_WORD = /^\w{0,13}$/;
const CARD_STUMP = /(?<!\w)[2-6]\d{3}[\d -]{3,18}$/;
/** A shorter secret is not looked for inside a longer word or number. */
const DISTINCTIVE_LENGTH = 8;

export interface ProseOptions {
  /** The text goes on, so its end may be the start of a secret, and is left out. */
  readonly open?: boolean;
  readonly known?: readonly string[];
  /** What the text is the value of. */
  readonly name?: string;
}

export function maskProse(text: string, { open, known = [], name = '' }: ProseOptions = {}): string {
  const isPlain = PLAIN_WORD.test(text);
  if (isPlain && !open && known.length === 0) return text;
  const repeats = known.filter((secret) => text.length >= Math.min(secret.length, DETECTION_LENGTH));
  const findings = [
    ...(isPlain ? [] : [...findByNameOrShape(text, name), ...findStumps(text, known)]),
    ...repeats.flatMap((secret) => findRepeats(text, secret)),
  ].sort((a, b) => a.start - b.start);

  const shownEnd = open ? Math.max(text.length - DETECTION_LENGTH, 0) : text.length;
  let [masked, from] = ['', 0];
  for (const { start, end, shown = MASK } of findings) {
    if (start >= shownEnd) break;
    if (start >= from) masked += text.slice(from, start) + shown;
    from = Math.max(from, end);
  }
  return masked + text.slice(from, shownEnd);
}

function findByNameOrShape(text: string, name: string): Finding[] {
  const { values, identifiers } = findLabelled(text, isSecretName);
  const isIdentifier = ({ start }: Finding): boolean =>
    identifiers.has(start) || (start === 0 && isIdentifierName(name));
  return [...values, ...findSecrets(text), ...findCards(text).filter((card) => !isIdentifier(card))];
}

function findRepeats(text: string, secret: string): Finding[] {
  const findings: Finding[] = [];
  const head = secret.slice(0, DETECTION_LENGTH);
  for (let start = text.indexOf(head); start !== -1; start = text.indexOf(head, start + head.length)) {
    const end = start + secret.length;
    const inWord = /[a-z\d]/i.test(text.charAt(start - 1) + text.charAt(end));
    if (secret.length >= DISTINCTIVE_LENGTH || !inWord) findings.push({ start, end });
  }
  return findings;
}

/** An error quotes only the start of a backend's answer, and that cut may have fallen in a card number or a secret. */
function findStumps(text: string, known: readonly string[]): Finding[] {
  const end = text.lastIndexOf('…');
  if (end === -1) return [];
  const tail = text.slice(Math.max(end - DETECTION_LENGTH, 0), end);
  const stumps = [CARD_STUMP.exec(tail)?.[0] ?? '', ...known.map((secret) => overlap(tail, secret))];
  return stumps.filter((stump) => stump !== '').map((stump) => ({ start: end - stump.length, end }));
}

/** The longest end of `text` that `secret` begins with, if that is two characters or more. */
function overlap(text: string, secret: string): string {
  const head = secret.slice(0, 2);
  let start = text.indexOf(head);
  while (start !== -1 && !secret.startsWith(text.slice(start))) start = text.indexOf(head, start + 1);
  return start === -1 ? '' : text.slice(start);
}
