/** What works under a toolkit's present policy, and would be refused under another. */
import { backendOf } from '../backends/table';
import { GatewayError } from '../core/errors';
import type { Note } from '../core/note';
import type { Settings } from '../core/settings';
import { checkUrl } from '../definitions/check-tool';
import { mergeConfig } from '../definitions/tool-config';
import type { Policy } from '../definitions/toolkit';
import type { StoredToolkit } from '../registry/registry';
import { inListingOrder, servedTool } from '../registry/serve';

type Check = (policy: Policy) => unknown;

export async function brokenByPolicy(settings: Settings, toolkit: StoredToolkit, next: Policy): Promise<Note[]> {
  const [{ config, upstreams }, records] = await Promise.all([toolkit.head.section('settings'), toolkit.head.tools()]);
  const tools = inListingOrder(records).map(({ definition }): [string, Check] => {
    const tool = servedTool(definition);
    const backend = backendOf(tool.endpoint_type);
    return [
      definition.mcp.name,
      (policy) => backend.checkTarget(settings, policy, tool, mergeConfig(config, tool.config)),
    ];
  });
  // Prompts and resources are fetched from these.
  const servers = upstreams.map((upstream): [string, Check] => [
    `source ${upstream.source}`,
    (policy) => checkUrl(settings, policy, upstream.url, mergeConfig(config, upstream.config)),
  ]);

  const broken: Note[] = [];
  for (const [name, check] of [...tools, ...servers]) {
    const reason = await refusalOf(check, next);
    if (reason && !(await refusalOf(check, toolkit.policy))) broken.push({ name, reason });
  }
  return broken;
}

async function refusalOf(check: Check, policy: Policy): Promise<string | undefined> {
  try {
    await check(policy);
    return undefined;
  } catch (error) {
    if (error instanceof GatewayError && error.status < 500) return error.message;
    throw error;
  }
}
