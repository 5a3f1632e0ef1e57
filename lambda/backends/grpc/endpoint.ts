import { GatewayError } from '../../core/errors';
import type { ConnectionConfig } from '../../outbound/config';
import { wayOf } from '../../outbound/sign-in/table';
import { parseUrl } from '../../outbound/urls';

export interface GrpcEndpoint {
  /** The server, under the HTTP scheme that carries it. */
  readonly origin: URL;
  readonly service?: string;
  readonly method?: string;
}

const ENDPOINT = /^grpc(s?):\/\/([^/\\?#\s]+)(?:\/([\w.]+)(?:\/(\w+))?)?\/?$/;

/** A tool's URL names a method; a source's may stop at the server or at a service. */
export function parseGrpcUrl(text: string, config: ConnectionConfig, field = 'endpoint_url'): GrpcEndpoint {
  const [matched, s, authority, service, method] = ENDPOINT.exec(text) ?? [];
  if (!matched || (field === 'endpoint_url' && !method)) {
    const form = field === 'endpoint_url' ? 'grpc[s]://host:port/package.Service/Method' : 'grpc[s]://host:port';
    throw new GatewayError('invalid_request', `${field} must have the form ${form}`);
  }
  const signature = wayOf(config.auth)?.way.signature;
  if (signature) throw new GatewayError('invalid_request', `config.auth: gRPC calls can't be signed with ${signature}`);
  return { origin: parseUrl(`http${s}://${authority}`, field), service, method };
}
