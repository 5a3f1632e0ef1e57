import type { ToolConfig } from '../../definitions/tool-config';
import type { EndpointType, Policy, ToolkitSettings } from '../../definitions/toolkit';

/** A tool as the admin API takes it. */
export interface ToolDocument {
  readonly name: string;
  readonly endpoint_type?: EndpointType;
  readonly endpoint_url?: string;
  readonly config?: ToolConfig;
}

/** A Secrets Manager secret to copy into the toolkit's own secrets. */
export interface SecretCopy {
  readonly name: string;
  readonly arn: string;
  /** The field to take, if the secret is a JSON object. */
  readonly field?: string;
}

/** What one stack says of one toolkit. It travels as JSON text, since CloudFormation turns numbers into strings. */
export interface Declaration {
  readonly id: string;
  readonly settings: Partial<Omit<ToolkitSettings, 'upstreams' | 'config'>>;
  readonly tools: readonly ToolDocument[];
  readonly secrets: readonly SecretCopy[];
  /** Only from the gateway's own stack, which alone may create or delete the toolkit and change its policy. */
  readonly policy?: Policy;
}
