import fc from 'fast-check';
import Fastify from 'fastify';
import { checkPath, checkToolkitId } from '../../lambda/admin/http/paths';
import { ROUTES } from '../../lambda/admin/routes';
import { GatewayError } from '../../lambda/core/errors';
import { parseJson } from '../../lambda/core/json';
import { applyPatch } from '../../lambda/input/patch';
import { blankComments, JSON_NUMBER, pastingFault, placeOf } from '../../lambda/input/text';
import { resolveLocalRef } from '../../lambda/json-schema/local-ref';
import { checkIfMatch, etag } from '../../lambda/releases/if-match';
import { attempt, forAll, joined, nearly, SEEDED, textOf } from '../support/properties';

test('a path that passes means the same to IAM, to a URL parser and to the router', async () => {
  const router = Fastify();
  for (const path of new Set(ROUTES.map((route) => route.path))) {
    router.get(path.replace(/\{(\w+)\}/g, ':$1'), async ({ params }) => ({ path, params }));
  }
  const plain = fc.constantFrom('shop', 'Shop', 'a.b', '...', '-', 'tools');
  const odd = fc.constantFrom(...'. .. %2e %2E%2e .%2e %73hop a%2Fb a\\b a;b a#b é a/..'.split(' '), '', 'a\tb', 'a ');
  const name = fc.oneof({ weight: 2, arbitrary: plain }, odd);
  const routed = fc
    .tuple(fc.constantFrom(...ROUTES), fc.infiniteStream(name))
    .map(([{ path }, names]) => path.replace(/\{\w+\}/g, () => names.next().value));
  const beyond = routed.map((path) => `${path}/x/y`);
  const paths = fc.oneof(routed, beyond, nearly(routed, ['/', '/./', '/../', '\\', '%', '#', ';', '\n', 'x']));
  const inputs = fc.tuple(paths, fc.constantFrom('', '?', '?a=/../%2e#b'));

  await forAll(inputs, ['routed', 'unknown', 'invalid_request'], async ([path, query]) => {
    const { refused } = attempt(GatewayError, () => checkPath(path + query));
    if (refused) return refused;
    const judged = path.split('?')[0];
    expect([new URL(path + query, 'http://admin.test').pathname, decodeURIComponent(judged)]).toEqual([judged, judged]);
    const response = await router.inject(path + query);
    if (response.statusCode === 404) return 'unknown';
    const route = response.json();
    expect(route.path.replace(/\{(\w+)\}/g, (_all, param) => route.params[param])).toBe(judged);
    return 'routed';
  });
  await router.close();
});

test("a body can't name another toolkit than its path does", async () => {
  const id = fc.constantFrom('shop', 'Shop', 'a__b', 'a.b', 'message');
  const inputs = fc.tuple(fc.constantFrom('toolkits', 'policies'), id, fc.oneof(id, fc.constantFrom(null, ['shop'])));
  await forAll(inputs, ['passed', 'invalid_request'], ([kind, inPath, inBody]) => {
    const { refused } = attempt(GatewayError, () => checkToolkitId(`/api/${kind}/{id}`, inPath, { id: inBody }));
    expect(!refused).toBe(inPath.toLowerCase() === 'shop' && [inPath, null].includes(inBody));
    return refused ?? 'passed';
  });
});

test('If-Match lets a write through only if it names the present revision', async () => {
  const spellings = (revision) => [etag(revision).etag, `W/"${revision}"`, `${revision}`];
  const tags = [0, 1, 11, '*'].flatMap(spellings);
  const sound = fc.array(fc.constantFrom(...tags), { minLength: 1, maxLength: 3 }).map((each) => each.join(', '));
  const inputs = fc.tuple(nearly(sound, ['"', ',', ' ', '1', '-', '.', 'W/']), fc.constantFrom(0, 1, 11));
  await forAll(inputs, ['passed', 'precondition_failed', 'invalid_request'], ([ifMatch, revision]) => {
    const toolkit = revision ? { revision, head: { created: { by: 'ada' } } } : undefined;
    const { refused } = attempt(GatewayError, () => checkIfMatch({ ifMatch }, { id: 'shop', toolkit }));
    const given = ifMatch.split(',').map((tag) => tag.trim());
    const named = [...spellings(revision), ...(toolkit ? spellings('*') : [])].some((tag) => given.includes(tag));
    if (given.every((tag) => tags.includes(tag))) expect(refused).toBe(named ? undefined : 'precondition_failed');
    else if (!named) expect(refused).toBeDefined();
    return refused ?? 'passed';
  });
});

