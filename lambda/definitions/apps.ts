/** What the MCP Apps extension adds to capabilities and tools. Its forerunners' spellings are read too. */
import { isJsonObject, type Json, type JsonObject } from '../core/json';

export const APPS_EXTENSION = 'io.modelcontextprotocol/ui';
export const APPS_SETTINGS = { mimeTypes: ['text/html;profile=mcp-app'] };

export function declaresApps({ extensions }: JsonObject): boolean {
  return isJsonObject(extensions) && isJsonObject(extensions[APPS_EXTENSION]);
}

export function withApps(capabilities: JsonObject): JsonObject {
  return { ...capabilities, extensions: { [APPS_EXTENSION]: APPS_SETTINGS, ...fieldsOf(capabilities.extensions) } };
}

/** The URIs of the views that show the tool's results. */
export function viewsOf({ _meta }: JsonObject): string[] {
  const meta = fieldsOf(_meta);
  const uris = [fieldsOf(meta.ui).resourceUri, meta['ui/resourceUri'], meta['openai/outputTemplate']];
  return uris.filter((uri) => typeof uri === 'string');
}

export function isMeantFor(user: 'model' | 'app', { _meta }: JsonObject): boolean {
  const meta = fieldsOf(_meta);
  const { visibility } = fieldsOf(meta.ui);
  return Array.isArray(visibility)
    ? visibility.includes(user)
    : user === 'app' || meta['openai/visibility'] !== 'private';
}

/** The tool under another name, marked so that a host keeps it from the model. */
export function forAppsOnly(tool: JsonObject, name: string): JsonObject {
  const meta = fieldsOf(tool._meta);
  return { ...tool, name, _meta: { ...meta, ui: { ...fieldsOf(meta.ui), visibility: ['app'] } } };
}

function fieldsOf(value: Json | undefined): JsonObject {
  return isJsonObject(value) ? value : {};
}
