/** A call runs at most once unless its tool sets `retry`. */
import { backendOf } from '../../backends/table';
import { isJsonObject } from '../../core/json';
import type { ToolConfig } from '../../definitions/tool-config';
import type { Tool } from '../../definitions/toolkit';
import { BackendError } from '../../outbound/backend-error';
import { DEFAULT_TIMEOUT_MS } from '../../outbound/config';
import type { Step } from '../call';

const FIRST_BACKOFF_MS = 200;

export const retry: Step = async (call, next, { clock }) => {
  const { tool, config, signal } = call;
  if (!tool || !config.retry) return next(call);
  const deadline = clock.now() + (config.timeout_ms ?? DEFAULT_TIMEOUT_MS);
  for (let retries = 0; ; retries++) {
    try {
      return await next(call);
    } catch (error) {
      if (retries >= config.retry || !(error instanceof BackendError) || !error.transient) throw error;
      if (error.transient === 'sent' && !isIdempotent(tool, config)) throw error;

      const backoff = FIRST_BACKOFF_MS * 2 ** retries * (0.5 + Math.random() / 2);
      const wait = Math.max(backoff, error.retryAfterMs);
      // The backend's own words help more than a time-out would.
      if (clock.now() + wait >= deadline) throw error;
      await clock.sleep(wait, signal);
      signal.throwIfAborted();
    }
  }
};

function isIdempotent({ endpoint_type, listed: { annotations } }: Tool, config: ToolConfig): boolean {
  if (backendOf(endpoint_type).isIdempotent?.(config)) return true;
  return isJsonObject(annotations) && (annotations.idempotentHint === true || annotations.readOnlyHint === true);
}
