import type { Audit } from '../audit/audit';
import type { ToolkitRegistry } from '../registry/registry';
import type { Platform } from '../store/platform';

/** Who asks for a change, and on what terms. */
export interface WriteContext {
  readonly parts: Platform & { readonly registry: ToolkitRegistry; readonly audit: Audit };
  /** Who makes the request: an IAM ARN on AWS. */
  readonly operator: string;
  readonly requestId: string;
  /** When a write gives up, in milliseconds since the epoch. */
  readonly deadline: number;
  /** The request's `If-Match` header. */
  readonly ifMatch?: string;
}
