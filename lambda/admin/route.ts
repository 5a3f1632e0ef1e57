/** An admin route as data: the app validates by its schemas, and `/api/openapi.json` is generated from them. */

import type { z } from 'zod';
import type { WriteContext } from '../releases/context';
import type { Parts } from '../transport/parts';

/** The names in braces: `id` and `name` for `/api/toolkits/{id}/tools/{name}`. */
type ParamNames<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | ParamNames<Rest> : never;

export interface AdminContext extends WriteContext {
  readonly parts: Parts;
}

export interface AdminRequest<Path = string, Query = unknown, Body = unknown> extends AdminContext {
  readonly params: Readonly<Record<ParamNames<Path>, string>>;
  readonly query: Query;
  /** The scheme and host at which the request arrived. */
  readonly origin: string;
  readonly body: Body;
  /** The request's `Mcpgw-Hops` header. */
  readonly hops?: string;
  /** Replaces the route's status, or adds headers. */
  respond(response: { status?: number; headers?: Record<string, string> }): void;
}

export interface Route<Path extends string = string, Query = unknown, Body = unknown> {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly path: Path;
  readonly summary: string;
  /** Without one, any query parameter is refused. */
  readonly query?: z.ZodType<Query>;
  /** Except for a PUT, a request with no body is read as `{}`. */
  readonly body?: z.ZodType<Body>;
  /** How deep the body may nest, if it wraps what the limit applies to. */
  readonly bodyDepth?: number;
  /** Describes the answer, which is sent as it is. */
  readonly response?: z.ZodType;
  /** 200 by default, or 204 when `handle` returns nothing. */
  readonly status?: number;
  handle(request: AdminRequest<Path, Query, Body>): Promise<unknown>;
}

export function route<Path extends string, Query = unknown, Body = unknown>(spec: Route<Path, Query, Body>): Route {
  return spec as Route;
}
