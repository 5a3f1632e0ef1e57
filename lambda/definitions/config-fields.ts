/** Which fields of `config` a tool of each type uses. */
import { backendOf, ENDPOINT_TYPES, type EndpointType } from '../backends/table';
import { OWN_FIELDS } from './schemas/tool-config';
import type { ToolConfig } from './tool-config';

type ConfigField = keyof ToolConfig;

/** A field that no backend names is the pipeline's, and applies to every type. */
export function usesField(type: EndpointType, field: ConfigField): boolean {
  if (field === 'credential_origins') return false;
  return isNamedBy(type, field) || !ENDPOINT_TYPES.some((each) => isNamedBy(each, field));
}

function isNamedBy(type: EndpointType, field: string): boolean {
  return backendOf(type).uses.some((each) => each === field) || Object.hasOwn(OWN_FIELDS[type], field);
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
