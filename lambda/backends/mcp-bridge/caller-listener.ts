/** Passes on to the caller what an upstream says during its request, and nothing that the caller didn't ask for. */
import { randomId } from '../../core/digest';
import { isJsonObject, type Json, type JsonObject, stringifyJson } from '../../core/json';
import { LIMITS } from '../../core/limits';
import { quote } from '../../core/names';
import { type ClientPort, LOG_LEVELS } from '../../mcp/client';
import { TRAITS } from '../../mcp/revisions';
import { metaOf, RPC_CODE, RpcError } from '../../mcp/rpc';
import { BackendError } from '../../outbound/backend-error';
import { withoutNulls } from './nulls';
import { endToEndMeta, RELATED_TASK, withMeta, without } from './params';
import { missingFor, takesLinks } from './questions';
import type { Listener } from './visit';

/** Past this many, or past the result limit in all, notifications are dropped: each may cost a mailbox write. */
const MAX_NOTIFICATIONS = 10_000;

const CAPABILITY_FOR = new Map([
  ['sampling/createMessage', 'sampling'],
  ['elicitation/create', 'elicitation'],
  ['roots/list', 'roots'],
]);

export interface Interests {
  readonly progressToken?: Json;
  /** Subscribed resources. */
  readonly uris?: readonly string[];
}

export class CallerListener implements Listener {
  private readonly stateless: boolean;
  private sent = 0;
  private sentBytes = 0;

  constructor(
    private readonly client: ClientPort,
    private readonly interests: Interests,
  ) {
    this.stateless = TRAITS[client.revision].stateless;
  }

  notified(method: string, params: JsonObject): void {
    if (method === 'notifications/subscriptions/acknowledged') requireSubscriptions(params);
    if (!this.wants(method, params)) return;
    this.sentBytes += stringifyJson(params).length;
    if (++this.sent > MAX_NOTIFICATIONS || this.sentBytes > LIMITS.resultBytes) return;
    this.client.notify(method, withMeta(withoutNulls(params), endToEndMeta(params)));
  }

  async asked(method: string, params: JsonObject | undefined, signal: AbortSignal): Promise<JsonObject> {
    const capability = CAPABILITY_FOR.get(method);
    if (this.stateless || !capability || !isJsonObject(this.client.capabilities[capability])) {
      throw new RpcError(RPC_CODE.methodNotFound, `The client doesn't support ${quote(method)}`);
    }
    const missing = missingFor(method, params, this.client.capabilities);
    if (missing[capability]) {
      throw new RpcError(RPC_CODE.invalidParams, `The client did not declare ${stringifyJson(missing)}`);
    }
    const answer = await this.client.request(method, params && forCaller(params), signal);
    const task = metaOf(params)[RELATED_TASK];
    return task ? withMeta(answer, { ...metaOf(answer), [RELATED_TASK]: task }) : answer;
  }

  /** Changes to lists are not among these: clients hear of them when the source is refreshed. */
  private wants(method: string, params: JsonObject): boolean {
    const { progressToken, uris } = this.interests;
    switch (method) {
      case 'notifications/progress':
        return progressToken != null && stringifyJson(params.progressToken ?? null) === stringifyJson(progressToken);
      case 'notifications/message':
        return this.wantsLog(params.level);
      case 'notifications/elicitation/complete':
        return !this.stateless && takesLinks(this.client.capabilities);
      case 'notifications/resources/updated':
        return typeof params.uri === 'string' && !!uris?.some((uri) => isWithin(params.uri as string, uri));
      default:
        return false;
    }
  }

  private wantsLog(level: Json | undefined): boolean {
    const { logLevel } = this.client;
    // A stateless client gets logs only on a request that names a level, and never on a subscription.
    if (this.stateless && (logLevel === undefined || this.interests.uris)) return false;
    return LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(logLevel ?? 'debug');
  }
}

/** The caller knows nothing of the task that a question may belong to. */
function forCaller(params: JsonObject): JsonObject {
  const question = withoutNulls(params);
  if (isJsonObject(question._meta)) question._meta = without(question._meta, RELATED_TASK);
  // 2025-11-25 requires this id, which 2026-07-28 dropped.
  if (question.mode === 'url') question.elicitationId ??= randomId();
  return question;
}

function requireSubscriptions({ notifications }: JsonObject): void {
  const uris = isJsonObject(notifications) ? notifications.resourceSubscriptions : undefined;
  if (!Array.isArray(uris) || uris.length === 0) throw new BackendError('The MCP server declined the subscription');
}

/** An update may name a part of the resource that was subscribed to. */
function isWithin(uri: string, subscribed: string): boolean {
  return uri.startsWith(subscribed) && (subscribed.endsWith('/') || /^([/?#]|$)/.test(uri.slice(subscribed.length)));
}
