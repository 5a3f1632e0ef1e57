/** Answers that are a series of lines and may never end. */
import { LIMITS } from '../../core/limits';
import { tooLarge } from '../../outbound/backend-error';
import type { OutboundResponse } from '../../outbound/egress';

const STREAM_TYPE =
  /^(text\/event-stream|application\/((x-)?(ndjson|jsonl(ines)?)|json-seq|stream\+json))\s*(;|$)|;\s*stream=watch/i;

export function isStream({ headers }: OutboundResponse): boolean {
  return STREAM_TYPE.test(headers['content-type'] ?? '');
}

/** All of it, or the lines that had arrived when `signal` aborted. Half a line could end in half a credential. */
export function readStream(
  response: OutboundResponse,
  signal: AbortSignal,
): Promise<{ bytes: Buffer; isOpen: boolean }> {
  const chunks: Buffer[] = [];
  const read = async (): Promise<void> => {
    let size = 0;
    for await (const chunk of response.chunks()) {
      size += chunk.length;
      if (size > LIMITS.resultBytes) throw tooLarge();
      chunks.push(chunk);
    }
  };
  return new Promise((resolve, reject) => {
    const stop = (): void => {
      const arrived = Buffer.concat(chunks);
      const end = Math.max(arrived.lastIndexOf('\n'), arrived.lastIndexOf('\r')) + 1;
      if (end > 0) resolve({ bytes: arrived.subarray(0, end), isOpen: true });
      else reject(signal.reason);
    };
    signal.addEventListener('abort', stop);
    read()
      .then(() => resolve({ bytes: Buffer.concat(chunks), isOpen: false }), reject)
      .finally(() => signal.removeEventListener('abort', stop));
  });
}
