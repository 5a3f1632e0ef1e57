/** One `tools/call`, in the form that the upstream's tool needs: with its arguments' headers, or as a task. */
import { isJsonObject, type JsonObject } from '../../core/json';
import { RPC_CODE, RpcError } from '../../mcp/rpc';
import { readList } from './lists';
import { requiresTask, wantsTasksExtension } from './tasks';
import type { UpstreamClient } from './upstream';
import type { CallForm } from './visit';

export function formOf(tool: JsonObject): CallForm {
  return { schema: isJsonObject(tool.inputSchema) ? tool.inputSchema : undefined, asTask: requiresTask(tool) };
}

/** A call that is refused for its form has not run, and is sent once more in the right one. */
export async function callTool(upstream: UpstreamClient, params: JsonObject, form: CallForm): Promise<JsonObject> {
  try {
    return await upstream.request('tools/call', params, form);
  } catch (error) {
    const corrected = error instanceof RpcError && (await correct(upstream, params, form, error));
    if (!corrected) throw error;
    return upstream.request('tools/call', params, corrected);
  }
}

/** The gateway's definition lacks the header marks of fixed arguments, and may be hand-written or out of date. */
async function correct(
  upstream: UpstreamClient,
  { name }: JsonObject,
  form: CallForm,
  error: RpcError,
): Promise<CallForm | undefined> {
  if (wantsTasksExtension(error)) return form.asTask ? undefined : { ...form, asTask: true };
  const lacksHeaders = error.code === RPC_CODE.headerMismatch;
  if (!lacksHeaders && error.code !== RPC_CODE.methodNotFound) return undefined;
  const tools = await readList(upstream, 'tools').catch(() => Promise.reject(error));
  const tool = tools.filter(isJsonObject).find((each) => each.name === name);
  const current = tool && formOf(tool);
  if (lacksHeaders) return current?.schema && { ...form, schema: current.schema };
  return current && current.asTask !== form.asTask ? current : undefined;
}
