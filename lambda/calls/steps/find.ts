/** `tools/call`: finds the tool, runs it and has it recorded. Direct calls, `call_tool` and operators all come here. */
import type { Callee } from '../../audit/audit';
import { isJsonObject, type JsonObject } from '../../core/json';
import type { Tool, Toolkit } from '../../definitions/toolkit';
import { toolError } from '../../mcp/rpc';
import { type Exchange, invalidParams, requireText, type Services } from '../../protocol/exchange';
import type { RequestContext } from '../call';
import { CALL_TOOL, SEARCH_TOOL } from '../discovery/listing';
import { locateTool, notFoundIn } from '../names';
import { type Operation, recorded, timeoutOf } from './record';

export async function answerToolCall(services: Services, exchange: Exchange, params: JsonObject): Promise<JsonObject> {
  const { toolkits } = exchange;
  const shown = typeof params.name === 'string' ? params.name : undefined;
  const located = shown === undefined ? undefined : await locateTool(toolkits, shown);
  if (!located || !isJsonObject(params.arguments ?? {})) {
    // The arguments stay out of this record, since they may have been meant for another team's toolkit.
    const context = { ...exchange, toolkit: located?.toolkit ?? (toolkits[0] as Toolkit) };
    return recorded(services, context, toolCall(located?.name ?? shown ?? '', {}), async () => {
      argumentsOf(params);
      throw invalidParams(notFoundIn(toolkits, 'Tool', requireText(params, 'name')));
    });
  }
  const { toolkit, name } = located;
  const context = { ...exchange, toolkit };

  const discovering = name === SEARCH_TOOL.name || name === CALL_TOOL.name;
  if (!discovering || (await toolkit.settings()).discovery !== 'search') {
    return callTool(services, context, { ...params, name });
  }
  const args = argumentsOf(params);
  if (name === SEARCH_TOOL.name) {
    const { searchTools } = await import('../discovery/search');
    return recorded(services, context, toolCall(name, args, { inputSchema: SEARCH_TOOL.inputSchema }), () =>
      searchTools(toolkit, args),
    );
  }
  const { name: inner, arguments: innerArgs } = args;
  if (typeof inner !== 'string' || !isJsonObject(innerArgs ?? {})) {
    const usage = `${name} takes a tool's 'name', a string, and its 'arguments', an object`;
    return recorded(services, context, toolCall(name, args), async () => toolError(usage));
  }
  // Here the name is an argument, so a wrong one is an error that the model gets to read.
  const missing = (text: string): JsonObject => toolError(`${text}. Find tools with ${SEARCH_TOOL.name}.`);
  return callTool(services, context, { ...params, name: inner, arguments: innerArgs }, missing);
}

/** Calls one of `context.toolkit`'s own tools. */
export async function callTool(
  services: Services,
  context: RequestContext,
  params: JsonObject,
  onMissing: (message: string) => JsonObject = (message) => {
    throw invalidParams(message);
  },
): Promise<JsonObject> {
  const { name: _name, arguments: _arguments, ...rest } = params;
  const name = requireText(params, 'name');
  const args = argumentsOf(params);
  const { toolkit, tool } = await findTool(services, context.toolkit, name);
  const callee = tool && {
    inputSchema: tool.listed.inputSchema,
    outputSchema: tool.listed.outputSchema,
    timeoutMs: await timeoutOf(toolkit, tool.config),
  };
  return recorded(services, { ...context, toolkit }, toolCall(name, args, callee), async (traced) =>
    tool
      ? services.backends.callTool({ ...traced, tool, arguments: args, params: rest })
      : onMissing(notFoundIn([toolkit], 'Tool', name)),
  );
}

/** A tool may be newer than this process's cached toolkit, so a miss is checked against the present one. */
async function findTool(
  { registry }: Services,
  cached: Toolkit,
  name: string,
): Promise<{ toolkit: Toolkit; tool?: Tool }> {
  // A call needs the settings next, and in a cold process they can share this read.
  const [tool] = await Promise.all([cached.tool(name), cached.settings()]);
  if (tool) return { toolkit: cached, tool };
  const present = await registry.get(cached.id);
  if (present?.incarnation !== cached.incarnation || present.status !== 'enabled') return { toolkit: cached };
  return { toolkit: present, tool: await present.tool(name) };
}

function argumentsOf(params: JsonObject): JsonObject {
  const args = params.arguments ?? {};
  if (!isJsonObject(args)) throw invalidParams("'params.arguments' must be an object");
  return args;
}

function toolCall(toolName: string, args: JsonObject, callee?: Callee): Operation {
  return { method: 'tools/call', toolName, arguments: args, callee };
}
