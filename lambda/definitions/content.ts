/** What a revision holds. It is all JSON, and a registry gives it back with its key order and digits unchanged. */
import type { JsonObject } from '../core/json';
import type { ToolConfig } from './tool-config';
import type { EndpointType, ToolkitSettings, Upstream } from './toolkit';

/** A tool as its team wrote it, or as a source resolved to. */
export interface ToolDefinition {
  /** MCP's fields, known or not. They are kept apart so that none can be mistaken for the gateway's. */
  readonly mcp: JsonObject & { readonly name: string; readonly inputSchema: JsonObject };
  readonly endpoint_type: EndpointType;
  readonly endpoint_url?: string;
  readonly config?: ToolConfig;
  readonly fixed_arguments?: JsonObject;
  readonly sort_order?: number;
  /** The name of the source that it was imported from. */
  readonly source?: string;
  /** The stack that declares it. */
  readonly managed_by?: string;
}

export interface ToolRecord {
  readonly definition: ToolDefinition;
  /** Breaks ties in `sort_order`. */
  readonly position: number;
  readonly created_at: string;
  readonly updated_at: string;
}

/** A prompt, a resource or a resource template. */
export interface OfferingRecord {
  readonly mcp: JsonObject;
  readonly source: string;
  readonly upstream_name?: string;
}

export interface ToolFilter {
  readonly names?: readonly string[];
  readonly tags?: readonly string[];
  readonly read_only?: boolean;
}

export interface Source {
  readonly type: 'openapi' | 'mcp' | 'grpc';
  readonly name: string;
  readonly url?: string;
  /** An OpenAPI document as JSON or YAML text. */
  readonly document?: string;
  readonly base_url?: string;
  readonly server_variables?: Readonly<Record<string, string>>;
  readonly prefix?: string;
  readonly config?: ToolConfig;
  readonly include?: ToolFilter;
  readonly exclude?: ToolFilter;
  /** Changes to its tools, by name or glob. */
  readonly overrides?: JsonObject;
  /** The names in `overrides` and `exclude` that direct edits put there. They outlast a new import. */
  readonly edited?: readonly string[];
  /** What an MCP server declared when it was last read. */
  readonly capabilities?: JsonObject;
}

export interface StoredSettings extends ToolkitSettings {
  readonly upstreams: readonly (Upstream & { readonly source: string })[];
}

/** Everything but the tools, in pieces that are loaded apart: a call needs only `settings`. */
export interface Sections {
  readonly settings: StoredSettings;
  readonly sources: readonly Source[];
  readonly prompts: readonly OfferingRecord[];
  readonly resources: readonly OfferingRecord[];
  readonly resource_templates: readonly OfferingRecord[];
}

export type SectionName = keyof Sections;

export const OFFERING_SECTIONS = ['prompts', 'resources', 'resource_templates'] as const;
export type OfferingSection = (typeof OFFERING_SECTIONS)[number];
export const SECTION_NAMES: readonly SectionName[] = ['settings', 'sources', ...OFFERING_SECTIONS];

/** What a method returns is shared and must not be changed. */
export interface Content {
  section<Name extends SectionName>(name: Name): Promise<Sections[Name]>;
  /** One tool, without loading the others. */
  tool(name: string): Promise<ToolRecord | undefined>;
  /** Every tool, in no particular order. */
  tools(): Promise<readonly ToolRecord[]>;
}
