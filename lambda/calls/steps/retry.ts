/** A call runs at most once unless its tool sets `retry`. */

import type { Executor, ToolExecution } from '../../backends/backend';
import type { Clock } from '../../core/clock';
import { isJsonObject, type JsonObject } from '../../core/json';
import { DEFAULT_TIMEOUT_MS } from '../../definitions/tool-config';
import { BackendError } from '../../outbound/backend-error';

const FIRST_BACKOFF_MS = 200;

export async function callWithRetries(clock: Clock, executor: Executor, execution: ToolExecution): Promise<JsonObject> {
  const { config, signal } = execution;
  const deadline = clock.now() + (config.timeout_ms ?? DEFAULT_TIMEOUT_MS);
  for (let retries = 0; ; retries++) {
    try {
      return await executor.call(execution);
    } catch (error) {
      if (retries >= (config.retry ?? 0) || !(error instanceof BackendError) || !error.transient) throw error;
      if (error.transient === 'sent' && !isIdempotent(execution)) throw error;

      const backoff = FIRST_BACKOFF_MS * 2 ** retries * (0.5 + Math.random() / 2);
      const wait = Math.max(backoff, error.retryAfterMs);
      // The backend's own words help more than a time-out would.
      if (clock.now() + wait >= deadline) throw error;
      await clock.sleep(wait, signal);
      signal.throwIfAborted();
    }
  }
}

function isIdempotent({ tool, config: { method = 'POST' } }: ToolExecution): boolean {
  if (tool.endpoint_type === 'http' && method !== 'POST' && method !== 'PATCH') return true;
  const { annotations } = tool.listed;
  return isJsonObject(annotations) && (annotations.idempotentHint === true || annotations.readOnlyHint === true);
}
