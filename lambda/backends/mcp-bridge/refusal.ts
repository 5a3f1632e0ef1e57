/** What an upstream means by an HTTP status that isn't a success. */
import { isResponse, RPC_CODE, RpcError, type RpcMessage } from '../../mcp/rpc';
import { BackendError } from '../../outbound/backend-error';
import type { OutboundResponse } from '../../outbound/egress';
import { retryAfterSeconds, statusLine } from '../../outbound/failed-response';
import { excerpt } from '../../secrets/excerpt';
import type { Redactor } from '../../secrets/redactor';
import { parseMessages } from './messages';

const BODY_BYTES = 1024 * 1024;
const PATIENCE_MS = 2_000;
/** How a server turns away another revision's message, or a session that it has forgotten, without running it. */
const TURNED_AWAY = [400, 404, 405, 406, 415];
const BUSY = [408, 429, 502, 503, 504];
/** 508 is a gateway's refusal of a loop. */
const DENIED = [401, 403, 407, 508];
const CALL_FAULTS: number[] = [RPC_CODE.invalidParams, RPC_CODE.internalError, RPC_CODE.resourceNotFound];

export class Refusal extends BackendError {
  constructor(
    readonly httpStatus: number,
    body: string,
    /** The JSON-RPC error in the body, if it names the request. */
    readonly answer: RpcError | undefined,
    retryAfterMs: number,
  ) {
    const transient = BUSY.includes(httpStatus) ? 'sent' : undefined;
    super(`The MCP server answered ${statusLine(httpStatus)}${body && `: ${body}`}`, transient, retryAfterMs);
  }

  /** It would say the same to any message, in any revision. */
  get blanket(): boolean {
    return BUSY.includes(this.httpStatus) || DENIED.includes(this.httpStatus);
  }
}

export function isTurnedAway(error: unknown): error is Refusal {
  return error instanceof Refusal && TURNED_AWAY.includes(error.httpStatus);
}

/** Some servers send a call's own error with status 400, and then it may have run. */
export function callErrorIn(error: unknown): RpcError | undefined {
  const answer = error instanceof Refusal && error.httpStatus === 400 ? error.answer : undefined;
  if (!answer) return undefined;
  const { code } = answer;
  const isApplications = code > -32_000 || code < -32_768;
  return isApplications || CALL_FAULTS.includes(code) ? answer : undefined;
}

export async function readRefusal(response: OutboundResponse, redactor: Redactor, sent?: RpcMessage): Promise<Refusal> {
  const body = await bodyOf(response);
  const shown = excerpt(body, redactor);
  const retryAfterMs = retryAfterSeconds(response) * 1000;
  return new Refusal(response.status, shown, sent && 'id' in sent ? errorIn(body, sent.id) : undefined, retryAfterMs);
}

/** The status says enough if the body is endless, slow or broken. */
function bodyOf(response: OutboundResponse): Promise<string> {
  const timer = setTimeout(() => response.close(), PATIENCE_MS);
  return response
    .text(BODY_BYTES)
    .catch(() => '')
    .finally(() => clearTimeout(timer));
}

function errorIn(body: string, id: unknown): RpcError | undefined {
  try {
    const error = parseMessages(body)
      .filter(isResponse)
      .find((each) => each.id === id)?.error;
    return error ? new RpcError(error.code, error.message, error.data) : undefined;
  } catch {
    return undefined;
  }
}
