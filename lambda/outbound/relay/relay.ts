/** Runs inside a private network and passes on one request, to that network's addresses only. It holds no secrets. */
import { Readable, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { GatewayError } from '../../core/errors';
import { LIMITS } from '../../core/limits';
import { quote } from '../../core/names';
import { insideCidrs } from '../addresses';
import { BackendError } from '../backend-error';
import { Dialer } from '../dialer';
import { parseUrl } from '../urls';
import type { RelayHead, RelayRequest } from './protocol';

export type Relay = (request: RelayRequest, out: Writable) => Promise<void>;

interface Answer {
  readonly head: RelayHead;
  readonly body: AsyncIterable<Buffer>;
}

/** Past the result limit, so that it is the gateway which names that limit; an endless body ends here. */
const MAX_BODY_BYTES = 2 * LIMITS.resultBytes;

export function createRelay(cidrs: readonly string[]): Relay {
  const outside = (host: string): GatewayError =>
    new GatewayError('forbidden', `The host ${quote(host)} is outside the private network's addresses.`);
  const dialer = new Dialer(insideCidrs(cidrs), outside);

  // If the body breaks off, the rejection fails the invocation, which is how the gateway knows that it isn't whole.
  return async (request, out) => {
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(new BackendError('The call timed out.')), request.timeoutMs);
    try {
      const { head, body } = await send(dialer, request, deadline.signal).catch(asFailure);
      await pipeline(framed(head, body), out);
    } finally {
      clearTimeout(timer);
    }
  };
}

async function send(dialer: Dialer, request: RelayRequest, signal: AbortSignal): Promise<Answer> {
  const { method, headers, timeoutMs } = request;
  const url = parseUrl(request.url);
  const body = request.body === undefined ? undefined : Buffer.from(request.body, 'base64');
  if (request.protocol === 'http') {
    const { body: stream, ...head } = await dialer.send({ url, method, headers, body, signal });
    return { head, body: stream };
  }
  const { sendUnary } = await import('../grpc-unary');
  const unary = { origin: url, path: url.pathname, headers, message: body ?? Buffer.alloc(0), timeoutMs, signal };
  const { code, details, began, message } = await sendUnary(dialer, unary);
  return { head: { status: code, details, began }, body: Readable.from([message]) };
}

function asFailure(error: unknown): Answer {
  if (!(error instanceof GatewayError)) throw error;
  const transient = error instanceof BackendError ? error.transient : undefined;
  return { head: { failure: { message: error.message, transient } }, body: Readable.from([]) };
}

async function* framed(head: RelayHead, body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  yield Buffer.from(`${JSON.stringify(head)}\n`);
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw new Error("The backend's answer is past the result limit");
    if (chunk.length > 0) yield chunk;
  }
}
