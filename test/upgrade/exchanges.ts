/** A request to a gateway, with all that came of it. A release's are kept, and put again to each later one. */
import { parseJson, stringifyJson } from '../../lambda/core/json';
import type { Backends } from './backends';

export interface Question {
  readonly path: string;
  /** Without it, the request is a `GET`. */
  readonly rpc?: { method: string; params?: object };
  readonly headers?: Record<string, string>;
}

export interface Exchange {
  readonly question: Question;
  // biome-ignore lint/suspicious/noExplicitAny: each route has its own body
  readonly answer: { status: number; body: any; backends: object[] };
}

export async function ask(origin: string, backends: Backends, question: Question): Promise<Exchange['answer']> {
  const { path, rpc, headers } = question;
  backends.take();
  const response = await fetch(origin + path, {
    method: rpc ? 'POST' : 'GET',
    headers: { accept: 'application/json', ...(rpc && { 'content-type': 'application/json' }), ...headers },
    body: rpc && stringifyJson({ jsonrpc: '2.0', id: 1, ...rpc }),
  });
  return { status: response.status, body: parseJson(await response.text()), backends: backends.take() };
}

export function titleOf({ path, rpc }: Question) {
  return rpc ? `${path} ${rpc.method} ${stringifyJson(rpc.params ?? {})}` : path;
}
