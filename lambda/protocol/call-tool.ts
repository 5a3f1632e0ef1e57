/** `tools/call`: works out which toolkit and tool the client means, directly or through `call_tool`. */
import { type Call, toolCall } from '../calls/call';
import { CALL_TOOL, SEARCH_TOOL } from '../calls/discovery/listing';
import { notFoundIn } from '../calls/names';
import { NotInCatalogue } from '../calls/steps/find';
import { isJsonObject, type JsonObject } from '../core/json';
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
      throw invalidParams(notFoundIn(catalogue.toolkits, 'Tool', requireText(params, 'name')));
    });
  }

  const call = toolCall(exchange, located, args, rest);
  const { toolkit, name } = located;
  const discovering = name === SEARCH_TOOL.name || name === CALL_TOOL.name;
  if (!discovering || (await toolkit.settings()).discovery !== 'search') return calls.run(call);
  if (name === CALL_TOOL.name) return callFoundTool(services, call);
  const { searchTools } = await import('../calls/discovery/search');
  return calls.answer(call, () => searchTools(catalogue, toolkit, args), { inputSchema: SEARCH_TOOL.inputSchema });
}

async function callFoundTool({ calls }: Services, call: Call): Promise<JsonObject> {
  const { name, arguments: given } = call.arguments;
  const args = given ?? {};
  if (typeof name !== 'string' || !isJsonObject(args)) {
    const usage = `${CALL_TOOL.name} takes a tool's 'name', a string, and its 'arguments', an object`;
    return calls.answer(call, async () => toolError(usage));
  }
  return calls.run(toolCall(call, { toolkit: call.toolkit, name }, args, call.params)).catch((error) => {
    // Here the name is an argument, so a wrong one is an error that the model gets to read.
    if (error instanceof NotInCatalogue) return toolError(`${error.message}. Find tools with ${SEARCH_TOOL.name}.`);
    throw error;
  });
}
