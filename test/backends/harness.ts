/** Calls tools through `Backends`, without the registry or a transport in front. */

import { createBackends } from '../../lambda/calls/pipeline';
import type { Settings } from '../../lambda/core/settings';
import { createSecretStore } from '../../lambda/secrets/secret-store';
import { type Answer, startBackend } from '../support/backend';
import { startPlatform } from '../support/platform';

export type Harness = Awaited<ReturnType<typeof startHarness>>;

export const OWNER = { id: 'kit', incarnation: 'first', secretsVersion: 0 };

export function toolOf({ name = 'tool', inputSchema = { type: 'object' }, outputSchema, annotations, ...rest }) {
  return { name, endpoint_type: 'http', listed: { name, inputSchema, outputSchema, annotations }, ...rest };
}

export async function startHarness(settings: Partial<Settings> = {}) {
  const platform = await startPlatform(settings);
  const backends = createBackends(platform);
  const owned = [platform];
  const own = (resource) => {
    owned.push(resource);
    return resource;
  };

  async function call(definition, args = {}, { policy = {}, defaults, attributes = {}, owner, ...context } = {}) {
    return backends.callTool({
      toolkit: { ...OWNER, ...owner, policy, settings: async () => ({ config: defaults }) },
      caller: { kind: 'key', id: 'key:k1', attributes },
      client: {},
      requestId: 'request-1',
      trace: {},
      signal: new AbortController().signal,
      tool: toolOf(definition),
      arguments: args,
      params: {},
      ...context,
    });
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
