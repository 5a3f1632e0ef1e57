import { permitConnection } from '../../outbound/connection-targets';
import { parseUrl } from '../../outbound/urls';
import type { Backend } from '../backend';
import { CONNECTING, reachedByUrl, requireEndpoint } from '../by-url';
import { type BridgeFields, bridgeFields } from './config';

export const mcpBridge: Backend<BridgeFields> = {
  ...reachedByUrl,
  uses: [...CONNECTING, 'query'],
  config: bridgeFields,
  async checkTarget(settings, policy, tool, config) {
    permitConnection(settings, policy, parseUrl(requireEndpoint(tool, 'mcp-bridge'), 'endpoint_url'), config);
    return [];
  },
  load: async (platform) => (await import('./bridge')).createBridge(platform),
};
