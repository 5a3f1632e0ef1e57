/** What the protocol asks of the backends, whatever their kind. */
import type { Caller, TraceContext } from '../core/caller';
import type { JsonObject } from '../core/json';
import type { Tool, Toolkit, Upstream } from '../definitions/toolkit';
import type { ClientLink } from '../mcp/client';

export interface RequestContext {
  readonly toolkit: Toolkit;
  readonly caller: Caller;
  readonly client: ClientLink;
  readonly requestId: string;
  readonly trace: TraceContext;
  /** Aborts when the client cancels, or when the invocation is about to end. */
  readonly signal: AbortSignal;
}

export interface ToolCall extends RequestContext {
  readonly tool: Tool;
  /** As the client sent them: not validated, and without the fixed ones. */
  readonly arguments: JsonObject;
  /** The request's other params, such as `_meta` and `inputResponses`, for a bridge to pass on. */
  readonly params: JsonObject;
}

export interface Backends {
  /**
   * Validates the arguments, checks the target against the policy and runs the tool. Every failure is a result with
   * `isError`, except that an upstream's JSON-RPC error is thrown as an `RpcError`, and a store failure as it is.
   */
  callTool(call: ToolCall): Promise<JsonObject>;
  /** Sends `prompts/get`, `resources/read` or `completion/complete` upstream. A failure is an `RpcError`. */
  forward(upstream: Upstream, method: string, params: JsonObject, context: RequestContext): Promise<JsonObject>;
  /**
   * Subscribes upstream, and passes each `notifications/resources/updated` to `context.client.notify` until
   * `context.signal` aborts, when it resolves. It rejects if the subscription can't be made or is lost.
   */
  watch(upstream: Upstream, uris: readonly string[], context: RequestContext): Promise<void>;
}
