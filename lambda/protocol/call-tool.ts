/** `tools/call`: works out which toolkit and tool the client means, directly or through `call_tool`. */

import { meantByApp } from '../calls/app-tools';
import { type Call, toolCall } from '../calls/call';
import { CALL_TOOL, isDiscovery, SEARCH_TOOL } from '../calls/discovery/listing';
import { notFoundIn, shownName } from '../calls/names';
import { NotInCatalogue } from '../calls/steps/find';
import { repaired } from '../calls/steps/repair';
import { isJsonObject, type JsonObject } from '../core/json';
import { quote } from '../core/names';
import { isMeantFor } from '../definitions/apps';
import type { Toolkit } from '../definitions/toolkit';
import { toolError } from '../mcp/rpc';
import { type Exchange, invalidParams, requireText, type Services } from './exchange';

export async function answerToolCall(services: Services, exchange: Exchange, params: JsonObject): Promise<JsonObject> {
  const { calls } = services;
  const { catalogue } = exchange;
  const { name: shown, arguments: given, ...rest } = params;
  const args = given ?? {};
  const located = typeof shown === 'string' ? await catalogue.locateTool(shown) : undefined;
  if (!located || !isJsonObject(args)) {
    // The arguments stay out of this record, since they may have been meant for another team's toolkit.
    const meant = located ?? {
      toolkit: catalogue.toolkits[0] as Toolkit,
      name: typeof shown === 'string' ? shown : '',
    };
    return calls.answer(toolCall(exchange, meant, {}), async () => {
      if (!isJsonObject(args)) throw invalidParams("'params.arguments' must be an object");
      const name = requireText(params, 'name');
      const rivals = (await meantByApp(catalogue, name)).map((each) => quote(shownName(catalogue.toolkits, each)));
      const hint = rivals.length > 1 ? `. It could mean ${rivals.join(' or ')}: connect to each toolkit by itself` : '';
      throw invalidParams(notFoundIn(catalogue.toolkits, 'Tool', name) + hint);
    });
  }

  const call = toolCall(exchange, located, args, rest);
  const { toolkit, name } = located;
  if (!isDiscovery(name) || (await toolkit.settings()).discovery !== 'search') return calls.run(call);
  const { inputSchema } = name === CALL_TOOL.name ? CALL_TOOL : SEARCH_TOOL;
  const mended = { ...call, arguments: await repaired(inputSchema, args) };
  if (name === CALL_TOOL.name) return callFoundTool(services, mended);
  const { searchTools } = await import('../calls/discovery/search');
  return calls.answer(mended, () => searchTools(mended), { inputSchema });
}

async function callFoundTool({ calls }: Services, call: Call): Promise<JsonObject> {
  const { name, arguments: given } = call.arguments;
  const args = given ?? {};
  if (typeof name !== 'string' || !isJsonObject(args)) {
    const usage = `${CALL_TOOL.name} takes a tool's 'name', a string, and its 'arguments', an object`;
    return calls.answer(call, async () => toolError(usage));
  }
  const { catalogue, toolkit } = call;
  const inner = toolCall(call, { toolkit, name }, args, call.params);
  // A host keeps its model from an app's own tools, but can't see into this one's arguments.
  const tool = await catalogue.calledTool(toolkit, name);
  const isHidden = tool && !isMeantFor('model', tool.listed);
  const outcome = isHidden ? calls.answer(inner, () => Promise.reject(new NotInCatalogue(inner))) : calls.run(inner);
  return outcome.catch((error) => {
    // Here the name is an argument, so a wrong one is an error that the model gets to read.
    if (error instanceof NotInCatalogue) return toolError(`${error.message}. Find tools with ${SEARCH_TOOL.name}.`);
    throw error;
  });
}
