/** The JSON-RPC side of a connection: matches responses to requests, and has the upstream's own requests answered. */
import { randomInt } from 'node:crypto';
import { type JsonObject, stringifyJson } from '../../core/json';
import {
  isRequest,
  isResponse,
  RPC_CODE,
  RpcError,
  type RpcMessage,
  type RpcRequest,
  type RpcResponse,
} from '../../mcp/rpc';
import { BackendError } from '../../outbound/backend-error';
import { NotMcp } from './messages';
import type { Visit } from './visit';

const MAX_OPEN_QUESTIONS = 32;
const NO_ANSWER = { code: RPC_CODE.internalError, message: 'The client gave no answer' };

interface Waiter {
  readonly request: RpcRequest;
  resolve(result: JsonObject): void;
  reject(error: unknown): void;
}

export function newRequest(method: string, params: JsonObject): RpcRequest {
  // Random, as several processes may use one session at once. Some servers keep an id in 32 bits.
  return { jsonrpc: '2.0', id: randomInt(1, 2 ** 31), method, params };
}

export class Peer {
  private readonly waiting = new Map<unknown, Waiter>();
  private readonly questions = new Map<string, AbortController>();
  private readonly answers = new Set<Promise<void>>();
  private readonly broken = new AbortController();
  /** Aborts when the work is called off or the connection fails. */
  readonly signal: AbortSignal;

  constructor(
    private readonly visit: Visit,
    private readonly reply: (response: RpcResponse) => Promise<void>,
  ) {
    this.signal = AbortSignal.any([visit.signal, this.broken.signal]);
  }

  /** @param deliver Carries the request. It may go on after the response has been received. */
  request(method: string, params: JsonObject, deliver: (request: RpcRequest) => Promise<void>): Promise<JsonObject> {
    const request = newRequest(method, params);
    return this.unlessAborted(
      () =>
        new Promise((resolve, reject) => {
          this.waiting.set(request.id, { request, resolve, reject });
          deliver(request).catch(reject);
        }),
    );
  }

  unlessAborted<T>(work: () => Promise<T>): Promise<T> {
    const { signal } = this;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const abort = (): void => reject(signal.reason);
      signal.addEventListener('abort', abort, { once: true });
      work()
        .then(resolve, reject)
        .finally(() => signal.removeEventListener('abort', abort));
    });
  }

  awaits(request: RpcRequest): boolean {
    return this.waiting.has(request.id);
  }

  /** For a request that the upstream refused, which therefore needs no cancelling. */
  drop(request: RpcRequest): void {
    this.waiting.delete(request.id);
  }

  unanswered(): RpcRequest[] {
    return [...this.waiting.values()].map((waiter) => waiter.request);
  }

  receive(message: RpcMessage): void {
    if (isResponse(message)) this.settle(message);
    else if (this.signal.aborted) return;
    else if (isRequest(message)) this.answer(message);
    else if (message.method !== 'notifications/cancelled')
      this.visit.listener?.notified(message.method, message.params ?? {});
    else this.questions.get(stringifyJson(message.params?.requestId ?? null))?.abort();
  }

  fail(error: unknown): void {
    this.broken.abort(error);
  }

  /** Stops listening. Resolves when the upstream has been told that its open requests will get no result. */
  async end(): Promise<void> {
    this.fail(new BackendError('The call has ended'));
    await Promise.all(this.answers);
  }

  private settle({ id, result, error }: RpcResponse): void {
    // Some servers give every id back as a string.
    const sent = typeof id === 'string' ? Number(id) : id;
    const waiter = this.waiting.get(sent);
    this.waiting.delete(sent);
    if (!error) waiter?.resolve(result as JsonObject);
    else if (id == null) throw new NotMcp(`The MCP server could not read the request: ${error.message}`);
    else waiter?.reject(new RpcError(error.code, error.message, error.data));
  }

  private answer({ id, method, params }: RpcRequest): void {
    if (this.answers.size >= MAX_OPEN_QUESTIONS) {
      throw new BackendError(`The MCP server made more than ${MAX_OPEN_QUESTIONS} requests of the client at once`);
    }
    const key = stringifyJson(id);
    const withdrawn = new AbortController();
    this.questions.set(key, withdrawn);
    const signal = AbortSignal.any([this.signal, withdrawn.signal]);
    const answered: Promise<void> = this.ask(method, params, signal)
      .then(
        (result) => ({ result }),
        (error) => ({ error: error instanceof RpcError ? error.toBody() : NO_ANSWER }),
      )
      .then((outcome) => (withdrawn.signal.aborted ? undefined : this.reply({ jsonrpc: '2.0', id, ...outcome })))
      .catch((error) => this.fail(new BackendError(`The client's answer was not delivered. ${error.message}`)))
      .finally(() => {
        this.questions.delete(key);
        this.answers.delete(answered);
      });
    this.answers.add(answered);
  }

  private async ask(method: string, params: JsonObject | undefined, signal: AbortSignal): Promise<JsonObject> {
    if (method === 'ping') return {};
    if (this.visit.listener) return this.visit.listener.asked(method, params, signal);
    throw new RpcError(RPC_CODE.methodNotFound, 'There is no client to ask');
  }
}
