/** What the bridge says upstream on a caller's behalf, in either era. */
import { HOPS_HEADER } from '../../core/hops';
import { isJsonObject, type JsonObject } from '../../core/json';
import { PRODUCT } from '../../core/product';
import { META, type Revision, TRAITS } from '../../mcp/revisions';
import type { CallForm, Visit } from './visit';

export const TASKS_EXTENSION = 'io.modelcontextprotocol/tasks';
export const RELATED_TASK = 'io.modelcontextprotocol/related-task';
/** These describe one hop: the caller's to the gateway, or the gateway's to the upstream. */
const HOP_KEYS = new Set<string>([...Object.values(META), RELATED_TASK, 'traceparent', 'tracestate', 'baggage']);

/** The caller's capabilities, less those whose messages the gateway doesn't carry. */
export function capabilitiesFor({ client }: Visit, upstreamIsStateless: boolean): JsonObject {
  const { tasks: _tasks, sampling, elicitation, roots, extensions, ...others } = client.capabilities;
  const carried = {
    ...others,
    extensions: isJsonObject(extensions) ? without(extensions, TASKS_EXTENSION) : undefined,
  };
  // Nothing would hold an older upstream's call open between a stateless caller's requests.
  if (TRAITS[client.revision].stateless && !upstreamIsStateless) return carried;
  return { ...carried, sampling, elicitation, roots: isJsonObject(roots) ? without(roots, 'listChanged') : undefined };
}

export function statelessParams(visit: Visit, revision: Revision, params: JsonObject, tasks = false): JsonObject {
  const capabilities = capabilitiesFor(visit, true);
  if (tasks) capabilities.extensions = { ...(capabilities.extensions as JsonObject), [TASKS_EXTENSION]: {} };
  const _meta = {
    ...endToEndMeta(params),
    ...traceMeta(visit),
    [META.protocolVersion]: revision,
    [META.clientInfo]: PRODUCT,
    [META.clientCapabilities]: capabilities,
    [META.logLevel]: visit.client.logLevel,
  };
  return { ...without(params, 'task'), _meta };
}

export function sessionParams(visit: Visit, params: JsonObject, form?: CallForm): JsonObject {
  const _meta = { ...endToEndMeta(params), ...traceMeta(visit) };
  return {
    ...without(params, 'task', 'inputResponses', 'requestState'),
    task: form?.asTask ? {} : undefined,
    _meta: Object.keys(_meta).length > 0 ? _meta : undefined,
  };
}

/** The count of hops travels as a header alone. */
function traceMeta({ trace }: Visit): JsonObject {
  return without(trace, HOPS_HEADER);
}

/** The `_meta` of params or a result that is meant for the far end, if there is any. */
export function endToEndMeta({ _meta }: JsonObject): JsonObject | undefined {
  const kept = isJsonObject(_meta) ? Object.entries(_meta).filter(([key]) => !HOP_KEYS.has(key)) : [];
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

export function without(object: JsonObject, ...keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}

/** The object with its `_meta` replaced, or removed. */
export function withMeta(object: JsonObject, _meta: JsonObject | undefined): JsonObject {
  return _meta ? { ...object, _meta } : without(object, '_meta');
}
