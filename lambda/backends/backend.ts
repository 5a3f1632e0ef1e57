/** What one `endpoint_type` implements. Validation, time-outs, retries and redaction are done around it. */

import type { RequestContext, ToolCall } from '../calls/call';
import type { JsonObject } from '../core/json';
import type { ToolConfig } from '../definitions/tool-config';
import type { Channel } from '../outbound/channel';

/** One piece of work on a backend. Its `signal` also aborts when `timeout_ms` has passed. */
export interface Execution extends RequestContext {
  /** With the toolkit's defaults merged in. */
  readonly config: ToolConfig;
  readonly channel: Channel;
}

/** Here `arguments` are valid and include the fixed ones. */
export interface ToolExecution extends Execution, ToolCall {}

export interface Executor {
  /** Makes one attempt. A thrown `GatewayError`, such as a `BackendError`, becomes a tool error. */
  call(execution: ToolExecution): Promise<JsonObject>;
}
