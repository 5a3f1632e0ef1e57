/** An OpenAPI schema as JSON Schema 2020-12 for a request. Its `$ref`s still point into the document. */

import { isJsonObject, type Json, type JsonObject, parseJson } from '../../core/json';
import { LIMITS } from '../../core/limits';
import { pointerTokens } from '../../json-schema/local-ref';
import { listAt, type OpenApiDocument, objectAt, textsAt, Unservable } from './document';
import { allowOverlap, dropReadOnly, keepReadOnly } from './read-only';
import { Shape } from './shape';
import { IN_PLACE, mapSubschemas } from './subschemas';

const NOTES = ['title', 'description', 'default', 'deprecated', 'examples'];
const COMBINERS = ['$ref', 'allOf', 'anyOf', 'oneOf', 'const'];
const BOUND = /^(min|max|exclusiveM|multipleOf)/;
const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;
const CONDITIONS = ['not', 'if'];
const CHOICES = ['oneOf', 'anyOf'];

/**
 * @param readOnly The read-only properties of the schemas that judge the same value, or null within a condition: there,
 * dropping a rule would make it match more, and so refuse more.
 */
export function convertSchema(
  document: OpenApiDocument,
  node: Json | undefined,
  readOnly: ReadonlySet<string> | null = new Set(),
  depth = 0,
): Json {
  if (depth > LIMITS.jsonDepth) throw new Unservable('One of its schemas contains itself');
  if (typeof node === 'boolean') return node;
  if (node === undefined || node === null) return {};
  if (!isJsonObject(node)) throw new Unservable('One of its schemas is not an object');
  if (node.$dynamicRef) throw new Unservable('One of its schemas uses $dynamicRef, which is not supported');
  document.spend(1 + Object.keys(node).length + listAt(node.required).length);

  const schema = modernise(node, document);
  if (readOnly) readOnly = dropReadOnly(document, node, schema, readOnly);
  else keepReadOnly(document, schema);
  if (schema.allOf) schema.allOf = listAt(schema.allOf).map((base) => withoutChoiceOf(document, node, base));
  const discriminator = node.discriminator ?? inheritedDiscriminator(document, listAt(schema.oneOf));
  if (isJsonObject(discriminator)) discriminate(document, schema, discriminator);
  if (readOnly) allowOverlap(document, schema, readOnly);

  const converted = mapSubschemas(schema, (each, keyword) => {
    // A $ref inside a condition's value stays one, since it may lead back here.
    const isCondition = CONDITIONS.includes(keyword) || (!readOnly && (IN_PLACE.has(keyword) || !objectAt(each).$ref));
    return convertSchema(document, each, isCondition ? null : IN_PLACE.has(keyword) ? readOnly : undefined, depth + 1);
  });
  return node.nullable === true || node['x-nullable'] === true ? allowNull(converted) : converted;
}

