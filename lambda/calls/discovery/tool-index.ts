/**
 * Ranks tools against a request. BM25 scores each of its words; a tool then gains if it does the kind of thing that is
 * asked for, and loses if its name speaks of things that the request doesn't.
 */
import MiniSearch from 'minisearch';
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { type Action, actionsOf, isQuestion, synonymsOf } from './vocabulary';
import { termsOf } from './words';

const BOOST = { name: 3, description: 1, arguments: 0.7, details: 0.3 };
const SYNONYM_WEIGHT = 0.6;
const ACTION_GAIN = 1.5;
/** The most characters of one field that are indexed, and of all fields in a toolkit. */
const FIELD_LENGTH = 4_000;
const TOTAL_LENGTH = 6_000_000;
const READING: readonly Action[] = ['get', 'list'];

type Listed = JsonObject & { readonly name: string };

interface Entry {
  readonly name: string;
  readonly actions: readonly Action[];
  /** The terms of its name, but for the verb. */
  readonly subject: readonly string[];
}

export class ToolIndex {
  /** An estimate of the memory that it holds. */
  readonly bytes: number;
  private readonly entries: readonly Entry[];
  private readonly index = new MiniSearch({
    fields: Object.keys(BOOST),
    tokenize: (text) => text.split(' '),
    processTerm: (term) => term,
    searchOptions: { boost: BOOST, bm25: { k: 1.2, b: 0.7, d: 0 } },
  });

  constructor(tools: readonly Listed[]) {
    const length = Math.min(FIELD_LENGTH, TOTAL_LENGTH / tools.length / 3);
    let postings = 0;
    for (const [id, tool] of tools.entries()) {
      const fields = Object.entries(fieldsOf(tool)).map(([field, text]) => {
        const terms = termsOf(text.slice(0, length));
        postings += new Set(terms).size;
        return [field, terms.join(' ')];
      });
      this.index.add({ id, ...Object.fromEntries(fields) });
    }
    this.entries = tools.map(entryOf);
    this.bytes = 4_096 + 600 * tools.length + 50 * postings + 600 * this.index.termCount;
  }

  /** The names of the tools that match, best first. */
  search(request: string, limit: number): string[] {
    const terms = termsOf(request);
    const asked = isQuestion(request) ? READING : actionsOf(terms);
    const mentioned = new Set(terms.flatMap((term) => [term, ...synonymsOf(term)]));

    const scores = new Map<number, number>();
    for (const term of new Set(terms)) {
      for (const [id, score] of this.scoresFor(term)) scores.set(id, (scores.get(id) ?? 0) + score);
    }
    const ranked = [...scores]
      .map(([id, score]) => {
        const entry = this.entries[id] as Entry;
        return { id, name: entry.name, score: score * actionFit(entry, asked) * subjectFit(entry, mentioned) };
      })
      .sort((a, b) => b.score - a.score || a.id - b.id)
      .map(({ name }) => name);
    const named = this.entries.filter(({ name }) => name.toLowerCase() === request.trim().toLowerCase());
    return [...new Set([...named.map(({ name }) => name), ...ranked])].slice(0, limit);
  }

  /** A word counts once for each tool: as itself, as a synonym or, if no tool has either, as a misspelling. */
  private scoresFor(term: string): Map<number, number> {
    const best = new Map<number, number>();
    const add = (results: readonly { id: number; score: number }[], weight: number): void => {
      for (const { id, score } of results) best.set(id, Math.max(best.get(id) ?? 0, score * weight));
    };
    add(this.index.search(term), 1);
    for (const synonym of synonymsOf(term)) add(this.index.search(synonym), SYNONYM_WEIGHT);
    if (best.size === 0 && term.length > 4) add(this.index.search(term, { fuzzy: 1, prefix: true }), 1);
    return best;
  }
}

function actionFit({ actions }: Entry, asked: readonly Action[]): number {
  if (actions.some((action) => asked.includes(action))) return ACTION_GAIN;
  const reads = (each: readonly Action[]): boolean => each.some((action) => READING.includes(action));
  if (actions.length === 0 || asked.length === 0 || (reads(actions) && reads(asked))) return (1 + ACTION_GAIN) / 2;
  return 1;
}

function subjectFit({ subject }: Entry, mentioned: ReadonlySet<string>): number {
  return (1 + subject.filter((term) => mentioned.has(term)).length) / (1 + subject.length) + 0.5;
}

function entryOf({ name, annotations }: Listed): Entry {
  const terms = termsOf(name);
  const verb = terms.findIndex((term) => actionsOf([term]).length > 0);
  const isReadOnly = isJsonObject(annotations) && annotations.readOnlyHint === true;
  const named = actionsOf(terms).filter((action) => !isReadOnly || READING.includes(action));
  const actions = isReadOnly && named.length === 0 ? READING : named;
  return { name, actions, subject: terms.filter((_, at) => at !== verb) };
}

function fieldsOf({ name, title, description, inputSchema }: Listed): Record<keyof typeof BOOST, string> {
  const textOf = (values: readonly (Json | undefined)[]): string =>
    values.filter((value) => typeof value === 'string').join('\n');
  const properties = isJsonObject(inputSchema) && isJsonObject(inputSchema.properties) ? inputSchema.properties : {};
  const schemas = Object.values(properties).filter(isJsonObject);
  return {
    name,
    description: textOf([title, description]),
    arguments: textOf([...Object.keys(properties), ...schemas.flatMap((schema) => schema.enum)]),
    details: textOf(schemas.map((schema) => schema.description)),
  };
}
