import { hash } from 'node:crypto';
import { isToolName } from './names';

/** With its hash, this leaves 16 of the 64 characters that model APIs allow for prefixes. */
const READABLE_LENGTH = 41;

/**
 * The name itself, or one that clients accept. That depends on nothing else, so neither a list's order nor a later
 * entry can give it to another tool. Stored toolkits hold its results, so it must never change.
 */
export function legalName(name: string): string {
  if (isToolName(name)) return name;
  const unaccented = name.normalize('NFKD').replace(/\p{M}/gu, '');
  const readable = (unaccented.match(/[a-z\d-]+/gi) ?? ['unnamed']).join('_').slice(0, READABLE_LENGTH);
  return `${readable.replace(/_$/, '')}_${hash('sha256', name).slice(0, 6)}`;
}
