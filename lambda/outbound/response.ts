import type { IncomingHttpHeaders } from 'node:http';
import { pipeline, type Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { LIMITS } from '../core/limits';
import { quote } from '../core/names';
import { metered, type Share, SMALL_BYTES, shares } from '../core/share';
import { BackendError, tooLarge } from './backend-error';
import type { WireResponse } from './dialer';
import type { OutboundResponse, WireRequest } from './messages';
import { decodeText } from './text';

export const ACCEPTED_ENCODINGS = 'gzip, br';

const DECOMPRESSORS = new Map<string, () => Transform>([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);
const MAX_ENCODINGS = 2;
/** Long enough that V8's collector never copies its text, and short enough to decode in a millisecond. */
const PIECE_BYTES = 256 * 1024;
const COPIED_A_TURN = 512 * 1024;

/** Whoever asked may decode and parse the whole `size` next, which takes a turn of its own. */
async function joinInTurns(chunks: Buffer[], size: number, share: Share): Promise<Buffer> {
  const bytes = Buffer.allocUnsafe(chunks.reduce((sum, { length }) => sum + length, 0));
  let [at, turnBegan] = [0, 0];
  for (const chunk of chunks.splice(0)) {
    at += chunk.copy(bytes, at);
    if (at - turnBegan < COPIED_A_TURN) continue;
    turnBegan = at;
    await share.turn();
  }
  await share.turnFor(size);
  return bytes;
}

export class DecodedResponse implements OutboundResponse {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly path: string;
  private readonly bodiless: boolean;

  constructor(
    private readonly wire: WireResponse,
    private readonly request: Pick<WireRequest, 'url' | 'method' | 'signal'>,
  ) {
    this.status = wire.status;
    this.headers = wire.headers;
    this.path = request.url.pathname;
    this.bodiless = request.method === 'HEAD' || wire.status === 204 || wire.headers['content-length'] === '0';
  }

  async *chunks(): AsyncGenerator<Buffer> {
    const body = this.decompressed();
    try {
      yield* metered<Buffer>(body);
    } catch (error) {
      throw this.explain(error as Error);
    }
  }

  bytes(limit: number = LIMITS.resultBytes): Promise<Buffer> {
    return this.gather(limit);
  }

  bytesLeftBy(take: (piece: Buffer) => void): Promise<Buffer> {
    return this.gather(LIMITS.resultBytes, shares.getStore() && take);
  }

  async text(limit?: number): Promise<string> {
    return decodeText(await this.bytes(limit), this.headers['content-type']);
  }

  close(): void {
    this.wire.body.destroy();
  }

  // Events rather than `chunks()`: this is on the path of every call, and an async iterator costs several ticks.
  private gather(limit: number, take?: (piece: Buffer) => void): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      const body = this.decompressed();
      const fail = (error: unknown): void => {
        reject(error);
        body.destroy();
      };
      const chunks: Buffer[] = [];
      const share = shares.getStore();
      let [size, taken] = [0, 0];
      body.on('error', (error) => {
        // Middleware may declare an encoding and then send nothing, which zlib takes for a cut stream.
        const { readableEnded, readableDidRead } = this.wire.body;
        if (readableEnded && !readableDidRead) resolve(Buffer.alloc(0));
        else reject(this.explain(error));
      });
      body.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size > limit) return fail(tooLarge(limit));
        chunks.push(chunk);
        if (take && size - taken >= PIECE_BYTES) {
          taken = size;
          try {
            take(Buffer.concat(chunks.splice(0)));
          } catch (error) {
            return fail(error);
          }
        }
        const room = size > SMALL_BYTES && share?.hold(size);
        if (!room) return;
        body.pause();
        void room.then(() => body.resume());
      });
      body.on('end', () => {
        if (size > limit) return;
        if (share && size > SMALL_BYTES) resolve(joinInTurns(chunks, size, share));
        else resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks));
      });
      body.on('close', () => body.readableEnded || reject(this.explain(new Error('closed'))));
      if (body.destroyed) fail(this.explain(body.errored ?? new Error('closed')));
      if (body === this.wire.body && !this.bodiless && Number(this.headers['content-length']) > limit) {
        fail(tooLarge(limit));
      }
    });
  }

  private decompressed(): Readable {
    const declared = this.headers['content-encoding'];
    if (!declared || this.bodiless) return this.wire.body;
    const encodings = declared.toLowerCase().split(/\s*,\s*/);
    if (encodings.length > MAX_ENCODINGS || encodings.some((name) => name === 'zstd' || name === 'compress')) {
      this.close();
      const answer = `The backend's answer (HTTP ${this.status})`;
      throw new BackendError(`${answer} is in the encoding ${quote(declared)}, which wasn't asked for.`);
    }
    // Other values, such as `identity` or a misplaced `utf-8`, mean that the body isn't compressed.
    return encodings.reduceRight<Readable>((body, name) => {
      const decompressor = DECOMPRESSORS.get(name);
      return decompressor ? pipeline(body, decompressor(), () => {}) : body;
    }, this.wire.body);
  }

  private explain(error: NodeJS.ErrnoException): unknown {
    if (this.request.signal.aborted) return this.request.signal.reason;
    if (/^(Z_|ERR__ERROR)/.test(error.code ?? ''))
      return new BackendError(`The backend's answer (HTTP ${this.status}) can't be decompressed.`);
    return new BackendError(`The backend's answer (HTTP ${this.status}) broke off before its end.`, 'sent');
  }
}
