/** How a backend reaches the client: messages go out on a stream, and answers come back through the inbox. */
import { isJsonObject, type JsonObject, stringifyJson } from '../core/json';
import type { ClientPort, ClientProfile } from '../mcp/client';
import { notificationText, RPC_CODE, RpcError } from '../mcp/rpc';
import type { Inbox } from '../sessions/inbox';

/** A way to send the client something other than a reply. */
export interface Outlet {
  /** While it is, notifications are dropped. */
  readonly congested: boolean;
  send(text: string): void;
}

/**
 * @param channel Unset if the client has no session.
 * @param outlet Unset if the client can take only the reply.
 */
export function portTo(inbox: Inbox, client: ClientProfile, channel?: string, outlet?: Outlet): ClientPort {
  async function request(method: string, params: JsonObject | undefined, signal: AbortSignal): Promise<JsonObject> {
    if (!outlet || !channel) {
      throw new RpcError(RPC_CODE.methodNotFound, `'${method}' needs a client with a session that takes event streams`);
    }
    const id = await inbox.expectAnswer(channel);
    outlet.send(stringifyJson({ jsonrpc: '2.0', id, method, params }));
    const response = await inbox.answer(channel, id, signal);
    if (!response) {
      outlet.send(notificationText('notifications/cancelled', { requestId: id }));
      throw new RpcError(RPC_CODE.internalError, `The client did not answer '${method}' in time`);
    }
    if (isJsonObject(response.result)) return response.result;
    const { code, message, data } = response.error ?? {};
    throw new RpcError(typeof code === 'number' ? code : RPC_CODE.internalError, String(message), data);
  }

  function notify(method: string, params: JsonObject): void {
    if (outlet && !outlet.congested) outlet.send(notificationText(method, params));
  }

  return { ...client, session: channel, notify, request };
}
