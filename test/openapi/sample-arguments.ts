/** Makes arguments from a tool's schema. They may not fit rules such as `not`: the caller tries another attempt. */
import fc from 'fast-check';

const AWKWARD_TEXT = 'a b&c=d/e?f#g%+';
const OPTIONAL_DEPTH = 5;
export const FORMATS = {
  date: '2020-01-02',
  'date-time': '2020-01-02T03:04:05Z',
  time: '03:04:05Z',
  duration: 'P1D',
  uri: 'https://example.com/a?b=c',
  url: 'https://example.com/a?b=c',
  'uri-reference': '/a?b=c',
  email: 'a+b@example.com',
  uuid: '3fa85f64-5717-4562-b3fc-2c963f66afa6',
  hostname: 'example.com',
  ipv4: '192.0.2.1',
  ipv6: '2001:db8::1',
  byte: 'AAEC/w==',
};

/** The first attempt takes the first of each choice and, with `optional`, every property. Later ones vary both. */
export function sampleArguments(root, optional: boolean, attempt: number) {
  let state = attempt * 7919 + 1;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const choose = (list) => list[attempt === 0 ? 0 : Math.floor(random() * list.length)];

  const partsOf = (schema) => {
    if (typeof schema !== 'object') return [];
    const choices = [schema.oneOf, schema.anyOf].filter(Boolean).map((list) => {
      const values = list.filter(({ type }) => type !== 'null');
      return choose(values.length > 0 ? values : list);
    });
    const target = schema.$ref ? [root.$defs[schema.$ref.split('/').at(-1)]] : [];
    return [schema, ...[...target, ...(schema.allOf ?? []), ...choices].flatMap(partsOf)];
  };

  const make = (schemas, depth, nth = 0) => {
    if (depth > 4 * OPTIONAL_DEPTH) return null;
    const parts = schemas.flatMap(partsOf);
    const all = (keyword) => parts.flatMap((part) => (part[keyword] === undefined ? [] : [part[keyword]]));
    const common = (lists) => lists[0]?.filter((each) => lists.every((list) => list.includes(each))) ?? [];
    const rules = Object.assign({}, ...parts.toReversed());
    if ('const' in rules) return rules.const;
    if (rules.enum) {
      const values = common(all('enum')).filter((value) => value !== null);
      return (nth > 0 ? values[nth % values.length] : choose(values)) ?? rules.enum[0];
    }
    const implied = rules.properties || rules.required ? 'object' : rules.items ? 'array' : 'string';
    const types = common(all('type').map((each) => [each].flat()));
    const type = types.find((each) => each !== 'null') ?? [rules.type ?? implied].flat()[0];
    if (type === 'null') return null;
    if (type === 'boolean') return true;
    if (type === 'string') return textFor(rules, nth + attempt);
    if (type === 'integer' || type === 'number') {
      const { minimum, exclusiveMinimum = 0, maximum = Number.POSITIVE_INFINITY, multipleOf = 1 } = rules;
      return Math.min(
        Math.ceil((Math.max(minimum ?? exclusiveMinimum + 1, -1e9) + nth) / multipleOf) * multipleOf,
        maximum,
      );
    }
    if (type === 'array') {
      const length = Math.min(Math.max(rules.minItems ?? 0, depth > OPTIONAL_DEPTH ? 0 : 1), rules.maxItems ?? 1e3);
      return Array.from({ length }, (_, at) =>
        make(rules.prefixItems?.[at] ? [rules.prefixItems[at]] : all('items'), depth + 1, at),
      );
    }
    const wanted = () =>
      (optional || (depth > 0 && attempt > 0)) && depth < OPTIONAL_DEPTH && random() < 0.8 ** attempt;
    const named = all('properties').flatMap(Object.keys);
    const names = new Set([...all('required').flat(), ...named.filter(wanted)]);
    for (const name of [...named, 'key']) if (names.size < (rules.minProperties ?? 0)) names.add(name);
    const schemasOf = (name) => parts.flatMap((part) => part.properties?.[name] ?? part.additionalProperties ?? []);
    return Object.fromEntries([...names].map((name) => [name, make(schemasOf(name), depth + 1, nth)]));
  };
  return make([root], 0);
}

const matching = new Map<string, string[]>();

function textFor({ pattern, contentEncoding, format, examples = [], minLength = 0, maxLength = 1e4 }, nth: number) {
  if (contentEncoding === 'base64') return FORMATS.byte;
  if (pattern && !matching.has(pattern)) matching.set(pattern, textsMatching(pattern));
  const fits = (text) =>
    typeof text === 'string' &&
    text.length >= Math.max(minLength, 1) &&
    text.length <= maxLength &&
    new RegExp(pattern ?? '').test(text);
  const awkward = `${AWKWARD_TEXT}${nth || ''}`.padEnd(minLength, 'x').slice(-maxLength);
  if (fits(FORMATS[format])) return FORMATS[format];
  const texts = (pattern ? [...matching.get(pattern), ...examples] : []).filter(fits);
  return texts[nth % texts.length] ?? awkward;
}

/** None for a pattern that fast-check can't follow, such as one with a lookahead: the document's examples serve then. */
function textsMatching(pattern: string) {
  try {
    return [...new Set(fc.sample(fc.stringMatching(new RegExp(pattern)), { seed: 1, numRuns: 20 }))];
  } catch {
    return [];
  }
}
