/** One gRPC message each way, as bytes, to an address that the dialer allows. */
import { isIP } from 'node:net';
import { Client, type ClientOptions, credentials, Metadata, status } from '@grpc/grpc-js';
import { LRUCache } from 'lru-cache';
import { LIMITS } from '../core/limits';
import { quote } from '../core/names';
import { hostOf } from './addresses';
import { BackendError } from './backend-error';
import type { Dialer } from './dialer';
import { portOf } from './targets';

export interface UnaryRequest {
  readonly origin: URL;
  /** `/package.Service/Method` */
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly message: Buffer;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
}

/** A status, and the message if it is OK. */
export interface UnaryAnswer {
  readonly code: number;
  readonly details: string;
  /** Whether the server had begun its answer before the status came. */
  readonly began: boolean;
  readonly message: Buffer;
}

/** A client is pinned to the addresses that were judged, so it is replaced now and then to follow DNS. */
const CLIENT_LIFETIME_MS = 60_000;

const pools = new WeakMap<Dialer, LRUCache<string, Client>>();
const asItIs = (bytes: Buffer): Buffer => bytes;

export async function sendUnary(dialer: Dialer, request: UnaryRequest): Promise<UnaryAnswer> {
  const { origin, path, message, signal } = request;
  const metadata = metadataOf(request.headers);
  // Closing a client lets the calls on its connection finish.
  const pool = pools.get(dialer) ?? new LRUCache({ max: 50, ttl: CLIENT_LIFETIME_MS, dispose: (old) => old.close() });
  pools.set(dialer, pool);
  let client = pool.get(origin.origin);
  if (!client) {
    const target = await targetOf(dialer, origin);
    client = pool.get(origin.origin) ?? connect(target, origin);
    pool.set(origin.origin, client);
  }
  signal.throwIfAborted();

  return new Promise((resolve, reject) => {
    const options = { deadline: Date.now() + request.timeoutMs };
    let began = false;
    const call = client.makeUnaryRequest(path, asItIs, asItIs, message, metadata, options, (error, answer) => {
      signal.removeEventListener('abort', cancel);
      if (signal.aborted) return reject(signal.reason);
      // A call has an auth context, even without TLS, once it has been given a connection.
      if (error?.code !== status.UNAVAILABLE || call.getAuthContext() !== null) {
        const { code = status.OK, details = '' } = error ?? {};
        return resolve({ code, details, began, message: answer ?? Buffer.alloc(0) });
      }
      // It would go on failing at once until its own backoff was over.
      if (pool.peek(origin.origin) === client) pool.delete(origin.origin);
      const cause = /E[A-Z]{6,}|certificate/.exec(error.details)?.[0] ?? 'no gRPC connection';
      reject(new BackendError(`The backend at ${origin.host} could not be reached (${cause}).`, 'unsent'));
    });
    call.once('metadata', () => {
      began = true;
    });
    const cancel = (): void => call.cancel();
    signal.addEventListener('abort', cancel);
  });
}

async function targetOf(dialer: Dialer, origin: URL): Promise<string> {
  const addresses = await dialer.resolve(hostOf(origin));
  const ipv4 = addresses.filter(({ family }) => family === 4);
  const port = portOf(origin);
  if (ipv4.length > 0) return `ipv4:${ipv4.map(({ address }) => `${address}:${port}`).join(',')}`;
  return `ipv6:${addresses.map(({ address }) => `[${address}]:${port}`).join(',')}`;
}

function connect(target: string, origin: URL): Client {
  const secure = origin.protocol === 'https:';
  const options: ClientOptions = {
    'grpc.default_authority': origin.host,
    ...(secure && !isIP(hostOf(origin)) && { 'grpc.ssl_target_name_override': origin.hostname }),
    'grpc.max_receive_message_length': LIMITS.resultBytes,
    'grpc.enable_retries': 0,
    'grpc.enable_http_proxy': 0,
    'grpc.enable_channelz': 0,
    'grpc.use_local_subchannel_pool': 1,
  };
  return new Client(target, secure ? credentials.createSsl() : credentials.createInsecure(), options);
}

/** A `-bin` header is written in base64. */
function metadataOf(headers: Readonly<Record<string, string>>): Metadata {
  const metadata = new Metadata();
  for (const [name, value] of Object.entries(headers)) {
    try {
      metadata.set(name, name.endsWith('-bin') ? Buffer.from(value, 'base64') : value.replaceAll('\t', ' '));
    } catch {
      throw new BackendError(`The header ${quote(name)} is not valid gRPC metadata.`);
    }
  }
  return metadata;
}
