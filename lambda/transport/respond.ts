/** Runs the requests of a Streamable HTTP POST, and answers them on its response. */

import { finished } from 'node:stream';
import { GatewayError } from '../core/errors';
import { FRESH_MS, formatBytes, LIMITS } from '../core/limits';
import { TRAITS } from '../mcp/revisions';
import { errorText, RPC_CODE, RpcError, type RpcRequest, toRpcError } from '../mcp/rpc';
import type { Envelope } from '../protocol/messages';
import { needsOf } from '../protocol/needs';
import { authorize } from './authorize';
import { clearanceAfter, inTurn } from './batch';
import type { Gateway } from './gateway';
import { type Conversation, InFlight } from './in-flight';
import { PostResponse } from './post-response';
import { statelessStatus } from './stateless';
import { bytesOf } from './streamed-body';

const CANCELLED = new RpcError(RPC_CODE.refused, 'The request was cancelled', { code: 'cancelled' });
const BATCH_FULL = new RpcError(
  RPC_CODE.refused,
  `The batch's replies might pass the limit of ${formatBytes(LIMITS.batchReplyBytes)}, so this request did not run: send it again`,
  { code: 'too_large' },
);

export async function respond(
  gateway: Gateway,
  conversation: Conversation,
  { requests, batch }: Envelope,
): Promise<void> {
  const { incoming, client } = conversation;
  const { stateless } = TRAITS[client.revision];
  const seat = gateway.seating.seat(incoming, conversation.clearance, requests);
  const response = new PostResponse(incoming, batch);
  const outlet = response.takesEvents ? response : undefined;
  const arrivedAt = gateway.clock.now();
  let errorCode: number | undefined;
  /** A request that is running counts for the largest reply, since none that has run may be dropped. */
  let room: number = LIMITS.batchReplyBytes;

  async function answer(request: RpcRequest): Promise<void> {
    const clearance = await clearanceAfter(gateway.clock.now() - arrivedAt, conversation.clearance, () =>
      authorize(gateway, incoming.target('/mcp'), { needs: needsOf([request]), requests: 0, maxAgeMs: FRESH_MS }),
    );
    if (clearance instanceof GatewayError) return response.reply(errorText(request.id, toRpcError(clearance)));
    if (room < LIMITS.replyBytes) return response.reply(errorText(request.id, BATCH_FULL));
    room -= LIMITS.replyBytes;
    const call = new InFlight(gateway, { ...conversation, clearance }, request, outlet);
    // A stateless client cancels by hanging up; in the other revisions, hanging up means nothing.
    const hangUp = (): void => call.cancel();
    if (stateless && incoming.reply.raw.destroyed) hangUp();
    else if (stateless) incoming.reply.raw.once('close', hangUp);
    const answered = await call.run(arrivedAt);
    incoming.reply.raw.off('close', hangUp);
    errorCode = answered?.errorCode;
    // A stream can end without a reply to a cancelled request, but a JSON response must be one.
    const text = answered?.chunks ?? answered?.text ?? (outlet ? undefined : errorText(request.id, CANCELLED));
    if (text !== undefined) response.reply(text);
    if (batch) room += LIMITS.replyBytes - bytesOf(text ?? '');
  }

  const finish = (): void => response.finish(stateless ? statelessStatus(errorCode) : 200);
  const drained = (): Promise<void> => response.drained();
  const sent = (): Promise<void> => new Promise((resolve) => finished(incoming.reply.raw, () => resolve()));
  try {
    if (!batch) return await seat.run(() => answer(requests[0] as RpcRequest).then(finish), sent);
    await inTurn(requests, async (request) => {
      await drained();
      await seat.run(() => answer(request), drained);
    });
    finish();
  } finally {
    seat.leave();
  }
}
