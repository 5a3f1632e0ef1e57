/** Says what a backend answered when it wasn't a success: the status and the start of the body. */
import { STATUS_CODES } from 'node:http';
import { EXCERPT_SOURCE_LENGTH, excerpt } from '../secrets/excerpt';
import type { Redactor } from '../secrets/redactor';
import { BackendError } from './backend-error';
import type { OutboundResponse } from './messages';
import { legibleText } from './text';

const PATIENCE_MS = 2_000;
const TRANSIENT_STATUSES = new Set([408, 429, 500, 502, 503, 504]);

export function statusLine(status: number): string {
  return `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();
}

/** A date is measured against the server's own clock, if it tells its time. */
export function retryAfterSeconds({ headers: { 'retry-after': after = '', date = '' } }: OutboundResponse): number {
  if (/^\d+(\.\d+)?$/.test(after)) return Number(after);
  return Math.max(0, Math.ceil((Date.parse(after) - (Date.parse(date) || Date.now())) / 1000)) || 0;
}

/** @param who Begins the message. */
export async function failureOf(
  response: OutboundResponse,
  redactor: Redactor,
  who = 'The backend',
): Promise<BackendError> {
  const { status } = response;
  const body = excerpt(await startOf(response), redactor);
  const seconds = retryAfterSeconds(response);
  const wait = seconds > 0 ? ` (retry after ${seconds} s)` : '';
  const message = `${who} answered ${statusLine(status)}${wait}${body ? `: ${body}` : '.'}`;
  return new BackendError(message, TRANSIENT_STATUSES.has(status) ? 'sent' : undefined, seconds * 1000);
}

/** The status is the news, so a body that is endless, slow, broken or binary doesn't stand in its way. */
async function startOf(response: OutboundResponse): Promise<string> {
  const timer = setTimeout(() => response.close(), PATIENCE_MS);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of response.chunks()) {
      chunks.push(chunk);
      size += chunk.length;
      if (size >= EXCERPT_SOURCE_LENGTH) break;
    }
  } catch {
    // What came before the break is still worth showing.
  } finally {
    clearTimeout(timer);
  }
  return legibleText(Buffer.concat(chunks), response.headers['content-type']);
}
