/** The `mcp-bridge` executor, which also carries prompts, resources and completion to the server they came from. */

import { LRUCache } from 'lru-cache';
import { digest } from '../../core/digest';
import { isJsonObject, type JsonObject, stringifyJson } from '../../core/json';
import { TRAITS } from '../../mcp/revisions';
import { metaOf, RPC_CODE, RpcError } from '../../mcp/rpc';
import { callerTerms } from '../../outbound/caller-terms';
import type { Platform } from '../../store/platform';
import type { Execution, Executor } from '../backend';
import { CallerListener, type Interests } from './caller-listener';
import type { BridgeConfig } from './config';
import { completeRounds } from './input-rounds';
import { keptSession } from './kept-session';
import { readList } from './lists';
import { relayedError, relayedResult } from './results';
import { isTaken } from './standing-stream';
import { UpstreamClient } from './upstream';
import type { Findings, Listener, Visit } from './visit';

export interface Bridge extends Executor<BridgeConfig> {
  forward(url: string, method: string, params: JsonObject, execution: Execution): Promise<JsonObject>;
  watch(url: string, uris: readonly string[], execution: Execution): Promise<void>;
}

/** How soon the bridge notices that an upstream has begun to offer the caller's era. */
const FINDINGS_MS = 5 * 60_000;

export function createBridge(platform: Platform): Bridge {
  const known = new LRUCache<string, Findings>({
    max: 2_000,
    ttl: FINDINGS_MS,
    ttlResolution: 0,
    perf: platform.clock,
    memoMethod: () => ({}),
  });

  function visitTo(url: string, execution: Execution, interests: Interests): Visit & { listener: Listener } {
    const { toolkit, caller, client, config, egress, trace, signal } = execution;
    const { headers, query, auth, network } = config;
    const terms = digest(
      stringifyJson([
        toolkit.incarnation,
        url,
        headers,
        query,
        auth,
        network,
        client.revision,
        client.capabilities,
        ...callerTerms({ url, config }, caller),
      ]),
    );
    // One key may stand for many people, so only a client's own session may keep an upstream one.
    const kept = client.session ? keptSession(platform, digest(`${terms} ${client.session} ${caller.id}`)) : undefined;
    const listener = new CallerListener(client, interests);
    return { platform, url, egress, client, trace, signal, listener, kept, findings: known.memo(terms) };
  }

  async function send(
    url: string,
    method: string,
    params: JsonObject,
    execution: Execution,
    schema?: JsonObject,
  ): Promise<JsonObject> {
    const { revision } = execution.client;
    const { progressToken } = metaOf(params);
    const visit = visitTo(url, execution, { progressToken });
    try {
      const result = await UpstreamClient.use(visit, async (upstream) => {
        const round = (input: JsonObject): Promise<JsonObject> =>
          requestWithHeaders(upstream, method, { ...params, ...input }, schema);
        const first = await round({});
        return TRAITS[revision].stateless ? first : completeRounds(visit, first, round);
      });
      return relayedResult(method, result);
    } catch (error) {
      throw relayedError(method, error, revision);
    }
  }

  return {
    call(execution) {
      const { tool, config, params } = execution;
      const call = { ...params, name: config.tool ?? tool.name, arguments: execution.arguments };
      return send(tool.endpoint_url as string, 'tools/call', call, execution, tool.listed.inputSchema);
    },

    forward: send,

    async watch(url, uris, execution) {
      const visit = visitTo(url, execution, { uris });
      const subscribe = (via: Visit): Promise<void> => UpstreamClient.use(via, (upstream) => upstream.subscribe(uris));
      try {
        // The client's own upstream session knows the resources that its calls made, but has only one stream.
        await subscribe(visit).catch((error) =>
          isTaken(error) ? subscribe({ ...visit, kept: undefined }) : Promise.reject(error),
        );
      } catch (error) {
        if (!execution.signal.aborted) throw error;
      }
    },
  };
}

/** The listed schema lacks the header marks of fixed arguments, and may be older than the upstream's. */
async function requestWithHeaders(
  upstream: UpstreamClient,
  method: string,
  params: JsonObject,
  schema: JsonObject | undefined,
): Promise<JsonObject> {
  try {
    return await upstream.request(method, params, schema);
  } catch (error) {
    if (!schema || !(error instanceof RpcError) || error.code !== RPC_CODE.headerMismatch) throw error;
    const tool = (await readList(upstream, 'tools')).filter(isJsonObject).find(({ name }) => name === params.name);
    if (!isJsonObject(tool?.inputSchema)) throw error;
    return upstream.request(method, params, tool.inputSchema);
  }
}
