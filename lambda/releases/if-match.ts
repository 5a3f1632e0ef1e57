/** Entity tags, by which a writer says what it has read: a toolkit's revision, or a policy's or key's version. */
import { GatewayError, refuseInvalid } from '../core/errors';
import { quote } from '../core/names';
import type { Slot } from '../registry/registry';
import type { WriteContext } from './context';

export function etag(version: number | string): Record<string, string> {
  return { etag: `"${version}"` };
}

/** @param version `0` for something that doesn't exist. */
export function checkVersion({ ifMatch }: WriteContext, what: string, version: string): void {
  if (ifMatch === undefined) return;
  const accepted = tagsIn(ifMatch, /[\w-]+/, 'an ETag as it was read');
  if (accepted.includes(version) || (version !== '0' && accepted.includes('*'))) return;
  const message = `${what} has changed since it was read: its ETag is "${version}", but If-Match says ${ifMatch}`;
  throw new GatewayError('precondition_failed', message);
}

/** `If-Match` holds revisions, quoted or not. 0 stands for a toolkit that doesn't exist. */
export function checkIfMatch({ ifMatch }: WriteContext, { id, toolkit }: Slot): void {
  if (ifMatch === undefined) return;
  const accepted = tagsIn(ifMatch, /\d+/, 'a revision such as "3"');
  if (accepted.includes(String(toolkit?.revision ?? 0)) || (toolkit && accepted.includes('*'))) return;
  const present = toolkit ? `is at revision ${toolkit.revision}, by ${toolkit.head.created.by}` : "doesn't exist";
  throw new GatewayError('precondition_failed', `Toolkit ${quote(id)} ${present}, but If-Match says ${ifMatch}`);
}

function tagsIn(ifMatch: string, shape: RegExp, expected: string): string[] {
  const pattern = new RegExp(`^(?:W/)?("?)(${shape.source}|\\*)\\1$`);
  return ifMatch
    .split(',')
    .map(
      (tag) => pattern.exec(tag.trim())?.[2] ?? refuseInvalid(`If-Match must be ${expected}, not ${quote(ifMatch)}`),
    );
}
