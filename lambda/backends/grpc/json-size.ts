import type { DescMessage } from '@bufbuild/protobuf';
import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import { FeatureSet_FieldPresence, hasCustomJsonRepresentation } from '@bufbuild/protobuf/wkt';
import { LIMITS } from '../../core/limits';

interface Shape {
  /** The JSON that even an empty message takes: its braces, and the fields that are always written. */
  readonly floor: number;
  /** By field number. Lazy, since a message may contain its own type. */
  readonly inner: ReadonlyMap<number, () => Shape>;
}

/** On the wire, a map is a list of messages with a key in field 1 and a value in field 2. */
const MAP_ENTRY_VALUE = 2;

const shapes = new WeakMap<DescMessage, Shape>();

function shapeOf(type: DescMessage): Shape {
  let shape = shapes.get(type);
  if (shape) return shape;
  const fields = hasCustomJsonRepresentation(type) ? [] : type.fields;
  const always = fields.filter(
    ({ presence, fieldKind }) => presence === FeatureSet_FieldPresence.IMPLICIT && fieldKind !== 'message',
  );
  const messages = fields.flatMap(({ number, message, fieldKind }): [number, () => Shape][] => {
    if (!message) return [];
    const value = (): Shape => shapeOf(message);
    if (fieldKind !== 'map') return [[number, value]];
    const entry = { floor: 0, inner: new Map([[MAP_ENTRY_VALUE, value]]) };
    return [[number, () => entry]];
  });
  shape = { floor: always.reduce((sum, { jsonName }) => sum + `"${jsonName}":0,`.length, 1), inner: new Map(messages) };
  shapes.set(type, shape);
  return shape;
}

/**
 * A lower bound on the length of a message's JSON, found without decoding it. Two bytes on the wire can be a whole
 * message, so an answer well inside the result limit can be far past it, and past the memory, once decoded.
 */
export function leastJsonLength(type: DescMessage, bytes: Uint8Array): number {
  const reader = new BinaryReader(bytes);
  function measure({ floor, inner }: Shape, end: number, depth: number): number {
    let length = floor;
    while (reader.pos < end && length <= LIMITS.resultBytes) {
      const [number, wireType] = reader.tag();
      const child = wireType === WireType.LengthDelimited && depth < LIMITS.jsonDepth && inner.get(number);
      if (child) length += measure(child(), reader.uint32() + reader.pos, depth + 1);
      else reader.skip(wireType, number);
    }
    return length;
  }
  return measure(shapeOf(type), bytes.length, 0);
}
