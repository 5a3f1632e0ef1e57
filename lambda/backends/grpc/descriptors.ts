/**
 * From a pile of descriptor files to the types that one method needs. Servers built on protobuf.js send files with
 * relative type names and with no imports or JSON names, so files are linked by what they use, not what they declare.
 */
import { create, createFileRegistry, type DescMethod, fromBinary, type Registry, toBinary } from '@bufbuild/protobuf';
import { protoCamelCase } from '@bufbuild/protobuf/reflect';
import {
  type DescriptorProto,
  type EnumDescriptorProto,
  type FileDescriptorProto,
  FileDescriptorProtoSchema,
  FileDescriptorSetSchema,
  file_google_protobuf_any,
  file_google_protobuf_duration,
  file_google_protobuf_empty,
  file_google_protobuf_field_mask,
  file_google_protobuf_struct,
  file_google_protobuf_timestamp,
  file_google_protobuf_wrappers,
} from '@bufbuild/protobuf/wkt';
import { hasCode, refuseInvalid } from '../../core/errors';
import { quote } from '../../core/names';
import type { GrpcEndpoint } from './endpoint';

export type Files = readonly FileDescriptorProto[];

export interface LinkedMethod {
  readonly method: DescMethod;
  readonly registry: Registry;
  /** Enough to link it again: what `config.descriptor` holds. */
  readonly descriptor: string;
}

type Definition = DescriptorProto | EnumDescriptorProto;

/** A type, and the outermost one around it, which is kept or dropped whole. */
interface Entry {
  readonly file: FileDescriptorProto;
  readonly outermost: Definition;
}

const WELL_KNOWN = [
  file_google_protobuf_any,
  file_google_protobuf_duration,
  file_google_protobuf_empty,
  file_google_protobuf_field_mask,
  file_google_protobuf_struct,
  file_google_protobuf_timestamp,
  file_google_protobuf_wrappers,
].map((file) => file.proto);

/** An `Any` may hold any type, so a method that uses one keeps them all if they take no more than this. */
const MAX_ANY_DESCRIPTOR = 128 * 1024;

export function readDescriptor(base64: string): Files {
  try {
    return fromBinary(FileDescriptorSetSchema, Buffer.from(base64, 'base64')).file;
  } catch {
    return refuseInvalid(
      'config.descriptor must be a FileDescriptorSet, as `protoc --include_imports -o` writes, in base64',
    );
  }
}

export function qualify(scope: string, name: string): string {
  return scope ? `${scope}.${name}` : name;
}

