/** Asks a server for its types. The reflection method streams, but one question and its answer make a whole call. */
import { fromBinary } from '@bufbuild/protobuf';
import { BinaryReader, BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { type FileDescriptorProto, FileDescriptorProtoSchema } from '@bufbuild/protobuf/wkt';
import { status } from '@grpc/grpc-js';
import { formatBytes, LIMITS } from '../../core/limits';
import { quote } from '../../core/names';
import { BackendError } from '../../outbound/backend-error';
import type { Files } from './descriptors';
import type { GrpcServer } from './server';

/** Field numbers in `ServerReflectionRequest` and `ServerReflectionResponse`. */
const QUESTION = { fileByName: 3, fileWithSymbol: 4, services: 7 };
const ANSWER = { files: 4, services: 6 };

export class Reflection {
  private versions = ['v1', 'v1alpha'];
  private bytesRead = 0;
  private readonly found = new Map<string, FileDescriptorProto>();

  constructor(private readonly server: GrpcServer) {}

  async services(): Promise<string[]> {
    const answer = await this.ask(QUESTION.services, '*');
    return decoding(() => fieldAt(answer, ANSWER.services, 1, 1).map((name) => Buffer.from(name).toString()));
  }

  /** The files that define `symbols`, and all that those import. */
  async files(symbols: readonly string[]): Promise<Files> {
    for (const symbol of symbols) {
      if ((await this.fetch(QUESTION.fileWithSymbol, symbol)) === 0) {
        throw new BackendError(`The server's reflection service doesn't know ${quote(symbol)}.`);
      }
    }
    // An import that the server can't give matters only if a method uses it, and linking says so.
    const asked = new Set<string>();
    for (const file of this.found.values()) {
      for (const name of file.dependency) {
        if (!this.found.has(name) && !asked.has(name)) await this.fetch(QUESTION.fileByName, name);
        asked.add(name);
      }
    }
    return [...this.found.values()];
  }

  private async fetch(question: number, name: string): Promise<number> {
    const answer = await this.ask(question, name);
    const files = decoding(() =>
      fieldAt(answer, ANSWER.files, 1).map((bytes) => fromBinary(FileDescriptorProtoSchema, bytes)),
    );
    for (const file of files) this.found.set(file.name, file);
    return files.length;
  }

  private async ask(question: number, text: string): Promise<Uint8Array> {
    const request = new BinaryWriter().tag(question, WireType.LengthDelimited).string(text).finish();
    for (const version of this.versions) {
      const answer = await this.server.send(
        `/grpc.reflection.${version}.ServerReflection/ServerReflectionInfo`,
        request,
      );
      if (answer.code === status.UNIMPLEMENTED) continue;
      this.versions = [version];
      this.bytesRead += answer.message.length;
      if (this.bytesRead > LIMITS.toolkitBytes) {
        throw new BackendError(`The server's types are larger than the limit of ${formatBytes(LIMITS.toolkitBytes)}.`);
      }
      return this.server.unwrap(answer);
    }
    throw new BackendError(
      'The gRPC server has no reflection service, so its types must be given in config.descriptor.',
    );
  }
}

/** The values of a length-delimited field, by the numbers of the fields that lead to it. */
function fieldAt(message: Uint8Array, number: number, ...inner: number[]): Uint8Array[] {
  const values: Uint8Array[] = [];
  for (const reader = new BinaryReader(message); reader.pos < reader.len; ) {
    const [found, type] = reader.tag();
    if (found === number && type === WireType.LengthDelimited) values.push(reader.bytes());
    else reader.skip(type, found);
  }
  const [next, ...rest] = inner;
  return next === undefined ? values : values.flatMap((value) => fieldAt(value, next, ...rest));
}

function decoding<T>(decode: () => T): T {
  try {
    return decode();
  } catch {
    throw new BackendError("The server's reflection service answered with something other than descriptors.");
  }
}
