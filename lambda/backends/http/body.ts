/** A request's body: JSON, a form, multipart, text or bytes. */
import { randomId } from '../../core/digest';
import { isJsonObject, stringifyJson } from '../../core/json';
import { essenceOf, isJsonType } from '../../outbound/media-type';
import type { BodyConfig } from './config';
import { decodeBase64, fileOf } from './files';
import { type Placed, pairsOf } from './placement';
import { refuseArgument } from './refusal';
import { asText, inPairs, writePair } from './styles';

export interface Body {
  readonly type: string;
  readonly content: Buffer | string;
}

const FORM = 'application/x-www-form-urlencoded';
const MULTIPART = 'multipart/form-data';
const BYTES = 'application/octet-stream';

/** Whether a body of this type can be made of several arguments. */
export function hasFields(type = 'application/json'): boolean {
  return isJsonType(type) || essenceOf(type) === FORM || essenceOf(type) === MULTIPART;
}

export function encodeBody(placed: readonly Placed[], config: BodyConfig = {}): Body | undefined {
  const { content_type = 'application/json', array_content_type = content_type, argument } = config;
  const whole = placed.find((each) => each.argument === argument);
  const type = Array.isArray(whole?.value) ? array_content_type : content_type;
  if (argument === undefined ? placed.length === 0 && config.required === false : !whole) return undefined;

  if (whole && config.encoding === 'base64')
    return { type: concrete(type), content: decodeBase64(whole.argument, whole.value) };
  if (isJsonType(type)) {
    const value = whole ? whole.value : Object.fromEntries(unshadowed(placed).map(({ name, value }) => [name, value]));
    return { type: type.includes('*') ? 'application/json' : type, content: stringifyJson(value) };
  }
  if (whole && !hasFields(type)) return { type: concrete(type), content: asText(whole.value) };

  const fields = whole ? fieldsOf(whole) : placed;
  return essenceOf(type) === FORM ? { type, content: form(fields) } : multipart(fields, config.files ?? []);
}

/** Many JSON decoders ignore case, so a caller's `Tenant` could stand in for a fixed `tenant`. */
function unshadowed(placed: readonly Placed[]): Placed[] {
  const fixedNames = new Set(placed.filter(({ fixed }) => fixed).map(({ name }) => name.toLowerCase()));
  return placed.filter(({ fixed, name }) => fixed || !fixedNames.has(name.toLowerCase()));
}

/** A document may declare a range such as `image/*`, which no request can claim to be. */
function concrete(type: string): string {
  return type.includes('*') ? BYTES : type;
}

function fieldsOf(whole: Placed): Placed[] {
  if (!isJsonObject(whole.value)) refuseArgument(whole.argument, "must be an object of the form's fields");
  return Object.entries(whole.value).map(([name, value = null]) => ({ ...whole, argument: name, name, value }));
}

function isStyled({ parameter }: Placed): boolean {
  return parameter.style !== undefined || parameter.explode !== undefined;
}

/** OpenAPI sends an object as JSON unless its field has a style. */
function form(fields: readonly Placed[]): string {
  const declared = fields.map((field) =>
    isJsonObject(field.value) && !isStyled(field) ? { ...field, value: asText(field.value) } : field,
  );
  return pairsOf(declared).map(writePair).join('&');
}

function multipart(fields: readonly Placed[], files: readonly string[]): Body {
  const boundary = `mcpgw-${randomId()}`;
  const isFile = ({ name, argument }: Placed): boolean => files.includes(name) || files.includes(argument);
  const expanded = fields.flatMap((field) => {
    if (!isStyled(field) || isFile(field) || field.value === null) return field;
    const pairs = inPairs(field.name, field.value, field.parameter, (text) => text);
    return pairs.map(([name, value]): Placed => ({ ...field, name, value, parameter: { in: 'body' } }));
  });
  const parts = unshadowed(expanded).flatMap((field) => partsOf(field, isFile(field), boundary));
  const content = Buffer.concat([...parts, Buffer.from(`--${boundary}--\r\n`)]);
  return { type: `${MULTIPART}; boundary=${boundary}`, content };
}

/** An array makes a part of each item. */
function partsOf({ argument, name, value, parameter }: Placed, isFile: boolean, boundary: string): Buffer[] {
  const asJson = !isFile && isJsonType(parameter.content_type);
  const items = Array.isArray(value) && !asJson ? value : [value];
  return items.flatMap((item) => {
    if (item === null) return [];
    const file = isFile ? fileOf(argument, item) : undefined;
    const filename = file ? `; filename=${quoted(file.filename ?? name)}` : '';
    const disposition = `Content-Disposition: form-data; name=${quoted(name)}${filename}`;
    // A part with no type is text/plain, and some servers take any part that has one for a file.
    const inferred = isFile ? BYTES : isJsonObject(item) || Array.isArray(item) ? 'application/json' : undefined;
    const type = file?.type ?? (parameter.content_type ? concrete(parameter.content_type) : inferred);
    const head = `--${boundary}\r\n${disposition}\r\n${type ? `Content-Type: ${type}\r\n` : ''}\r\n`;
    const content = file?.content ?? Buffer.from(asJson ? stringifyJson(item) : asText(item));
    return [Buffer.from(head), content, Buffer.from('\r\n')];
  });
}

function quoted(name: string): string {
  return `"${name.replace(/["\r\n\\]/g, (char) => encodeURIComponent(char))}"`;
}
