import type { Backend, Endpoint } from '../backend';
import { requireEndpoint } from '../by-url';
import { permitFunction } from './function-name';

const target = ({ endpoint_url, name }: Endpoint): string => `lambda:${endpoint_url ?? name}`;

export const lambda: Backend = {
  uses: ['timeout_ms', 'retry', 'result'],
  namedTarget: { kind: 'lambda', name: /^[\w.:$*-]+$/ },
  target,
  policyEntries: (endpoint) => [target(endpoint)],
  async checkTarget(settings, policy, tool) {
    permitFunction(settings, policy, requireEndpoint(tool, 'lambda'));
    return [];
  },
  load: async (platform) => (await import('./executor')).createLambdaExecutor(platform),
};
