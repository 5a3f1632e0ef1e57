/** Swagger 2's parameters as OpenAPI 3 would write them. */
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { quote } from '../../core/names';
import { type OpenApiDocument, objectAt, textsAt, Unservable } from './document';
import type { Inputs } from './inputs';
import { FORM, kindOf, MULTIPART } from './media-types';

const COLLECTION_FORMATS = new Map<Json, JsonObject>([
  ['csv', { explode: false }],
  ['multi', { explode: true }],
  ['ssv', { style: 'spaceDelimited', explode: false }],
  ['tsv', { style: 'tabDelimited', explode: false }],
  ['pipes', { style: 'pipeDelimited', explode: false }],
]);

export function fromSwagger(all: readonly JsonObject[], consumes: Json | undefined, document: OpenApiDocument): Inputs {
  const types = textsAt(consumes);
  document.spend(types.length);
  const body = all.find((parameter) => parameter.in === 'body');
  const form = all.filter((parameter) => parameter.in === 'formData');
  const parameters = all
    .filter((parameter) => parameter.in !== 'body' && parameter.in !== 'formData')
    .map((parameter) => ({ ...parameter, schema: schemaOf(parameter), ...styleOf(parameter) }));

  if (body && form.length > 0) throw new Unservable('It has both a body parameter and form parameters');
  if (form.length > 0) return { parameters, requestBody: formBody(form, types) };
  if (!body) return { parameters };
  const content = (types.length > 0 ? types : ['application/json']).map((type) => [type, { schema: body.schema }]);
  return { parameters, requestBody: { ...body, content: Object.fromEntries(content) } };
}

function formBody(form: readonly JsonObject[], types: readonly string[]): JsonObject {
  const kinds = types.map(kindOf);
  const hasFile = form.some((field) => field.type === 'file' || objectAt(field.items).type === 'file');
  const multipart = hasFile || (kinds.includes('multipart') && !kinds.includes('form'));
  const byName = (value: (field: JsonObject) => JsonObject): JsonObject =>
    Object.fromEntries(form.map((field) => [field.name, value(field)]));
  const required = form.filter((field) => field.required === true).map((field) => field.name as string);
  const schema = { type: 'object', properties: byName(schemaOf), required };
  // Sent even when empty: an operation that consumes a form may refuse a request of no type.
  return { required: true, content: { [multipart ? MULTIPART : FORM]: { schema, encoding: byName(styleOf) } } };
}

/** A parameter holds its schema's keywords itself; the others among its fields are dropped with the conversion. */
function schemaOf(parameter: JsonObject): JsonObject {
  return isJsonObject(parameter.schema) ? parameter.schema : parameter;
}

function styleOf(parameter: JsonObject): JsonObject {
  if (parameter.type !== 'array') return {};
  const name = quote(parameter.name as string);
  const items = objectAt(parameter.items);
  if (items.type === 'array') throw new Unservable(`The parameter ${name} is an array of arrays`);
  if (items.type === 'file') return {};
  const format = parameter.collectionFormat ?? 'csv';
  const style = COLLECTION_FORMATS.get(format);
  if (style) return style;
  throw new Unservable(`The collectionFormat of the parameter ${name} is not csv, ssv, tsv, pipes or multi`);
}