/** It completes the names in the files that it is given. */
export class Linker {
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly files: Files) {
    for (const file of [...WELL_KNOWN, ...files]) {
      for (const outermost of [...file.messageType, ...file.enumType]) {
        for (const [name] of nested(file.package, outermost)) {
          if (!this.entries.has(name)) this.entries.set(name, { file, outermost });
        }
      }
    }
  }

  method({ service: serviceName, method: methodName }: Omit<GrpcEndpoint, 'origin'>): LinkedMethod {
    const title = quote(`${serviceName}/${methodName}`);
    const isWanted = (file: FileDescriptorProto) => (each: { name: string }) =>
      qualify(file.package, each.name) === serviceName;
    const file = this.files.find((each) => each.service.some(isWanted(each)));
    const service = file?.service.find(isWanted(file));
    const method = service?.method.find(({ name }) => name === methodName);
    if (!file || !service || !method) refuseInvalid(`The gRPC method ${title} is not among the server's types.`);
    if (method.clientStreaming || method.serverStreaming)
      refuseInvalid(`The gRPC method ${title} streams; a tool must be unary.`);

    method.inputType = this.resolve(file.package, method.inputType);
    method.outputType = this.resolve(file.package, method.outputType);
    const serviceFile = create(FileDescriptorProtoSchema, {
      name: `${serviceName}.service.proto`,
      package: file.package,
      syntax: 'proto3',
      service: [{ ...service, method: [method] }],
    });
    const encode = (files: Files): string =>
      Buffer.from(toBinary(FileDescriptorSetSchema, setOf([...files, serviceFile]))).toString('base64');

    let { files, usesAny } = this.select([method.inputType.slice(1), method.outputType.slice(1)]);
    if (usesAny) {
      const all = this.everyType();
      if (all && encode(all).length <= MAX_ANY_DESCRIPTOR) files = all;
    }
    const registry = registryOf([...files, serviceFile]);
    return {
      method: registry.getService(serviceName as string)?.methods[0] as DescMethod,
      registry,
      descriptor: encode(files),
    };
  }

  type(name: string): Registry {
    return registryOf(this.select([this.resolve('', name).slice(1)]).files);
  }

  /** Undefined if some type lacks an import, which is no fault of a method that doesn't use it. */
  private everyType(): Files | undefined {
    try {
      return this.select([...this.entries.keys()].filter((name) => !name.startsWith('google.protobuf.'))).files;
    } catch (error) {
      if (hasCode(error, 'invalid_request')) return undefined;
      throw error;
    }
  }

  /** The files, each after those that it uses, cut down to `roots` and what they refer to. */
  private select(roots: readonly string[]): { files: Files; usesAny: boolean } {
    const names = new Set(roots);
    const kept = new Set<Definition>();
    const uses = new Map<FileDescriptorProto, Set<FileDescriptorProto>>();
    for (const name of names) {
      const { file, outermost } = this.entries.get(name) as Entry;
      if (kept.has(outermost) || WELL_KNOWN.includes(file)) continue;
      kept.add(outermost);
      const used = uses.get(file) ?? new Set();
      uses.set(file, used);
      for (const reference of this.complete(file, outermost)) {
        names.add(reference);
        used.add((this.entries.get(reference) as Entry).file);
      }
    }

    const files: FileDescriptorProto[] = [];
    const visit = (file: FileDescriptorProto): void => {
      const used = uses.get(file);
      if (!uses.delete(file)) return;
      used?.forEach(visit);
      const { name, syntax, edition, options } = file;
      const [messageType, enumType] = [
        file.messageType.filter((each) => kept.has(each)),
        file.enumType.filter((each) => kept.has(each)),
      ];
      files.push(
        create(FileDescriptorProtoSchema, {
          name,
          package: file.package,
          syntax,
          edition,
          options,
          messageType,
          enumType,
        }),
      );
    };
    [...uses.keys()].forEach(visit);
    return { files, usesAny: names.has('google.protobuf.Any') };
  }

  /** Gives each field its JSON name and its type's full name, and yields those types. */
  private *complete(file: FileDescriptorProto, outermost: Definition): Generator<string> {
    for (const [scope, definition] of nested(file.package, outermost)) {
      if (!('field' in definition)) continue;
      definition.extension = [];
      for (const field of definition.field) {
        field.jsonName ||= protoCamelCase(field.name);
        if (!field.typeName) continue;
        field.typeName = this.resolve(scope, field.typeName);
        yield field.typeName.slice(1);
      }
    }
  }

  /** Protobuf looks for a relative name from the innermost scope outwards. */
  private resolve(scope: string, name: string): string {
    const steps = name.startsWith('.') ? [] : scope.split('.');
    for (let depth = steps.length; depth >= 0; depth--) {
      const full = qualify(steps.slice(0, depth).join('.'), name.replace(/^\./, ''));
      if (this.entries.has(full)) return `.${full}`;
    }
    return refuseInvalid(
      `The gRPC type ${quote(name)} is not among the server's types. A descriptor needs --include_imports.`,
    );
  }
}

function* nested(scope: string, definition: Definition): Generator<[name: string, Definition]> {
  const name = qualify(scope, definition.name);
  yield [name, definition];
  if ('field' in definition) {
    for (const inner of [...definition.nestedType, ...definition.enumType]) yield* nested(name, inner);
  }
}

function setOf(files: Files): ReturnType<typeof create<typeof FileDescriptorSetSchema>> {
  return create(FileDescriptorSetSchema, { file: [...files] });
}

function registryOf(files: Files): Registry {
  try {
    return createFileRegistry(setOf([...WELL_KNOWN, ...files]));
  } catch (error) {
    return refuseInvalid(`The server's gRPC types are not valid: ${(error as Error).message}`);
  }
}
