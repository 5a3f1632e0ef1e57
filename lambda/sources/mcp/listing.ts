/** All that a server lists to one client. What can't be used costs only itself, and is reported. */
import { type ListName, readList } from '../../backends/mcp-bridge/lists';
import { Refusal } from '../../backends/mcp-bridge/refusal';
import type { UpstreamClient } from '../../backends/mcp-bridge/upstream';
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import type { Note } from '../../core/note';
import { RPC_CODE, RpcError } from '../../mcp/rpc';
import type { Redactor } from '../../secrets/redactor';
import { mendEntry } from './mend-entry';

type Requester = Pick<UpstreamClient, 'request'>;

export interface Listing {
  readonly lists: Readonly<Record<ListName, readonly JsonObject[]>>;
  readonly capabilities: JsonObject;
  readonly skipped: readonly Note[];
  readonly warnings: readonly Note[];
}

/** The field that tells an entry from the others. */
export const ID_FIELDS: Readonly<Record<ListName, string>> = {
  tools: 'name',
  prompts: 'name',
  resources: 'uri',
  resourceTemplates: 'uriTemplate',
};

export async function readListing(
  upstream: Requester,
  greeting: JsonObject | undefined,
  redactor: Redactor,
): Promise<Listing> {
  const declared = greeting?.capabilities;
  const capabilities = isJsonObject(declared) ? redactor.json(declared) : {};
  const skipped: Note[] = [];
  const warnings: Note[] = [];

  async function read(list: ListName, isDeclared: boolean): Promise<JsonObject[]> {
    const onRefusal = (name: string, error: RpcError | Refusal): void => {
      const isMissing = error instanceof RpcError && error.code === RPC_CODE.methodNotFound;
      // Many servers that have resources have no templates, or only templates, and lack the other method.
      if (!isDeclared || (isMissing && list.startsWith('resource'))) return;
      if (list === 'tools' && !isMissing) throw error;
      warnings.push({ name, reason: redactor.text(`the server refuses it, so it brings nothing: ${error.message}`) });
    };
    const entries = redactor.json(
      await readList(lenient(upstream, list, isDeclared && list === 'tools', onRefusal), list),
    );
    return identified(list, entries, skipped).map((entry) =>
      mendEntry(list, entry, (reason) => warnings.push({ name: String(entry[ID_FIELDS[list]]), reason })),
    );
  }

  const lists = {
    // Clients ask for tools whatever is declared, so some servers never declare them.
    tools: await read('tools', !!capabilities.tools),
    prompts: capabilities.prompts ? await read('prompts', true) : [],
    resources: capabilities.resources ? await read('resources', true) : [],
    resourceTemplates: capabilities.resources ? await read('resourceTemplates', true) : [],
  };
  return { lists, capabilities, skipped, warnings };
}

/** Takes a list that is refused from its first page for empty, and so too Go's empty list, which is null or left out. */
function lenient(
  upstream: Requester,
  list: ListName,
  isVital: boolean,
  onRefusal: (method: string, error: RpcError | Refusal) => void,
): Requester {
  return {
    async request(method, params) {
      try {
        const page = await upstream.request(method, params);
        return page[list] === null || (page[list] === undefined && !isVital) ? { ...page, [list]: [] } : page;
      } catch (error) {
        const isRefused = error instanceof RpcError || (error instanceof Refusal && !error.transient);
        if (!isRefused || params.cursor !== undefined) throw error;
        onRefusal(method, (error instanceof Refusal && error.answer) || error);
        return { [list]: [] };
      }
    },
  };
}

function identified(list: ListName, entries: readonly Json[], skipped: Note[]): JsonObject[] {
  const kept = new Map<string, JsonObject>();
  for (const [index, value] of entries.entries()) {
    const entry = isJsonObject(value) ? value : {};
    const name = entry[ID_FIELDS[list]];
    if (typeof name !== 'string') skipped.push({ name: `${list}[${index}]`, reason: `It has no '${ID_FIELDS[list]}'` });
    else if (kept.has(name)) skipped.push({ name, reason: 'The server lists it more than once; the first is kept' });
    else kept.set(name, entry);
  }
  return [...kept.values()];
}
