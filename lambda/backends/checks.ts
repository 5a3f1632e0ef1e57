/** What is checked when a tool is published, so that its author hears of a fault before any caller does. */
import { refuseInvalid } from '../core/errors';
import { isJsonObject } from '../core/json';
import type { Settings } from '../core/settings';
import { mergeConfig, type ToolConfig } from '../definitions/tool-config';
import { ENDPOINT_TYPES, type EndpointType, type Policy, type Tool } from '../definitions/toolkit';
import { checkSchema } from '../json-schema/check';
import { permitUrl } from '../outbound/permit';
import { parseUrl } from '../outbound/urls';
import { parseGrpcUrl } from './grpc/endpoint';
import { checkHttpTool } from './http/check';
import { missingHandler, permittedHandler } from './internal/executor';
import { permitFunction } from './lambda/function-name';

type ConfigField = keyof ToolConfig;

interface TypeRules {
  /** The fields of `config` that a tool of this type uses. */
  readonly fields: readonly ConfigField[];
  check(settings: Settings, policy: Policy, tool: Tool, config: ToolConfig): Promise<string[]>;
}

const CONNECTING = ['headers', 'auth', 'network', 'timeout_ms', 'retry'] as const;

const RULES: Record<EndpointType, TypeRules> = {
  internal: {
    fields: ['timeout_ms', 'result'],
    async check(settings, policy, tool) {
      if (tool.endpoint_url?.includes('://'))
        refuseInvalid("endpoint_url is a URL, so endpoint_type must say what it is: 'http', 'grpc' or 'mcp-bridge'");
      return permittedHandler(settings, policy, tool) ? [] : [missingHandler(tool)];
    },
  },
  http: {
    fields: [...CONNECTING, 'query', 'result', 'method', 'parameters', 'body'],
    async check(settings, policy, tool, config) {
      permitWithAuth(settings, policy, parseUrl(endpointOf(tool), 'endpoint_url'), config);
      checkHttpTool(tool, config);
      return [];
    },
  },
  lambda: {
    fields: ['timeout_ms', 'retry', 'result'],
    async check(settings, policy, tool) {
      permitFunction(settings, policy, endpointOf(tool));
      return [];
    },
  },
  grpc: {
    fields: [...CONNECTING, 'result', 'descriptor'],
    async check(settings, policy, tool, config) {
      const endpoint = parseGrpcUrl(endpointOf(tool), config);
      permitWithAuth(settings, policy, endpoint.origin, config);
      if (config.descriptor) {
        const { Linker, readDescriptor } = await import('./grpc/descriptors');
        new Linker(readDescriptor(config.descriptor)).method(endpoint);
      }
      return [];
    },
  },
  'mcp-bridge': {
    fields: [...CONNECTING, 'query', 'tool'],
    async check(settings, policy, tool, config) {
      permitWithAuth(settings, policy, parseUrl(endpointOf(tool), 'endpoint_url'), config);
      return [];
    },
  },
};

export function usesField(type: EndpointType, field: ConfigField): boolean {
  return RULES[type].fields.includes(field);
}

export function unusedFields(type: EndpointType, config: ToolConfig = {}): ConfigField[] {
  return (Object.keys(config) as ConfigField[]).filter(
    (field) => config[field] !== undefined && !usesField(type, field),
  );
}

export function describeUnused(type: EndpointType, field: ConfigField): string {
  const users = ENDPOINT_TYPES.filter((each) => usesField(each, field)).map((each) => `'${each}'`);
  const place =
    users.length > 0 ? `it is for ${users.join(', ')}` : 'it belongs in the config of a toolkit or a source';
  return `config.${field} doesn't apply to a tool of type '${type}': ${place}`;
}

/** Resolves to warnings. A fault is an `invalid_request` error, and a target that isn't allowed a `forbidden` one. */
export async function checkTool(
  settings: Settings,
  policy: Policy,
  tool: Tool,
  defaults?: ToolConfig,
): Promise<string[]> {
  const { inputSchema, outputSchema } = tool.listed;
  checkSchema(inputSchema);
  if (isJsonObject(outputSchema)) checkSchema(outputSchema, 'outputSchema');
  return RULES[tool.endpoint_type].check(settings, policy, tool, mergeConfig(defaults, tool.config));
}

/** The same rules for the URL of a source or an upstream. */
export function checkUrl(
  settings: Settings,
  policy: Policy,
  url: string,
  config: ToolConfig = {},
  field = 'url',
): void {
  const parsed = url.startsWith('grpc') ? parseGrpcUrl(url, config, field).origin : parseUrl(url, field);
  permitWithAuth(settings, policy, parsed, config);
}

function permitWithAuth(settings: Settings, policy: Policy, url: URL, config: ToolConfig): void {
  permitUrl(settings, policy, url, config);
  if (typeof config.auth !== 'object') return;
  const { token_url, network } = config.auth;
  permitUrl(settings, policy, parseUrl(token_url, 'config.auth.token_url'), { network });
}

function endpointOf(tool: Tool): string {
  return tool.endpoint_url || refuseInvalid(`endpoint_url is required for a tool of type '${tool.endpoint_type}'`);
}
