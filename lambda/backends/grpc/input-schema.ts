/** A request message as JSON Schema, in proto3's JSON mapping. */
import { type DescEnum, type DescField, type DescMessage, ScalarType } from '@bufbuild/protobuf';
import { FeatureSet_FieldPresence, hasCustomJsonRepresentation, isWrapperDesc } from '@bufbuild/protobuf/wkt';
import type { JsonObject } from '../../core/json';
import type { Comments } from './comments';

const INT32 = { type: 'integer', minimum: -(2 ** 31), maximum: 2 ** 31 - 1 };
const UINT32 = { type: 'integer', minimum: 0, maximum: 2 ** 32 - 1 };
const INT64 = { type: ['string', 'integer'], format: 'int64', description: 'A 64-bit integer' };
const UINT64 = { type: ['string', 'integer'], format: 'uint64', description: 'An unsigned 64-bit integer' };
const FLOAT = { anyOf: [{ type: 'number' }, { type: 'string', pattern: '^(NaN|-?Infinity|-?[0-9][0-9.eE+-]*)$' }] };

const SCALARS: Record<ScalarType, JsonObject> = {
  [ScalarType.DOUBLE]: FLOAT,
  [ScalarType.FLOAT]: FLOAT,
  [ScalarType.INT32]: INT32,
  [ScalarType.SINT32]: INT32,
  [ScalarType.SFIXED32]: INT32,
  [ScalarType.UINT32]: UINT32,
  [ScalarType.FIXED32]: UINT32,
  [ScalarType.INT64]: INT64,
  [ScalarType.SINT64]: INT64,
  [ScalarType.SFIXED64]: INT64,
  [ScalarType.UINT64]: UINT64,
  [ScalarType.FIXED64]: UINT64,
  [ScalarType.BOOL]: { type: 'boolean' },
  [ScalarType.STRING]: { type: 'string' },
  [ScalarType.BYTES]: { type: 'string', contentEncoding: 'base64', description: 'Bytes, in base64' },
};

const WELL_KNOWN: Readonly<Record<string, JsonObject>> = {
  'google.protobuf.Timestamp': { type: 'string', format: 'date-time' },
  'google.protobuf.Duration': { type: 'string', description: "Seconds with a final 's', such as '1.5s'" },
  'google.protobuf.FieldMask': { type: 'string', description: 'Field paths, separated by commas' },
  'google.protobuf.Struct': { type: 'object' },
  'google.protobuf.ListValue': { type: 'array', items: {} },
  'google.protobuf.Value': {},
  'google.protobuf.Any': { type: 'object', properties: { '@type': { type: 'string' } }, required: ['@type'] },
};

/** A tool's arguments are an object, so a request that JSON writes as something else goes under `value`. */
export function isBoxed(request: DescMessage): boolean {
  return hasCustomJsonRepresentation(request) && WELL_KNOWN[request.typeName]?.type !== 'object';
}

export function inputSchemaOf(request: DescMessage, comments: Comments): JsonObject {
  const referred = new Set<DescMessage>();

  function ofMessage(message: DescMessage): JsonObject {
    if (isWrapperDesc(message)) return SCALARS[message.fields[0].scalar];
    if (Object.hasOwn(WELL_KNOWN, message.typeName)) return WELL_KNOWN[message.typeName] as JsonObject;
    referred.add(message);
    return { $ref: `#/$defs/${message.typeName}` };
  }

  function ofField(field: DescField): JsonObject {
    const { message, enum: choices, scalar, oneof } = field;
    const value = message ? ofMessage(message) : choices ? ofEnum(choices, comments) : SCALARS[scalar as ScalarType];
    const comment = comments.get(field.proto);
    if (field.fieldKind === 'list') return described({ type: 'array', items: value }, comment);
    if (field.fieldKind === 'map') return described({ type: 'object', additionalProperties: value }, comment);
    const rivals = oneof?.fields.map(({ jsonName }) => jsonName) ?? [];
    const rule = rivals.length > 1 && `Give at most one of ${rivals.join(', ')}`;
    return described(value, comment, [value.description, rule].filter(Boolean).join('. '));
  }

  // Other names stay open, since the mapping also takes a field's name as the .proto spells it.
  function ofFields({ fields, proto }: DescMessage): JsonObject {
    const required = fields.filter(({ presence }) => presence === FeatureSet_FieldPresence.LEGACY_REQUIRED);
    return {
      ...described({ type: 'object' }, comments.get(proto)),
      properties: Object.fromEntries(fields.map((field) => [field.jsonName, ofField(field)])),
      ...(required.length > 0 && { required: required.map(({ jsonName }) => jsonName) }),
    };
  }

  if (isBoxed(request)) return { type: 'object', properties: { value: ofMessage(request) }, required: ['value'] };
  if (hasCustomJsonRepresentation(request)) return ofMessage(request);
  const root = ofFields(request);
  const definitions: [string, JsonObject][] = [];
  for (const message of referred) definitions.push([message.typeName, ofFields(message)]);
  return definitions.length > 0 ? { ...root, $defs: Object.fromEntries(definitions) } : root;
}

/** By name or by number. An open enum takes numbers that it doesn't list. */
function ofEnum({ typeName, values, open, proto }: DescEnum, comments: Comments): JsonObject {
  if (typeName === 'google.protobuf.NullValue') return { type: 'null' };
  const names = { type: 'string', enum: values.map(({ name }) => name) };
  const numbers = open ? INT32 : { type: 'integer', enum: [...new Set(values.map(({ number }) => number))] };
  const meanings = values.filter((value) => comments.has(value.proto));
  const lines = meanings.map((value) => `${value.name}: ${comments.get(value.proto)}`);
  return described({ anyOf: [names, numbers] }, comments.get(proto), lines.join('\n'));
}

function described(schema: JsonObject, ...paragraphs: (string | undefined)[]): JsonObject {
  const description = paragraphs.filter(Boolean).join('\n\n');
  return description ? { ...schema, description } : schema;
}
