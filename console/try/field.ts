/** A form as a tree of fields. The screen is drawn from it and the arguments are read from it, so the two can't differ. */
import { ExactNumber, type Json, parseJson } from '../../lambda/core/json';

export type Field = (Leaf | Group | List | Either | Folded) & { readonly hint?: string };

export interface Leaf {
  /** How its text is read. `lines` is a string that has line breaks. */
  readonly kind: 'string' | 'lines' | 'number' | 'json';
  readonly text: string;
  readonly options?: readonly string[];
  readonly example?: string;
}

export interface Member {
  readonly name: string;
  readonly field: Field;
  readonly required?: boolean;
}

export interface Group {
  readonly kind: 'group';
  /** Named by the schema. */
  readonly members: readonly Member[];
  /** Named by the caller. */
  readonly entries: readonly Member[];
  readonly newEntry?: () => Field;
}

export interface List {
  readonly kind: 'list';
  readonly items: readonly Field[];
  readonly newItem: () => Field;
}

export interface Either {
  readonly kind: 'either';
  readonly titles: readonly string[];
  readonly chosen: number;
  readonly field: Field;
  readonly newBranch: (index: number) => Field;
}

/** An empty group that is drawn on request, since a schema may go on for ever. */
export interface Folded {
  readonly kind: 'folded';
  readonly unfold: () => Field;
}

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

/**
 * Undefined if nothing is filled in. Throws, naming the field, if something on screen can't be sent.
 * @param path The labels that lead to it.
 */
export function readField(field: Field, path: readonly string[] = []): Json | undefined {
  switch (field.kind) {
    case 'folded':
      return undefined;
    case 'either':
      return readField(field.field, path);
    case 'list': {
      const items = field.items.map((item, index) => readAdded(item, [...path, `item ${index + 1}`]));
      return items.length > 0 ? items : undefined;
    }
    case 'group':
      return readGroup(field, path);
    case 'string':
    case 'lines':
      return field.text || undefined;
    case 'number':
      return field.text.trim() ? readNumber(field.text.trim(), path) : undefined;
    case 'json':
      return field.text.trim() ? parseJson(field.text, subject(path)) : undefined;
  }
}

function readGroup({ members, entries }: Group, path: readonly string[]): Json | undefined {
  const values = new Map<string, Json>();
  for (const { name, field } of members) {
    const value = readField(field, [...path, name]);
    if (value !== undefined) values.set(name, value);
  }
  for (const [index, { name, field }] of entries.entries()) {
    if (!name) throw new Error(`${subject([...path, `entry ${index + 1}`])} has no name. Name it or remove it.`);
    if (values.has(name)) throw new Error(`${subject([...path, name])} is given twice.`);
    values.set(name, readAdded(field, [...path, name]));
  }
  return values.size > 0 ? Object.fromEntries(values) : undefined;
}

/** An item or an entry is on screen because someone added it, so it is never left out silently. */
function readAdded(field: Field, path: readonly string[]): Json {
  const value = readField(field, path);
  if (value === undefined) throw new Error(`${subject(path)} is empty. Fill it in or remove it.`);
  return value;
}

function readNumber(text: string, path: readonly string[]): Json {
  const digits = text.replace(/^(-?)\.(?=\d)/, (_, sign) => `${sign}0.`).replace(/^(-?\d+)\.$/, '$1');
  if (!JSON_NUMBER.test(digits)) throw new Error(`${subject(path)} is not a number.`);
  return new ExactNumber(digits);
}

function subject(path: readonly string[]): string {
  return path.length > 0 ? `'${path.join(' › ')}'` : 'The text of the arguments';
}
