/** Which of the media types that a request body offers is sent. */
import type { Json, JsonObject } from '../../core/json';
import { quote } from '../../core/names';
import { type OpenApiDocument, objectAt, Unservable } from './document';
import { isFile } from './files';
import { BODY_KINDS, type BodyKind, essenceOf, kindOf } from './media-types';
import { Shape } from './shape';

const JSON_PATCH = 'application/json-patch+json';
const MERGE_PATCH = 'application/merge-patch+json';
const PATCH_OPERATIONS = {
  type: 'array',
  description: 'A JSON Patch (RFC 6902).',
  items: {
    type: 'object',
    properties: {
      op: { type: 'string', enum: ['add', 'remove', 'replace', 'move', 'copy', 'test'] },
      path: { type: 'string' },
      from: { type: 'string' },
      value: {},
    },
    required: ['op', 'path'],
  },
};

export interface Media {
  readonly type: string;
  readonly kind: BodyKind;
  readonly schema: Json | undefined;
  readonly encoding: JsonObject;
  /** The type to send instead when the body is an array. */
  readonly arrayType?: string;
}

export function chooseMedia(document: OpenApiDocument, content: JsonObject): Media | undefined {
  const offered = Object.entries(content);
  document.spend(offered.length);
  if (offered.length === 0) return undefined;

  const rank = ({ kind, type }: Media): number => (type === 'application/json' ? -1 : BODY_KINDS.indexOf(kind));
  const [best, ...others] = offered
    .flatMap(([range, media]): Media[] => {
      if (!kindOf(range)) return [];
      const { schema, encoding } = objectAt(media);
      const type = range.includes('*') ? typeWithin(range, new Shape(document, schema)) : range.trim();
      return [{ type, kind: kindOf(type) as BodyKind, schema, encoding: objectAt(encoding) }];
    })
    .sort((a, b) => rank(a) - rank(b));
  if (!best) throw new Unservable(`Its body would have to be written as ${quote(offered[0]?.[0] as string)}`);
  // Bytes are all that an argument can give for a type such as protobuf, and a model can't make those.
  const shape = new Shape(document, best.schema);
  if (best.kind === 'bytes' && (shape.hasType('array') || shape.get('properties'))) {
    throw new Unservable(`Its body would have to be written as ${quote(best.type)}; only JSON and forms are`);
  }
  return essenceOf(best.type) === JSON_PATCH ? besideJsonPatch(document, best, others) : best;
}

/** A request needs one type where the document gives a range. */
function typeWithin(range: string, shape: Shape): string {
  const essence = essenceOf(range);
  if (essence === 'text/*') return 'text/plain';
  if (/^(\*|application)\/\*(\+json)?$/.test(essence))
    return isFile(shape) ? 'application/octet-stream' : 'application/json';
  throw new Unservable(`Its body's type is the range ${quote(range)}, and a request needs one type`);
}

/** A JSON Patch is always an array, so an object goes as another JSON type if there is one. */
function besideJsonPatch(document: OpenApiDocument, patch: Media, others: readonly Media[]): Media {
  const shape = new Shape(document, patch.schema);
  const isList = shape.hasType('array');
  const merge = others.find(({ type }) => essenceOf(type) === MERGE_PATCH);
  const other = merge ?? (isList ? undefined : others.find(({ kind }) => kind === 'json'));
  if (!other) return patch;
  if (shape.properties().size > 0) return other;
  // Swagger 2 has one schema for all types.
  const object = new Shape(document, other.schema).hasType('array') ? undefined : other.schema;
  const anyOf = [object ?? { type: 'object' }, isList ? (patch.schema as Json) : PATCH_OPERATIONS];
  return { ...other, schema: { anyOf }, arrayType: patch.type };
}
