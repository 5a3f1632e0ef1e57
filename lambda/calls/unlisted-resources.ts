/**
 * Chooses the servers to ask for a URI that is in no list, such as one that a result links to. Nothing durable says
 * where the caller got it, so the choice rests on what each server is known to serve.
 */
import { LRUCache } from 'lru-cache';
import type { Caller } from '../core/caller';
import { digest } from '../core/digest';
import { isJsonObject, type JsonObject } from '../core/json';
import { viewsOf } from '../definitions/apps';
import type { Upstream } from '../definitions/content';
import type { Tool, Toolkit } from '../definitions/toolkit';
import { RpcError } from '../mcp/rpc';

export interface ResourceServer {
  readonly toolkit: Toolkit;
  readonly upstream: Upstream;
  /** The URIs and templates that it lists to anyone. */
  readonly addresses: readonly string[];
}

/** In these, the scheme says nothing of whose a URI is, and the authority does. */
const SHARED_SCHEME = /^(https?|ui):\/\/[^/?#]*/i;
const MAX_NOTED_LINKS = 1_000;

/** The incarnation of the toolkit that gave a caller a link. Without it a read succeeds too, but may ask more servers. */
const linkers = new LRUCache<string, string>({ max: 10_000 });

export function noteLinks(caller: Caller, toolkit: Toolkit, { content, messages }: JsonObject): void {
  const blocks = Array.isArray(messages) ? messages.map((each) => isJsonObject(each) && each.content) : content;
  for (const block of Array.isArray(blocks) ? blocks.slice(0, MAX_NOTED_LINKS) : []) {
    const named = isJsonObject(block) && (block.type === 'resource' ? block.resource : block);
    if (isJsonObject(named) && typeof named.uri === 'string')
      linkers.set(keyOf(caller, named.uri), toolkit.incarnation);
  }
}

/** The server of the first of `tools` that names the URI as its view. */
export function viewServer(toolkit: Toolkit, tools: readonly Tool[], uri: string): ResourceServer | undefined {
  const tool = tools.find(
    ({ endpoint_type, listed }) => endpoint_type === 'mcp-bridge' && viewsOf(listed).includes(uri),
  );
  return (
    tool && {
      toolkit,
      upstream: { url: tool.endpoint_url as string, config: tool.config, capabilities: {} },
      addresses: [uri],
    }
  );
}

/** The likeliest first. One that lists only other kinds of URI is left out, if another lists this kind. */
export function serversToAsk(caller: Caller, uri: string, servers: readonly ResourceServer[]): ResourceServer[] {
  const linker = linkers.get(keyOf(caller, uri));
  const linking = servers.filter(({ toolkit }) => toolkit.incarnation === linker);
  if (linking.length > 0) return linking;

  const kind = kindOf(uri);
  const claiming = servers.filter(({ addresses }) => addresses.some((each) => kindOf(each) === kind));
  const silent = servers.filter(({ addresses }) => addresses.length === 0);
  const theirTeams = servers.filter(({ toolkit }) => claiming.some((each) => each.toolkit === toolkit));
  return [...new Set([...claiming, ...theirTeams, ...silent, ...(claiming.length > 0 ? [] : servers)])];
}

/** Servers say in many ways that they have no such resource, so any error passes on to the next. The first is reported. */
export async function askInTurn<Asked>(
  all: readonly Asked[],
  signal: AbortSignal,
  ask: (asked: Asked) => Promise<JsonObject>,
): Promise<JsonObject> {
  let refusal: unknown;
  for (const asked of all) {
    try {
      return await ask(asked);
    } catch (error) {
      if (!(error instanceof RpcError) || signal.aborted) throw error;
      refusal ??= error;
    }
  }
  throw refusal;
}

function kindOf(uri: string): string {
  return (SHARED_SCHEME.exec(uri)?.[0] ?? uri.slice(0, uri.indexOf(':') + 1)).toLowerCase();
}

function keyOf({ id }: Caller, uri: string): string {
  return digest(`${id} ${uri}`);
}
