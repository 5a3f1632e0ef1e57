/** Drives an upstream's task to its end, so that the caller gets a plain result, in either era's form of tasks. */
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { TRAITS } from '../../mcp/revisions';
import { RPC_CODE, RpcError } from '../../mcp/rpc';
import { afterTheCall, BackendError } from '../../outbound/backend-error';
import { answerAll } from './input-rounds';
import { TASKS_EXTENSION } from './params';
import type { UpstreamClient } from './upstream';
import type { Listener, Visit } from './visit';

type Task = JsonObject & { taskId: string };
type Driver = Visit & { readonly listener: Listener };

const DEFAULT_POLL_MS = 500;
const SHORTEST_POLL_MS = 25;
const LONGEST_POLL_MS = 5_000;

export function requiresTask({ execution }: JsonObject): boolean {
  return isJsonObject(execution) && execution.taskSupport === 'required';
}

/** How a stateless server says that it has run nothing, because it could only answer with a task. */
export function wantsTasksExtension({ code, data }: RpcError): boolean {
  const required = isJsonObject(data) && isJsonObject(data.requiredCapabilities) ? data.requiredCapabilities : {};
  const { extensions } = required;
  return code === RPC_CODE.missingClientCapability && isJsonObject(extensions) && TASKS_EXTENSION in extensions;
}

/** The result itself, unless it stands for a task: then that task's. */
export async function completeTask(visit: Driver, upstream: UpstreamClient, result: JsonObject): Promise<JsonObject> {
  const extension = result.resultType === 'task';
  const task = extension ? result : !result.content && result.task;
  if (!isJsonObject(task) || typeof task.taskId !== 'string') return result;
  upstream.openTask = task.taskId;
  return (extension ? followExtensionTask : followSessionTask)(visit, upstream, task as Task).catch(afterTheCall);
}

async function followSessionTask(visit: Driver, upstream: UpstreamClient, task: Task): Promise<JsonObject> {
  const { taskId } = task;
  let state: JsonObject = task;
  // `tasks/result` would wait too, but silently, for longer than a load balancer does.
  for (let polls = 0; state.status === 'working'; polls++) {
    await pause(visit, polls, state.pollInterval);
    state = await about(upstream, 'tasks/get', { taskId });
  }
  if (state.status !== 'input_required') upstream.openTask = undefined;
  if (state.status === 'cancelled') throw unfinished(state);
  // Its response also carries the task's questions.
  const result = await upstream.request('tasks/result', { taskId }).catch((error) => {
    const hasReason = state.status === 'failed' && state.statusMessage;
    // A task that failed outside its tool has no result, and only its status says why.
    throw hasReason && error instanceof RpcError && error.code === RPC_CODE.internalError ? unfinished(state) : error;
  });
  upstream.openTask = undefined;
  return result;
}

async function followExtensionTask(visit: Driver, upstream: UpstreamClient, { taskId, pollIntervalMs }: Task) {
  const answered = new Set<string>();
  for (let polls = 0, interval = pollIntervalMs; ; polls++) {
    await pause(visit, polls, interval);
    const state = await about(upstream, 'tasks/get', { taskId });
    if (state.status !== 'working' && state.status !== 'input_required') {
      upstream.openTask = undefined;
      return outcomeOf(state);
    }
    interval = state.pollIntervalMs ?? interval;
    // A question stays listed for a while after its answer.
    const listed = isJsonObject(state.inputRequests) ? Object.entries(state.inputRequests) : [];
    const questions = listed.filter(([key]) => !answered.has(key));
    if (questions.length === 0) continue;
    if (TRAITS[visit.client.revision].stateless) {
      throw new BackendError(
        `The MCP server's task needs input, which a ${visit.client.revision} caller can't give it`,
      );
    }
    for (const [key] of questions) answered.add(key);
    await about(upstream, 'tasks/update', { taskId, inputResponses: await answerAll(visit, questions) });
  }
}

function outcomeOf(state: JsonObject): JsonObject {
  const { status, result, error } = state;
  if (status === 'completed' && isJsonObject(result)) return result;
  if (!isJsonObject(error) || typeof error.code !== 'number') throw unfinished(state);
  throw new RpcError(error.code, `${error.message}`, error.data);
}

/** An error here is about the gateway's request, and the caller would take it to be about its own. */
function about(upstream: UpstreamClient, method: string, params: JsonObject): Promise<JsonObject> {
  return upstream.request(method, params).catch((error) => {
    if (!(error instanceof RpcError)) throw error;
    throw new BackendError(`The MCP server refused ${method}, so its task's outcome is unknown: ${error.message}`);
  });
}

function unfinished({ status, statusMessage }: JsonObject): BackendError {
  const reason = statusMessage ? `: ${statusMessage}` : '';
  return new BackendError(`The MCP server's task has no result, and its status is ${status}${reason}`);
}

/** The first look is prompt, since many tasks are done by then. */
async function pause({ platform, signal }: Visit, polls: number, asked: Json | undefined): Promise<void> {
  const ms = typeof asked === 'number' ? asked : DEFAULT_POLL_MS;
  if (polls > 0) await platform.clock.sleep(Math.min(Math.max(ms, SHORTEST_POLL_MS), LONGEST_POLL_MS), signal);
}
