/** Raw bytes in a request. An argument is JSON, so it carries them in base64. */
import type { Json, JsonObject } from '../../core/json';
import type { OpenApiDocument } from './document';
import { kindOf } from './media-types';
import { annotate } from './parameters';
import { Shape } from './shape';

/** The argument's schema, if a multipart field is a file or several. */
export function fileFieldSchema(
  document: OpenApiDocument,
  field: Json | undefined,
  partType: Json | undefined,
): Json | undefined {
  const withChoices = (schema: Json | undefined): Shape => new Shape(document, schema, ['allOf', 'oneOf', 'anyOf']);
  const shape = withChoices(field);
  const description = shape.get('description');
  if (!shape.hasType('array'))
    return isFile(shape, partType) ? annotate(uploadSchema(partType), { description }) : undefined;
  const isFiles = isFile(withChoices(shape.get('items')), partType);
  return isFiles ? annotate({ type: 'array', items: uploadSchema(partType) }, { description }) : undefined;
}

function uploadSchema(types: Json | undefined): JsonObject {
  const properties = {
    content: fileSchema(),
    filename: { type: 'string' },
    content_type: { type: 'string', description: `Its media type${typeof types === 'string' ? `: ${types}` : '.'}` },
  };
  return { anyOf: [fileSchema(), { type: 'object', properties, required: ['content'], additionalProperties: false }] };
}

/** The type that a multipart field's schema gives its parts, where their values don't show it. */
export function impliedPartType(document: OpenApiDocument, field: Json | undefined): Json | undefined {
  const shape = new Shape(document, field);
  const part = shape.hasType('array') ? new Shape(document, shape.get('items')) : shape;
  if (isEncoded(part)) return 'application/octet-stream';
  const type = part.get('contentMediaType');
  // A string that holds JSON already would be written as JSON once more.
  return typeof type === 'string' && kindOf(type) === 'json' && !isFile(part) ? undefined : type;
}

/** OpenAPI 3.0 marks raw bytes by a format, and 3.1 by their media type. */
export function isFile(shape: Shape, partType?: Json): boolean {
  if (shape.get('format') === 'binary' || shape.get('contentEncoding') === 'binary' || shape.hasType('file'))
    return true;
  const type = shape.get('contentMediaType') ?? partType;
  if (typeof type !== 'string' || isEncoded(shape)) return false;
  return kindOf(type.split(',')[0] as string) === 'bytes' && (!shape.get('type') || shape.hasType('string'));
}

/** Whether the backend itself wants base64. */
export function isEncoded(shape: Shape): boolean {
  return (
    (shape.get('contentEncoding') ?? 'binary') !== 'binary' ||
    shape.get('format') === 'byte' ||
    shape.get('format') === 'base64'
  );
}

export function fileSchema(description?: Json): JsonObject {
  const about = typeof description === 'string' ? `${description.trim()}\n\n` : '';
  return { type: 'string', contentEncoding: 'base64', description: `${about}The content, in base64.` };
}
