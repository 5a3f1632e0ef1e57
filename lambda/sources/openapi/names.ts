/** Names that clients and model APIs accept, and that don't depend on the order of the document. */
import { hash } from 'node:crypto';
import { quote } from '../../core/names';
import { hashIn, type Named } from '../tool-names';
import { textAt, Unservable } from './document';
import type { Operation } from './operations';

/** Of the 64 characters that many clients allow, this leaves 16 for the prefixes that they and sources add. */
const TOOL_NAME_LENGTH = 48;
const ARGUMENT_NAME = /^(?!__proto__$)[\w.-]{1,64}$/;
/** With the separator before it. */
const WORD = /[_-]?(?:[A-Z]?[a-z\d]+|[A-Z][A-Z\d]*(?![a-z]))/g;
const VERB = /^(get|list|read|create|add|set|update|replace|patch|put|post|delete|remove|check|search)$/;
const FILLER = /^(an|the|of|for|using)$/;
const COMPARISONS: Readonly<Record<string, string>> = { '<': ' lt', '<=': ' lte', '>': ' gt', '>=': ' gte' };

/** @param published A shortened name among these is kept, since callers, roles and switches go by it. */
export function nameOperations(
  operations: readonly Operation[],
  published: readonly string[] = [],
): Map<Operation, Named> {
  const kept = new Map(published.map((name) => [hashIn(name), name]));
  const wishes = new Map(operations.map((operation) => [operation, wholeName(operation)]));
  const claims = tally([...wishes.values()].map(fitted));
  const ids = tally(operations.map(({ fields }) => textAt(fields.operationId)));
  return new Map(
    [...wishes].map(([operation, whole]): [Operation, Named] => {
      const wish = fitted(whole);
      const isOwnId = wish === textAt(operation.fields.operationId) && ids.get(wish) === 1;
      const name = isOwnId || claims.get(wish) === 1 ? wish : hashed(whole, `${operation.method} ${operation.path}`);
      const suffix = hashIn(name);
      if (name === whole || name === whole + suffix) return [operation, { name }];
      return [operation, { name: kept.get(suffix) ?? name, spellings: [whole, whole + suffix, name] }];
    }),
  );
}

function wholeName({ fields, method, path }: Operation): string {
  const id = textAt(fields.operationId) ?? '';
  return (/^[\w-]+$/.test(id) ? id : joinWords(id)) || joinWords(`${method.toLowerCase()} ${path}`);
}

function fitted(name: string): string {
  return name.length <= TOOL_NAME_LENGTH ? name : hashed(name, name);
}

function hashed(name: string, identity: string): string {
  const suffix = `_${hash('sha256', identity).slice(0, 8)}`;
  return shortened(name, TOOL_NAME_LENGTH - suffix.length) + suffix;
}

/** Leaves out whole words. The verb and the end say what an operation does; the middle mostly says where it lives. */
function shortened(name: string, room: number): string {
  if (name.length <= room) return name;
  const all = [...name.matchAll(WORD)].map(([text], at) => ({
    text,
    at,
    bare: text.replace(/[_-]/g, '').toLowerCase(),
  }));
  const verb = all.slice(0, 4).filter(({ bare }) => VERB.test(bare));
  const kept = new Map<string, (typeof all)[number]>();
  let length = 0;
  for (const word of [...all.slice(0, 1), ...verb.slice(0, 1), ...all.toReversed()]) {
    if (kept.has(word.bare) || FILLER.test(word.bare)) continue;
    if (length + word.text.length > room) break;
    kept.set(word.bare, word);
    length += word.text.length;
  }
  const words = [...kept.values()].sort((a, b) => a.at - b.at).map(({ text }) => text);
  return words.length > 1 ? words.join('') : name.slice(0, room);
}

/** One name for each input. The first to have a name keeps it; a later one is named after its place too. */
export function nameArguments(inputs: readonly { readonly name: string; readonly in: string }[]): string[] {
  const owners = new Map<string, object>();
  for (const input of inputs)
    if (ARGUMENT_NAME.test(input.name) && !owners.has(input.name)) owners.set(input.name, input);

  return inputs.map((input) => {
    if (owners.get(input.name) === input) return input.name;
    const words = joinWords(input.name.replace(/[<>]=?/g, (sign) => COMPARISONS[sign] as string)).slice(0, 48);
    const unique = `${input.in}_${words}_${hash('sha256', input.name).slice(0, 8)}`.replace('__', '_');
    const name = (words && [words, `${input.in}_${words}`].find((each) => !owners.has(each))) || unique;
    if (owners.has(name)) throw new Unservable(`Its inputs leave no free name for ${quote(input.name)}`);
    owners.set(name, input);
    return name;
  });
}

function joinWords(text: string): string {
  return (
    text
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .match(/[a-z\d-]+/gi) ?? []
  ).join('_');
}

function tally<T>(values: readonly T[]): Map<T, number> {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}
