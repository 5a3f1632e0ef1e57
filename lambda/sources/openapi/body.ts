/** A request body as arguments: one for each field of a plain object, otherwise one for the whole. */
import type { Json, JsonObject } from '../../core/json';
import { quote } from '../../core/names';
import { type OpenApiDocument, objectAt, Unservable } from './document';
import { fileFieldSchema, fileSchema, isEncoded, isFile } from './files';
import { BODY_KINDS, type BodyKind, essenceOf, kindOf } from './media-types';
import { annotate, type Input, styleOf } from './parameters';
import { convertSchema } from './schema';
import { Shape } from './shape';

/** Rules about an object as a whole, which separate arguments can't express. */
const WHOLE_RULES = `oneOf anyOf not if enum const patternProperties propertyNames additionalProperties
  unevaluatedProperties dependentRequired dependentSchemas minProperties maxProperties`.split(/\s+/);

export interface Body {
  readonly contentType: string;
  readonly inputs: readonly Input[];
  /** Whether its one input is the whole body. */
  readonly whole: boolean;
  /** Whether to send none when no field is given. */
  readonly optional?: boolean;
}

interface Media {
  readonly type: string;
  readonly kind: BodyKind;
  readonly schema: Json | undefined;
  readonly encoding: JsonObject;
}

export function bodyOf(document: OpenApiDocument, requestBody: JsonObject): Body | undefined {
  const media = chooseMedia(document, objectAt(requestBody.content));
  if (!media) return undefined;
  // OpenAPI's default is optional, but authors mostly leave `required` out by oversight, and sending a body is valid.
  const optional = requestBody.required === false;
  const whole = (schema: Json, isFile = false): Body => {
    const input = { name: 'body', in: 'body', required: !optional, schema, isFile } as const;
    return { contentType: media.type, inputs: [input], whole: true };
  };
  const shape = new Shape(document, media.schema);

  if (media.kind === 'bytes' && !isEncoded(shape))
    return whole(fileSchema(requestBody.description ?? shape.get('description')), true);
  if (media.kind === 'text' || media.kind === 'bytes') {
    if (shape.hasType('string')) return whole(annotate(convertSchema(document, media.schema), requestBody));
    if (!media.schema) return whole(annotate({ type: 'string', contentMediaType: media.type }, requestBody));
    throw new Unservable(`Its body would have to be written as ${quote(media.type)}; only JSON and forms are`);
  }

  const isPlain =
    shape.properties().size > 0 &&
    !shape.parts.some((part) => WHOLE_RULES.some((keyword) => part[keyword])) &&
    !(optional && shape.required().size > 0);
  if (isPlain || media.kind !== 'json') {
    const inputs = fieldInputs(document, shape, media);
    // Only a field with an argument of its own can be a file or have a style.
    const needsFields = inputs.some((input) => input.isFile || Object.keys(input.encoding ?? {}).length > 0);
    if (isPlain || needsFields) return { contentType: media.type, inputs, whole: false, optional };
    if (shape.get('type') && !shape.hasType('object')) throw new Unservable('Its form is not described as an object');
  }
  const schema = media.schema ?? (media.kind === 'json' ? {} : { type: 'object' });
  return whole(annotate(convertSchema(document, schema), requestBody));
}

function chooseMedia(document: OpenApiDocument, content: JsonObject): Media | undefined {
  const offered = Object.entries(content);
  document.spend(offered.length);
  if (offered.length === 0) return undefined;

  const rank = ({ kind, type }: Media): number => (type === 'application/json' ? -1 : BODY_KINDS.indexOf(kind));
  const [best] = offered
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
  return best;
}

/** A request needs one type where the document gives a range. */
function typeWithin(range: string, shape: Shape): string {
  const essence = essenceOf(range);
  if (essence === 'text/*') return 'text/plain';
  if (/^(\*|application)\/\*(\+json)?$/.test(essence))
    return isFile(shape) ? 'application/octet-stream' : 'application/json';
  throw new Unservable(`Its body's type is the range ${quote(range)}, and a request needs one type`);
}

function fieldInputs(document: OpenApiDocument, shape: Shape, media: Media): Input[] {
  const own = shape.properties();
  const required = shape.required();
  // A form's alternatives add their fields, and the backend judges the combination.
  const everything = new Shape(document, media.schema, ['allOf', 'oneOf', 'anyOf']);
  const fields = new Map([...everything.properties(), ...own]);
  for (const name of required) if (!fields.has(name)) fields.set(name, [{}]);
  for (const name of shape.readOnly()) fields.delete(name);

  return [...fields].map(([name, schemas]): Input => {
    const field = schemas.length === 1 ? schemas[0] : { [own.has(name) ? 'allOf' : 'anyOf']: schemas };
    const input = { name, in: 'body', required: required.has(name) } as const;
    if (media.kind === 'json') return { ...input, schema: convertSchema(document, field) };

    const encoding = objectAt(Object.hasOwn(media.encoding, name) ? media.encoding[name] : undefined);
    const { contentType } = encoding;
    const isStyled = media.kind === 'form' || document.version !== '3.0';
    const file = media.kind === 'multipart' ? fileFieldSchema(document, field, contentType) : undefined;
    // Of a list or a range of types, which one fits the value isn't known.
    const isOneType = typeof contentType === 'string' && kindOf(contentType) && !/[,*]/.test(contentType);
    const partType = isOneType && (media.kind === 'multipart' || kindOf(contentType) === 'json') && contentType;
    return {
      ...input,
      schema: file ?? convertSchema(document, field),
      isFile: file !== undefined,
      encoding: { ...(isStyled && styleOf(name, 'body', encoding)), ...(partType ? { content_type: partType } : {}) },
    };
  });
}
