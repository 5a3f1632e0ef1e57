import type { SchemaKit } from '../../input/kit';
import type { ConfigWith } from '../backend';

export function grpcFields({ z }: SchemaKit) {
  return {
    /** A `FileDescriptorSet` in base64. Without it, the server's reflection service is asked. */
    descriptor: z.base64('must be a FileDescriptorSet in base64').optional(),
  };
}

export type GrpcFields = ReturnType<typeof grpcFields>;
export type GrpcConfig = ConfigWith<GrpcFields>;