describe('text as people save it', () => {
  test('comments between the tokens of JSON change neither its value nor any place in it', () => {
    const string = textOf(['//', '/*', '*/', '"', '\\', 'a', '😀']);
    const value = fc.dictionary(string, fc.oneof(string, fc.array(string, { maxLength: 2 })), { maxKeys: 3 });
    const gap = textOf([' ', '\r\n', '// "a\n', '// /*\r', '/**/', '/* " 😀\n// */'], 2);
    const property = fc.property(value, fc.infiniteStream(gap), (value, gaps) => {
      const text = `\n${JSON.stringify(value, null, 1)}\n`.replaceAll('\n', () => gaps.next().value);
      const blanked = blankComments(text);
      expect(JSON.parse(blanked)).toEqual(value);
      expect(blanked.replace(/[^\r\n]/g, 'x')).toBe(text.replace(/[^\r\n]/g, 'x'));
    });
    fc.assert(property, SEEDED);
  });

  test('blanking any text only turns characters into spaces', async () => {
    const texts = textOf(['/', '*', '//', '/*', '*/', '"', '\\', '\n', '1', '\u2028', '\ufeff'], 8);
    await forAll(texts, ['same', 'blanked'], (text) => {
      const blanked = blankComments(text);
      expect(blanked.replace(/ /g, (_space, at) => text[at])).toBe(text);
      return blanked === text ? 'same' : 'blanked';
    });
  });

  test('a line and a column lead back to the character, whatever ends the lines', () => {
    const lines = fc.array(textOf(['a', ' ', '\t']), { maxLength: 4 });
    const property = fc.property(lines, fc.constantFrom('\n', '\r\n', '\r'), fc.nat(9), (lines, end, indent) => {
      const text = [...lines, `${' '.repeat(indent)}!`, 'a'].join(end);
      expect(placeOf(text, text.indexOf('!'))).toEqual({ line: lines.length + 1, column: indent + 1 });
    });
    fc.assert(property, SEEDED);
  });

  test('a fence or a no-break space is pointed at where it spoils the syntax, and left alone in a value', async () => {
    const harmless = fc.array(fc.constantFrom('a: b\u00a0c\n', '  - "```"\n', '"a": "\u00a0"\n', '\n'));
    const pasted = fc.constantFrom('', '', '|```yaml', '  |\u00a0a: b', '-|\u00a0a', 'a:|\u00a0b', ' "a":|\u00a01');
    await forAll(fc.tuple(harmless, pasted), ['found', 'clean'], ([lines, marked]) => {
      const text = lines.join('') + marked;
      expect(pastingFault(text.replace('|', ''))?.offset ?? -1).toBe(text.indexOf('|'));
      return marked ? 'found' : 'clean';
    });
  });

  test('a JSON number is what JSON.parse takes for one', async () => {
    const numbers = joined(['', '-', '+'], ['0', '10', '01', ''], ['', '.5', '.'], ['', 'e3', 'E-07', 'e', 'x1']);
    await forAll(numbers, ['true', 'false'], (text) => {
      const parse = () => JSON.parse(text);
      if (JSON_NUMBER.test(text)) expect(parse()).toBe(Number(text));
      else expect(parse).toThrow();
      return String(JSON_NUMBER.test(text));
    });
  });
});

test('a patch is a JSON merge patch in config and annotations, and replaces any other field whole', () => {
  const key = fc.constantFrom('config', 'annotations', 'input_schema', '__proto__', 'constructor');
  const objectOf = (value) => fc.array(fc.tuple(key, value), { maxLength: 3 }).map(Object.fromEntries);
  const leaf = fc.constantFrom(null, 0, '', [null]);
  const document = objectOf(fc.oneof(leaf, objectOf(fc.oneof(leaf, objectOf(leaf)))));
  const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
  const own = (holder, field) => (isObject(holder) && Object.hasOwn(holder, field) ? holder[field] : undefined);
  const check = (before, patch, after, top) => {
    for (const field of new Set([before, patch, after].filter(isObject).flatMap(Object.keys))) {
      const [old, given, result] = [before, patch, after].map((holder) => own(holder, field));
      if (isObject(given) && (!top || ['config', 'annotations'].includes(field))) check(old, given, result, false);
      else expect(result).toBe(given === undefined ? old : (given ?? undefined));
    }
    expect(Object.getPrototypeOf(after)).toBe(Object.prototype);
  };
  const property = fc.property(document, document, (before, patch) => {
    const written = JSON.stringify([before, patch]);
    check(before, patch, applyPatch(before, patch), true);
    expect(JSON.stringify([before, patch])).toBe(written);
  });
  fc.assert(property, SEEDED);
});

test('a local $ref finds what the document holds at that place, and nothing else', async () => {
  const keys = ['a/b', '~1', '%41 é', '', '__proto__'];
  const members = (value) => `{${keys.map((key) => `"${key}":${value}`)}}`;
  const root = parseJson(members(`[9007199254740993,"text",${members('null')}]`));
  const places = new Map([['[]', root]]);
  for (const key of keys) {
    places.set(JSON.stringify([key]), root[key]);
    for (const at of ['0', '1', '2']) places.set(JSON.stringify([key, at]), root[key][at]);
    for (const inner of keys) places.set(JSON.stringify([key, '2', inner]), null);
  }
  const steps = fc.tuple(
    fc.constantFrom(...keys, 'constructor'),
    fc.constantFrom('0', '1', '2', '3', '01', 'length'),
    fc.constantFrom(...keys, '0', 'digits', 'length'),
  );
  await forAll(fc.tuple(steps, fc.nat(3), fc.string()), ['found', 'missing'], ([steps, depth, other]) => {
    const path = steps.slice(0, depth);
    const tokens = path.map((key) => `/${encodeURIComponent(key.replaceAll('~', '~0').replaceAll('/', '~1'))}`);
    const found = resolveLocalRef(`#${tokens.join('')}`, root);
    expect(found).toBe(places.get(JSON.stringify(path)));
    expect([resolveLocalRef(`#/%${other}!`, root), resolveLocalRef(`file${other}#`, root)]).toEqual([
      undefined,
      undefined,
    ]);
    return found === undefined ? 'missing' : 'found';
  });
});
