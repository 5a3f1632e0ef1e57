/**
 * Notes the resources that a server's result names and its lists don't, so that this caller can read them from that
 * server in any process. A URI that nothing named is sent to no server.
 */
import type { Caller } from '../../core/caller';
import { digest } from '../../core/digest';
import { isJsonObject, type JsonObject } from '../../core/json';
import type { Toolkit } from '../../definitions/toolkit';
import type { Platform } from '../../store/platform';
import { isExpired, type Key, toTtl } from '../../store/tables';
import type { CallContext, Step } from '../call';
import type { ResourceServer } from '../catalogue';

const LIFETIME_MS = 7 * 24 * 3_600_000;
const MAX_LINKS = 1_000;

interface NotedLink extends Key {
  readonly source: string;
  readonly ttl: number;
}

export const noteLinks: Step = async (call, next, { store, clock, log }) => {
  const result = await next(call);
  const { tool, toolkit, caller } = call;
  // An operator calls only tools, and its function may not write sessions.
  if (caller.kind === 'operator' || (tool && tool.endpoint_type !== 'mcp-bridge')) return result;
  const named = urisIn(result).filter((uri) => uri !== call.params.uri);
  if (named.length === 0) return result;
  try {
    const { source } = tool ?? call.upstream;
    if (source === undefined || !(await serverOf(toolkit, source))) return result;
    const ttl = toTtl(clock.now() + LIFETIME_MS);
    const uris = await call.catalogue.unlistedAmong(toolkit, [...new Set(named)].slice(0, MAX_LINKS));
    const links = uris.map((uri): NotedLink => ({ ...keyOf(caller, toolkit, uri), source, ttl }));
    await store.putMany('sessions', links);
  } catch (err) {
    // The call has run, so its result must not be lost.
    log.warn({ err }, "A result's links could not be noted");
  }
  return result;
};

/** The server that last gave the caller this URI, while its toolkit still has that source. */
export async function linkingServer(
  { store, clock }: Platform,
  { caller, catalogue }: CallContext,
  uri: string,
): Promise<ResourceServer | undefined> {
  const found = catalogue.toolkitsShowing(uri).map(async (toolkit) => {
    const link = await store.get<NotedLink>('sessions', keyOf(caller, toolkit, uri));
    const server = link && !isExpired(link, clock.now()) && (await serverOf(toolkit, link.source));
    return server ? [{ server, ttl: link.ttl }] : [];
  });
  return (await Promise.all(found)).flat().sort((a, b) => b.ttl - a.ttl)[0]?.server;
}

async function serverOf(toolkit: Toolkit, source: string): Promise<ResourceServer | undefined> {
  const { upstreams } = await toolkit.settings();
  const upstream = upstreams.find((each) => each.source === source && each.capabilities.resources);
  return upstream && { toolkit, upstream };
}

/** Links, embedded resources, and the parts of a resource such as a folder. */
function urisIn({ content, messages, contents }: JsonObject): string[] {
  const blocks = Array.isArray(messages) ? messages.map((each) => isJsonObject(each) && each.content) : content;
  return [blocks ?? contents].flat().flatMap((block) => {
    const named = isJsonObject(block) && (block.type === 'resource' ? block.resource : block);
    return isJsonObject(named) && typeof named.uri === 'string' ? named.uri : [];
  });
}

function keyOf(caller: Caller, toolkit: Toolkit, uri: string): Key {
  return { pk: `link#${digest(JSON.stringify([toolkit.id, toolkit.incarnation, caller.id, uri]))}`, sk: 'link' };
}
