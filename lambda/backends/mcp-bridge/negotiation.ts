/** Which revision to propose to an upstream: any that the gateway serves will do. */
import { isJsonObject, type Json } from '../../core/json';
import { REVISIONS, type Revision, TRAITS } from '../../mcp/revisions';
import { RPC_CODE, RpcError } from '../../mcp/rpc';
import { isTurnedAway } from './refusal';

/** An era's revisions, best first: the caller's own, then from the newest down. */
export function revisionsFor(caller: Revision, stateless: boolean): Revision[] {
  const all = new Set([caller, ...[...REVISIONS].reverse()]);
  return [...all].filter((revision) => TRAITS[revision].stateless === stateless);
}

export function among(revisions: readonly Revision[], offered: Json | undefined): Revision[] {
  return Array.isArray(offered) ? revisions.filter((revision) => offered.includes(revision)) : [];
}

/** Proposes each revision in turn, for a server that refuses one with an error where it might have named another. */
export async function negotiate<T>(
  revisions: readonly Revision[],
  propose: (next: Revision) => Promise<T>,
): Promise<T> {
  const [first, ...others] = revisions;
  try {
    return await propose(first as Revision);
  } catch (error) {
    const left = worthProposing(others, error);
    if (left.length === 0) throw error;
    return negotiate(left, propose);
  }
}

function worthProposing(revisions: readonly Revision[], error: unknown): readonly Revision[] {
  if (!(error instanceof RpcError || isTurnedAway(error))) return [];
  const { code, data } = (error instanceof RpcError ? error : error.answer) ?? {};
  if (isJsonObject(data) && Array.isArray(data.supported)) return among(revisions, data.supported);
  // Either may be about something else, but a handshake is safe to repeat.
  const isBadRequest = isTurnedAway(error) && error.httpStatus === 400;
  return isBadRequest || code === RPC_CODE.invalidParams ? revisions : [];
}
