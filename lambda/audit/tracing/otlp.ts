/**
 * Spans for an OpenTelemetry collector, as OTLP's JSON over HTTP. They are posted once: OpenTelemetry's exporter backs
 * off and retries, so each invocation would be billed for that wait while a collector is down.
 */
import { unescape as percentDecode } from 'node:querystring';
import { JsonTraceSerializer } from '@opentelemetry/otlp-transformer';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import type { Settings } from '../../core/settings';

const TIMEOUT_MS = 2_000;

/** @param collector Its base URL, or the whole URL of its `/v1/traces`. */
export function collectorSender(
  collector: string,
  readCredentials: Settings['collectorCredentials'],
): (spans: ReadableSpan[]) => Promise<void> {
  const url = new URL(collector);
  url.pathname = url.pathname.replace(/(\/v1\/traces)?\/?$/, '/v1/traces');
  const fromUrl = takeCredentials(url);
  let stored: string | undefined;

  return async (spans) => {
    stored ??= await readCredentials?.();
    const credentials = stored ?? fromUrl;
    const response = await fetch(url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...(credentials && { authorization: `Basic ${Buffer.from(credentials).toString('base64')}` }),
      },
      body: JsonTraceSerializer.serializeRequest(spans),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.arrayBuffer();
    // The secret may have been rotated.
    if (response.status === 401 || response.status === 403) stored = undefined;
    if (!response.ok) throw new Error(`The trace collector answered ${response.status}`);
  };
}

/** Takes `user:password` out of the URL. `fetch` refuses a URL that has them, in a message that quotes it. */
function takeCredentials(url: URL): string | undefined {
  if (!url.username && !url.password) return undefined;
  const pair = percentDecode(`${url.username}:${url.password}`);
  url.username = '';
  url.password = '';
  return pair;
}
