/**
 * The ways in which a new input schema refuses arguments that the old one accepted. No method can decide that for all
 * of JSON Schema: where this one can't tell, as with a changed pattern, it reports a narrowing.
 */
import { isJsonObject, isSame, type Json, type JsonObject } from '../../core/json';
import { quote } from '../../core/names';
import { ruleChanges } from './rules';
import { alternatives, keyword, property, type Shape } from './shapes';

const MAX_REASONS = 20;
const MAX_STEPS = 20_000;

export function narrowings(before: JsonObject, after: JsonObject): string[] {
  if (isSame(before, after)) return [];
  return [...new Set(new Walk(before, after).schemas([before], [after], ''))].slice(0, MAX_REASONS);
}

class Walk {
  /** The pairs being compared. Meeting one again, through a recursive `$ref`, shows nothing new. */
  private readonly open = new Set<string>();
  /** Pairs found harmless, so that a shared definition is compared once. */
  private readonly harmless = new Set<string>();
  private readonly ids = new Map<Json, number>();
  private readonly hasSameDefinitions: boolean;
  private steps = 0;

  constructor(
    private readonly oldRoot: JsonObject,
    private readonly newRoot: JsonObject,
  ) {
    this.hasSameDefinitions = isSame([oldRoot.$defs, oldRoot.definitions], [newRoot.$defs, newRoot.definitions]);
  }

  /** Each side is a list of schemas that all apply. */
  schemas(before: readonly Json[], after: readonly Json[], path: string): string[] {
    const pair = [before, after].map((side) => side.map((each) => this.idOf(each))).join(' ');
    if (after.length === 0 || this.open.has(pair) || this.harmless.has(pair)) return [];
    const [olds, news] = [alternatives(before, this.oldRoot), alternatives(after, this.newRoot)];
    if (!olds || !news || ++this.steps > MAX_STEPS || this.open.size > 200) {
      const same = this.hasSameDefinitions && isSame(before, after);
      return same ? [] : ['its inputSchema changes in ways too intricate to compare'];
    }

    this.open.add(pair);
    const reasons = olds.flatMap((old) => this.fit(old, news, path));
    this.open.delete(pair);
    if (reasons.length === 0) this.harmless.add(pair);
    return reasons.slice(0, MAX_REASONS);
  }

  /** Nothing, if one of the new alternatives takes all that `old` did; otherwise the faults of the nearest. */
  private fit(old: Shape, news: readonly Shape[], path: string): string[] {
    const subject = path ? `the argument ${quote(path)}` : 'its input';
    if (news.length === 0) return [`${subject} is no longer accepted`];
    const typed = news.filter(({ type }) => type === old.type || (type === 'number' && old.type === 'integer'));
    if (typed.length === 0) {
      return [`${subject} has a narrower type: ${[...new Set(news.map(({ type }) => type))].join(' or ')}`];
    }

    const allowed = typed.every(({ values }) => values)
      ? new Set(typed.flatMap(({ values = [] }) => values))
      : undefined;
    if (allowed) {
      if (!old.values) return [`${subject} now takes only the values of an enum`];
      const lost = old.values.filter((value) => !allowed.has(value));
      return lost.length === 0 ? [] : [`${subject} has a narrower enum, without ${lost.slice(0, 10).join(', ')}`];
    }
    let nearest: string[] | undefined;
    for (const shape of typed.filter(({ values }) => !values)) {
      const reasons = [...ruleChanges(old, shape, subject, this.hasSameDefinitions), ...this.members(old, shape, path)];
      if (reasons.length === 0) return [];
      if (!nearest || reasons.length < nearest.length) nearest = reasons;
    }
    return nearest ?? [];
  }

  private members(old: Shape, now: Shape, path: string): string[] {
    // What a tuple or a pattern used to cover, now falls under the rule for all the rest.
    const rest = (name: string, exceptions: string): Json[] =>
      isSame(keyword(old, exceptions), keyword(now, exceptions)) ? keyword(old, name) : [];
    if (old.type === 'array') return this.schemas(rest('items', 'prefixItems'), keyword(now, 'items'), `${path}[]`);
    if (old.type !== 'object') return [];
    const within = (name: string): string => (path ? `${path}.${name}` : name);
    const wasRequired = new Set(keyword(old, 'required').flat());
    const required = keyword(now, 'required')
      .flat()
      .filter((name) => !wasRequired.has(name));
    // A caller sent only what was declared, so a newly declared optional argument breaks nobody, unless in a map.
    const isMap = keyword(old, 'additionalProperties').some((schema) => isJsonObject(schema) && schema.type);
    const named = [old, ...(isMap ? [now] : [])].flatMap((shape) => keyword(shape, 'properties'));
    const declared = new Set([...named.flatMap((each) => Object.keys(each ?? {})), ...[...wasRequired].map(String)]);
    const others = rest('additionalProperties', 'patternProperties');
    return [
      ...required.map((name) => `the argument ${quote(within(String(name)))} is now required`),
      ...[...declared].flatMap((name) => this.schemas(property(old, name), property(now, name), within(name))),
      ...this.schemas(others, keyword(now, 'additionalProperties'), within('*')),
    ];
  }

  private idOf(schema: Json): number {
    if (!this.ids.has(schema)) this.ids.set(schema, this.ids.size);
    return this.ids.get(schema) as number;
  }
}
