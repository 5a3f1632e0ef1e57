/** Every `endpoint_type`. The schemas, checks, policies and calls of tools all follow from this table. */
import type { z } from 'zod';
import type { Backend } from './backend';
import { grpc } from './grpc';
import { http } from './http';
import { internal } from './internal';
import { lambda } from './lambda';
import { mcpBridge } from './mcp-bridge';

const BACKENDS = {
  internal,
  http,
  lambda,
  grpc,
  'mcp-bridge': mcpBridge,
};

export type EndpointType = keyof typeof BACKENDS;
export const ENDPOINT_TYPES = Object.keys(BACKENDS) as EndpointType[];
export const DEFAULT_ENDPOINT_TYPE: EndpointType = 'internal';

/** The fields of `config` that the backends bring, all together. */
export type BackendFields = AllOf<FieldsOf<(typeof BACKENDS)[EndpointType]>>;

export function backendOf(type: EndpointType): Backend<BackendFields> {
  return BACKENDS[type] as Backend<z.ZodRawShape> as Backend<BackendFields>;
}

type FieldsOf<Each> = Each extends Backend<infer Own> ? Own : never;
type AllOf<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;
