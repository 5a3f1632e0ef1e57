import type { JsonObject } from '../../core/json';

/** What an operation takes, in OpenAPI 3's terms. */
export interface Inputs {
  readonly parameters: readonly JsonObject[];
  readonly requestBody?: JsonObject;
}
