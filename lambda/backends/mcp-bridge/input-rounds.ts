/** Plays a stateless client's part for an older caller: answers `input_required` by asking the caller, and retries. */
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { RpcError } from '../../mcp/rpc';
import { afterTheCall, BackendError } from '../../outbound/backend-error';
import type { Listener, Visit } from './visit';

const MAX_ROUNDS = 32;
const MAX_QUESTIONS = 32;
/** Between rounds that ask nothing, by which a server says "not yet". */
const PAUSE_MS = 250;

export function needsInput(result: JsonObject): boolean {
  return result.resultType === 'input_required';
}

/** @param retry Sends the original request again, with these params added. */
export async function completeRounds(
  visit: Visit & { readonly listener: Listener },
  first: JsonObject,
  retry: (input: JsonObject) => Promise<JsonObject>,
): Promise<JsonObject> {
  let result = first;
  for (let rounds = 0; needsInput(result); ) {
    const questions = isJsonObject(result.inputRequests) ? Object.entries(result.inputRequests) : [];
    if (questions.length === 0) await visit.platform.clock.sleep(PAUSE_MS, visit.signal);
    else if (++rounds > MAX_ROUNDS || questions.length > MAX_QUESTIONS) {
      throw new BackendError(`The MCP server asked for input more than ${MAX_ROUNDS} times`);
    }
    const inputResponses = questions.length > 0 ? await answerAll(visit, questions) : undefined;
    result = await retry({ inputResponses, requestState: result.requestState }).catch(afterTheCall);
  }
  return result;
}

/** One at a time, as a person may have to answer each. */
export async function answerAll(
  { listener, signal }: Visit & { readonly listener: Listener },
  questions: readonly [string, Json | undefined][],
): Promise<JsonObject> {
  const answers: [string, JsonObject][] = [];
  for (const [key, question] of questions) answers.push([key, await ask(listener, question, signal)]);
  return Object.fromEntries(answers);
}

async function ask(listener: Listener, question: Json | undefined, signal: AbortSignal): Promise<JsonObject> {
  if (!isJsonObject(question) || typeof question.method !== 'string') {
    throw new BackendError("The MCP server's request for input is malformed");
  }
  try {
    return await listener.asked(question.method, isJsonObject(question.params) ? question.params : undefined, signal);
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof RpcError)) throw error;
    throw new BackendError(`The MCP server needs input that the client did not give: ${error.message}`);
  }
}
