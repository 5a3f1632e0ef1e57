/** The comments of .proto files, which a descriptor holds if it was built with source info. */
import type { Files } from './descriptors';

/** A comment's path names fields of descriptor.proto by number: these are the ones that lead to a definition. */
const LISTS: Readonly<Record<string, Readonly<Record<number, string>>>> = {
  'google.protobuf.FileDescriptorProto': { 4: 'messageType', 5: 'enumType', 6: 'service' },
  'google.protobuf.DescriptorProto': { 2: 'field', 3: 'nestedType', 4: 'enumType' },
  'google.protobuf.EnumDescriptorProto': { 2: 'value' },
  'google.protobuf.ServiceDescriptorProto': { 2: 'method' },
};

interface Definition {
  readonly $typeName: string;
}

/** By the descriptor of the message, field, enum, value, service or method that each is about. */
export type Comments = ReadonlyMap<Definition, string>;

export function commentsIn(files: Files): Comments {
  const comments = new Map<Definition, string>();
  for (const file of files) {
    for (const { path, leadingComments, trailingComments } of file.sourceCodeInfo?.location ?? []) {
      const text = `${leadingComments}${trailingComments}`.replace(/^ /gm, '').trim();
      const definition = text && definitionAt(file, path);
      if (definition) comments.set(definition, text);
    }
  }
  return comments;
}

function definitionAt(file: Definition, path: readonly number[]): Definition | undefined {
  let found: Definition | undefined = file;
  for (let at = 0; found && at < path.length; at += 2) {
    const list: string | undefined = LISTS[found.$typeName]?.[path[at] as number];
    found = list ? Reflect.get(found, list)[path[at + 1] as number] : undefined;
  }
  return found;
}
