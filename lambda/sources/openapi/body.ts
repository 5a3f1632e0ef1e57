/** A request body as arguments: one for each field of a plain object, otherwise one for the whole. */
import type { Json, JsonObject } from '../../core/json';
import { quote } from '../../core/names';
import { chooseMedia, type Media } from './body-media';
import { type OpenApiDocument, objectAt, Unservable } from './document';
import { fileFieldSchema, fileSchema, impliedPartType, isEncoded } from './files';
import { kindOf } from './media-types';
import { annotate, type Input, styleOf, withRemark } from './parameters';
import { wantedByHeirs } from './read-only';
import { convertSchema } from './schema';
import { Shape } from './shape';
import { subtypeFields } from './subtypes';

/** Rules about an object as a whole, which separate arguments can't express. */
const WHOLE_RULES = `oneOf anyOf not if enum const patternProperties propertyNames additionalProperties
  unevaluatedProperties dependentRequired dependentSchemas minProperties maxProperties`.split(/\s+/);

export interface Body {
  readonly contentType: string;
  readonly arrayType?: string;
  readonly inputs: readonly Input[];
  /** Whether its one input is the whole body. */
  readonly whole: boolean;
  /** Whether to send none when no field is given. */
  readonly optional?: boolean;
}

export function bodyOf(document: OpenApiDocument, requestBody: JsonObject, withSubtypes: boolean): Body | undefined {
  const media = chooseMedia(document, objectAt(requestBody.content));
  if (!media) return undefined;
  const optional = requestBody.required !== true && requestBody.required !== 'true';
  const whole = (schema: Json, isFile = false): Body => {
    const input = { name: 'body', in: 'body', required: !optional, schema, isFile } as const;
    return { contentType: media.type, arrayType: media.arrayType, inputs: [input], whole: true };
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
    // Authors mostly leave `required` out by oversight, so only a body that is said to be optional is kept whole.
    !(requestBody.required === false && shape.required().size > 0);
  if (isPlain || media.kind !== 'json') {
    const inputs = fieldInputs(document, shape, media, withSubtypes).map((input) =>
      optional ? ofOptionalBody(input) : input,
    );
    // Only a field with an argument of its own can be a file or have a style.
    const needsFields = inputs.some((input) => input.isFile || Object.keys(input.encoding ?? {}).length > 0);
    if (isPlain || needsFields) return { contentType: media.type, inputs, whole: false, optional };
    if (shape.get('type') && !shape.hasType('object')) throw new Unservable('Its form is not described as an object');
  }
  const schema = media.schema ?? (media.kind === 'json' ? {} : { type: 'object' });
  return whole(annotate(convertSchema(document, schema), requestBody));
}

function ofOptionalBody(input: Input): Input {
  if (!input.required) return input;
  const schema = withRemark(input.schema, 'Required, unless the request has no body.');
  return { ...input, required: false, requiredInBody: true, schema };
}

function fieldInputs(document: OpenApiDocument, shape: Shape, media: Media, withSubtypes: boolean): Input[] {
  const own = shape.properties();
  const required = shape.required();
  // A form's alternatives add their fields, and the backend judges the combination.
  const everything = new Shape(document, media.schema, ['allOf', 'oneOf', 'anyOf']);
  const fields = new Map([...everything.properties(), ...own]);
  for (const name of required) if (!fields.has(name)) fields.set(name, [{}]);
  const remarks = new Map<string, string>();
  for (const [name, { schemas, remark }] of withSubtypes ? subtypeFields(document, media.schema) : []) {
    if (fields.has(name)) continue;
    fields.set(name, schemas);
    remarks.set(name, remark);
  }
  for (const name of shape.readOnly()) {
    fields.delete(name);
    required.delete(name);
  }
  for (const [name, schema] of wantedByHeirs(document, media.schema)) fields.set(name, [schema]);

  return [...fields].map(([name, schemas]): Input => {
    const field = schemas.length === 1 ? schemas[0] : { [own.has(name) ? 'allOf' : 'anyOf']: schemas };
    const input = { name, in: 'body', required: required.has(name) } as const;
    const remark = remarks.get(name);
    const described = (schema: Json): Json => (remark ? withRemark(schema, remark) : schema);
    if (media.kind === 'json') return { ...input, schema: described(convertSchema(document, field)) };

    const encoding = objectAt(Object.hasOwn(media.encoding, name) ? media.encoding[name] : undefined);
    const contentType =
      encoding.contentType ?? (media.kind === 'multipart' ? impliedPartType(document, field) : undefined);
    const isStyled = media.kind === 'form' || document.version !== '3.0';
    const file = media.kind === 'multipart' ? fileFieldSchema(document, field, contentType) : undefined;
    // Of a list or a range of types, which one fits the value isn't known.
    const isOneType = typeof contentType === 'string' && kindOf(contentType) && !/[,*]/.test(contentType);
    const partType = isOneType && (media.kind === 'multipart' || kindOf(contentType) === 'json') && contentType;
    return {
      ...input,
      schema: described(file ?? convertSchema(document, field)),
      isFile: file !== undefined,
      encoding: { ...(isStyled && styleOf(name, 'body', encoding)), ...(partType ? { content_type: partType } : {}) },
    };
  });
}