/** Rewrites the keywords that older drafts, or hand-written documents, spell differently. */
function modernise(node: JsonObject, document: OpenApiDocument): JsonObject {
  const schema = { ...node };
  for (const [keyword, value] of Object.entries(node)) {
    if (BOUND.test(keyword) && typeof value === 'string' && NUMBER.test(value)) schema[keyword] = parseJson(value);
  }
  if (!Array.isArray(node.examples)) schema.examples = node.example === undefined ? undefined : [node.example];
  // Before 3.1, whatever stands beside a $ref constrains nothing.
  if (typeof node.$ref === 'string' && ['2.0', '3.0'].includes(document.version))
    return pick(schema, ['$ref', ...NOTES]);

  schema.required = Array.isArray(node.required) ? [...new Set(textsAt(node.required))] : undefined;
  if (node.type === 'file') Object.assign(schema, { type: 'string', format: 'binary' });
  if (Array.isArray(node.items)) Object.assign(schema, { prefixItems: node.items, items: node.additionalItems });
  // Model APIs refuse an array without them.
  if ([node.type].flat().includes('array') && node.unevaluatedItems === undefined && (schema.items ?? true) === true) {
    schema.items = {};
  }
  if (node.format === 'int-or-string' || node['x-kubernetes-int-or-string'] === true) {
    const rest = [node.type].flat().filter((type) => type === 'null');
    Object.assign(schema, { type: ['string', 'integer', ...rest], format: undefined });
  }
  for (const [exclusive, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (node[exclusive] === true) Object.assign(schema, { [exclusive]: schema[bound], [bound]: undefined });
    if (node[exclusive] === false) schema[exclusive] = undefined;
  }
  const types = [schema.type].flat().filter((type) => type !== 'null');
  const isText = types.length === 1 && types[0] === 'string';
  // In YAML, an unquoted 1 or true among a string's values would leave no way to pass it.
  if (isText && Array.isArray(node.enum)) {
    document.spend(node.enum.length >> 2);
    schema.enum = [...new Set(node.enum.map((value) => textsAt([value])[0] ?? value))];
  }
  return schema;
}

/** `Pet` is one of `Cat` and `Dog`, and `Cat` extends `Pet`: to end that loop, `Cat` gets the rest of `Pet`. */
function withoutChoiceOf(document: OpenApiDocument, heir: JsonObject, base: Json): Json {
  const target = (node: Json): Json =>
    isJsonObject(node) && typeof node.$ref === 'string' ? document.resolve(node.$ref) : node;
  const parent = objectAt(target(base));
  const choice = CHOICES.find((keyword) => listAt(parent[keyword]).some((variant) => target(variant) === heir));
  return choice ? { ...parent, [choice]: undefined, discriminator: undefined } : base;
}

/** It may stand on the parent that every variant extends, and not beside the choice. */
function inheritedDiscriminator(document: OpenApiDocument, variants: readonly Json[]): Json | undefined {
  const ofHeirs = variants.map((variant) => {
    const heir = new Shape(document, variant);
    // A variant that is itself a choice is named by no value.
    return new Shape(document, variant, []).get('discriminator') ? undefined : heir.get('discriminator');
  });
  return new Set(ofHeirs).size === 1 ? ofHeirs[0] : undefined;
}

/** A discriminator picks the variant, so variants may overlap; each is tied to the values that name it. */
function discriminate(
  document: OpenApiDocument,
  schema: JsonObject,
  { propertyName, mapping, defaultMapping }: JsonObject,
): void {
  const choice = CHOICES.filter((keyword) => schema[keyword]);
  if (typeof propertyName !== 'string' || choice.length !== 1) return;
  const variants = listAt(schema[choice[0] as string]);
  const mapped = Object.entries(objectAt(mapping));
  document.spend(variants.length * mapped.length);

  schema.oneOf = undefined;
  schema.anyOf = variants.map((variant) => {
    const ref = objectAt(variant).$ref;
    if (typeof ref !== 'string') return variant;
    const own = new Shape(document, { allOf: new Shape(document, variant).properties().get(propertyName) });
    const name = pointerTokens(ref).at(-1) as string;
    const values = mapped.filter(([, target]) => target === ref || target === name).map(([value]) => value);
    // It takes a missing value, and any that names no other.
    if (defaultMapping === ref || defaultMapping === name) return variant;
    // Without a mapping the value is the schema's name, unless the schema lists its values itself.
    if (values.length === 0 && (own.get('enum') ?? own.get('const')) !== undefined) return variant;
    const tag = { enum: values.length > 0 ? values : [name] };
    return { allOf: [variant], properties: { [propertyName]: tag }, required: [propertyName] };
  });
}

function allowNull(schema: JsonObject): JsonObject {
  if (COMBINERS.some((keyword) => keyword in schema)) {
    const rules = Object.keys(schema).filter((keyword) => !NOTES.includes(keyword));
    return { ...pick(schema, NOTES), anyOf: [pick(schema, rules), { type: 'null' }] };
  }
  if (schema.type) schema.type = [...new Set([schema.type, 'null'].flat())];
  if (Array.isArray(schema.enum) && !schema.enum.includes(null)) schema.enum = [...schema.enum, null];
  return schema;
}

function pick(schema: JsonObject, keywords: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(schema).filter(([keyword]) => keywords.includes(keyword)));
}
