import type { Plan } from '../api/answers';
import { readTools } from '../api/reads';
import { path, request } from '../api/request';

export interface NewSource {
  readonly type: string;
  readonly name?: string;
  readonly url?: string;
  readonly document?: string;
  readonly base_url?: string;
  readonly prefix?: string;
  readonly config?: { readonly auth: string; readonly credential_origins?: readonly string[] };
}

export interface OfferedTool {
  readonly name: string;
  readonly description?: string;
}

export interface Offer {
  readonly source: NewSource;
  readonly tools: readonly OfferedTool[];
}

/** Every tool that a source would bring. A plan names only changes, so those that it would leave alone are added. */
export async function readOffer(id: string, source: NewSource): Promise<Offer> {
  const [plan, present] = await Promise.all([
    request<Plan>('POST', path`/toolkits/${id}/import`, { body: source, query: { dry_run: true, diff: true } }),
    readTools(id, { source: source.name ?? source.type }),
  ]);
  const tools = new Map<string, OfferedTool>(present.map((tool) => [tool.name, tool]));
  for (const { name, after } of plan.diff?.filter(({ kind }) => kind === 'tool') ?? []) {
    if (after) tools.set(name, { name, description: (after as OfferedTool).description });
    else tools.delete(name);
  }
  return { source, tools: [...tools.values()] };
}
