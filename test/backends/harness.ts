/** Calls tools through the pipeline, with no transport in front and no registry or records behind. */

import { toolCall } from '../../lambda/calls/call';
import { createCalls } from '../../lambda/calls/create-calls';
import type { Settings } from '../../lambda/core/settings';
import { createSecretStore } from '../../lambda/secrets/secret-store';
import { type Answer, startBackend } from '../support/backend';
import { catalogueOf } from '../support/catalogue';
import { startPlatform } from '../support/platform';

export type Harness = Awaited<ReturnType<typeof startHarness>>;

export const OWNER = { id: 'kit', incarnation: 'first', secretsVersion: 0 };

export function toolOf({ name = 'tool', inputSchema = { type: 'object' }, outputSchema, annotations, ...rest }) {
  return { name, endpoint_type: 'http', listed: { name, inputSchema, outputSchema, annotations }, ...rest };
}

export async function startHarness(settings: Partial<Settings> = {}) {
  const platform = await startPlatform(settings);
  const unrecorded = { call: ({ trace }, run) => run(trace, async () => {}) };
  const calls = createCalls(platform, undefined, unrecorded);
  const owned = [platform];
  const own = (resource) => {
    owned.push(resource);
    return resource;
  };

  async function call(definition, args = {}, { policy = {}, defaults, attributes = {}, owner, ...context } = {}) {
    const tool = toolOf(definition);
    const toolkit = {
      ...OWNER,
      ...owner,
      policy,
      settings: async () => ({ config: defaults }),
      tool: async () => tool,
    };
    const caller = { kind: 'key', id: 'key:k1', attributes };
    const catalogue = catalogueOf([toolkit], caller);
    const { signal } = new AbortController();
    const asking = { caller, catalogue, client: {}, requestId: 'request-1', trace: {}, signal };
    return calls.run({ ...toolCall(asking, { toolkit, name: tool.name }, args), ...context });
  }
  const textOf = (isError) => async (definition, args?, context?) => {
    const result = await call(definition, args, context);
    const text = result.content[0]?.text;
    if (result.isError !== isError) throw new Error(`The call ${isError ? 'succeeded' : 'failed'}: ${text}`);
    return text;
  };

  return {
    platform,
    secrets: createSecretStore(platform),
    call,
    /** The text of a call that must succeed. */
    text: textOf(undefined),
    /** The text of a call that must be a tool error. */
    error: textOf(true),
    own,
    backend: async (answer?: Answer) => own(await startBackend(answer)),
    async close() {
      while (owned.length > 0) await owned.pop().close();
    },
  };
}
