/** Sends the same requests to an upstream directly and through the gateway, and requires the same answers. */
import { z } from 'zod';
import { importUpstream } from '../fixtures/mcp/callers';
import { hostMcp } from '../fixtures/mcp/host';
import { type Connection, connect, type TransportKind } from '../support/clients';
import type { Site } from '../support/site';

export type Request = [method: string, params: object];

export const call = (name: string, args = {}): Request => ['tools/call', { name, arguments: args }];

/** The caller's transport, and how the upstream is hosted. The last has the bridge cross from one era to the other. */
export const WAYS = [
  ['streamable', 'both'],
  ['stateless', 'both'],
  ['stateless', 'sessions'],
] as const;

const LISTS = { tools: 'tools/list', prompts: 'prompts/list', resources: 'resources/list' };

/** These describe one hop: who answered, and how long the answer may be kept. */
function endToEnd({ ttlMs, cacheScope, resultType, _meta = {}, ...result }) {
  const { 'io.modelcontextprotocol/serverInfo': _server, ...meta } = _meta;
  return { ...result, _meta: meta };
}

async function answersOf({ client }: Connection, requests: Request[]) {
  const answers = [];
  for (const [method, params] of requests) {
    const answer = await client.request({ method, params }, z.looseObject({})).then(
      (result) => ({ result: endToEnd(result) }),
      ({ code, message, data }) => ({ error: { code, message, data } }),
    );
    answers.push({ method, params, ...answer });
  }
  return answers;
}

/**
 * Reads every list that the upstream declares, then makes the requests, which must leave it as they found it.
 * Resolves to the text of the answers to those requests.
 */
export async function expectSameAnswers(site: Site, url: string, transport: TransportKind, requests: Request[]) {
  const direct = site.own(await connect(url, 'direct', { transport }));
  const bridged = await (await importUpstream(site, url)).connect({ transport });
  const declared = direct.client.getServerCapabilities();
  const lists = Object.entries(LISTS).flatMap(([kind, method]): Request[] => (declared[kind] ? [[method, {}]] : []));
  const expected = await answersOf(direct, [...lists, ...requests]);
  expect(expected[0].result.tools.length).toBeGreaterThan(0);
  // The gateway drives a task itself, so its tool is listed as a plain one.
  for (const { execution } of expected[0].result.tools) {
    if (execution?.taskSupport === 'required') execution.taskSupport = 'forbidden';
  }
  expect(await answersOf(bridged, [...lists, ...requests])).toEqual(expected);
  return JSON.stringify(expected.slice(lists.length).map(({ result, error }) => result ?? error));
}

export async function hostOn(site: Site, hosting, { createServer }) {
  return site.own(await hostMcp(hosting, createServer)).url;
}
