/** Prompts, resources and completion: each request goes to the upstream that the thing was imported from. */

import { locate, notFoundIn } from '../calls/names';
import { type Operation, recorded, timeoutOf } from '../calls/steps/record';
import { matchesTemplate } from '../calls/uri-template';
import { isJsonObject, type Json, type JsonObject } from '../core/json';
import { quote } from '../core/names';
import type { Offering, Toolkit } from '../definitions/toolkit';
import { TRAITS } from '../mcp/revisions';
import { RPC_CODE, RpcError } from '../mcp/rpc';
import { type Exchange, invalidParams, requireSession, requireText, type Services } from './exchange';
import { takesSubscriptions } from './handshake';

export interface Found extends Offering {
  readonly toolkit: Toolkit;
}

export function getPrompt(services: Services, exchange: Exchange, params: JsonObject): Promise<JsonObject> {
  const args = isJsonObject(params.arguments) ? params.arguments : {};
  const asked = { method: 'prompts/get', toolName: textOf(params.name), arguments: args } as const;
  const find = (): Promise<Found> => requirePrompt(exchange, requireText(params, 'name'));
  return forwardRecorded(services, exchange, asked, find, (prompt) => ({ ...params, name: upstreamName(prompt) }));
}

export function readResource(services: Services, exchange: Exchange, params: JsonObject): Promise<JsonObject> {
  const asked = { method: 'resources/read', toolName: textOf(params.uri), arguments: { uri: params.uri } } as const;
  const find = (): Promise<Found> => requireResource(exchange, requireText(params, 'uri'));
  return forwardRecorded(services, exchange, asked, find, () => params);
}

export async function complete(services: Services, exchange: Exchange, params: JsonObject): Promise<JsonObject> {
  const { ref } = params;
  if (!isJsonObject(ref) || (ref.type !== 'ref/prompt' && ref.type !== 'ref/resource')) {
    throw invalidParams("'params.ref.type' must be 'ref/prompt' or 'ref/resource'");
  }
  const isPrompt = ref.type === 'ref/prompt';
  const found = isPrompt
    ? await requirePrompt(exchange, requireText(ref, 'name', 'params.ref.name'))
    : await requireResource(exchange, requireText(ref, 'uri', 'params.ref.uri'));
  // 2024-11-05 has completion but no capability for it, so only the upstream's answer can tell.
  const sent = isPrompt ? { ...params, ref: { ...ref, name: upstreamName(found) } } : params;
  return forward(services, exchange, found, 'completion/complete', sent).catch((error) => {
    if (error instanceof RpcError && error.code === RPC_CODE.methodNotFound) return { completion: { values: [] } };
    throw error;
  });
}

export async function subscribe(exchange: Exchange, params: JsonObject): Promise<JsonObject> {
  const session = requireSession(exchange, 'resources/subscribe');
  const uri = requireText(params, 'uri');
  const { upstream } = await requireResource(exchange, uri);
  if (!takesSubscriptions(upstream)) throw invalidParams(`The server behind ${quote(uri)} takes no subscriptions`);
  await session.subscribe(uri);
  return {};
}

export async function unsubscribe(exchange: Exchange, params: JsonObject): Promise<JsonObject> {
  await requireSession(exchange, 'resources/unsubscribe').unsubscribe(requireText(params, 'uri'));
  return {};
}

/** A listed resource wins over a template, and an earlier toolkit over a later one. No other URI goes upstream. */
export async function findResource(toolkits: readonly Toolkit[], uri: string): Promise<Found | undefined> {
  for (const toolkit of toolkits) {
    const resource = (await toolkit.resources()).find(({ listed }) => listed.uri === uri);
    if (resource) return { ...resource, toolkit };
  }
  for (const toolkit of toolkits) {
    const templates = await toolkit.resourceTemplates();
    const template = templates.find(({ listed }) => matchesTemplate(String(listed.uriTemplate), uri));
    if (template) return { ...template, toolkit };
  }
  return undefined;
}

async function requireResource({ toolkits, client }: Exchange, uri: string): Promise<Found> {
  const found = await findResource(toolkits, uri);
  if (found) return found;
  throw new RpcError(TRAITS[client.revision].resourceNotFoundCode, notFoundIn(toolkits, 'Resource', uri), { uri });
}

async function requirePrompt({ toolkits }: Exchange, shown: string): Promise<Found> {
  const namesIn = async (toolkit: Toolkit): Promise<string[]> =>
    (await toolkit.prompts()).map(({ listed }) => String(listed.name));
  const located = await locate(toolkits, shown, namesIn);
  const prompt = (await located?.toolkit.prompts())?.find(({ listed }) => listed.name === located?.name);
  if (!located || !prompt) throw invalidParams(notFoundIn(toolkits, 'Prompt', shown));
  return { ...prompt, toolkit: located.toolkit };
}

function upstreamName(prompt: Offering): string {
  return prompt.upstreamName ?? String(prompt.listed.name);
}

function textOf(name: Json | undefined): string {
  return typeof name === 'string' ? name : '';
}

async function forwardRecorded(
  services: Services,
  exchange: Exchange,
  asked: Operation,
  find: () => Promise<Found>,
  paramsFor: (found: Found) => JsonObject,
): Promise<JsonObject> {
  let found: Found;
  try {
    found = await find();
  } catch (error) {
    // The arguments stay out of this record, since they may have been meant for another team's toolkit.
    const context = { ...exchange, toolkit: exchange.toolkits[0] as Toolkit };
    return recorded(services, context, { ...asked, arguments: {} }, () => Promise.reject(error));
  }
  const { toolkit, upstream, listed } = found;
  const toolName = String(asked.method === 'prompts/get' ? listed.name : (listed.uri ?? listed.uriTemplate));
  const operation = { ...asked, toolName, callee: { timeoutMs: await timeoutOf(toolkit, upstream.config) } };
  return recorded(services, { ...exchange, toolkit }, operation, (traced) =>
    services.backends.forward(upstream, asked.method, paramsFor(found), traced),
  );
}

function forward(
  { backends }: Services,
  exchange: Exchange,
  { upstream, toolkit }: Found,
  method: string,
  params: JsonObject,
): Promise<JsonObject> {
  return backends.forward(upstream, method, params, { ...exchange, toolkit });
}
