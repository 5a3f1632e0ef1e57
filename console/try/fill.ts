/** Makes the fields that show a value. Whatever a schema's own control couldn't show exactly gets a JSON field. */
import { ExactNumber, isJsonObject, type Json, type JsonObject, stringifyJson } from '../../lambda/core/json';
import type { Tool } from '../api/answers';
import { jsonText } from '../ui/format';
import type { Field, Group } from './field';
import { branchTitle, type GroupShape, type Shape, shapeOf } from './shape';

type Value = Json | undefined;

interface Place {
  readonly root: JsonObject;
  /** How many groups lie between here and the last thing that someone opened or added. */
  readonly depth: number;
  /** Names that no caller supplies. */
  readonly fixed?: JsonObject;
}

const OPEN_DEPTH = 2;
const NO_ARGUMENTS: Shape = { kind: 'group', properties: {}, required: [] };
/** A text control would drop or hide these. */
const UNSEEN = /[^\P{Cc}\n\t]|\p{Cs}/u;

export function fillForm({ inputSchema: root, fixed_arguments: fixed }: Tool, values: JsonObject): Field {
  const asked = shapeOf({ ...root, type: 'object' }, root);
  const shape = asked.kind === 'group' || asked.kind === 'either' ? asked : NO_ARGUMENTS;
  return fill(shape, Object.keys(values).length > 0 ? values : undefined, { root, fixed, depth: 0 });
}

function fill(shape: Shape, value: Value, place: Place): Field {
  const { hint } = shape;
  const { root, depth } = place;
  if (!canShow(shape, value)) return { kind: 'json', text: jsonText(value), hint };
  switch (shape.kind) {
    case 'either':
      return { ...fillEither(shape.branches, value, place), hint };
    case 'list': {
      const item = shapeOf(shape.item, root);
      const fillItem = (each?: Json): Field => fill(item, each, { root, depth: 1 });
      return { kind: 'list', items: ((value ?? []) as Json[]).map(fillItem), newItem: fillItem, hint };
    }
    case 'group': {
      const isOpen = value !== undefined || depth < OPEN_DEPTH || Object.keys(shape.properties).length === 0;
      if (isOpen) return { ...fillGroup(shape, value as JsonObject, place), hint };
      return { kind: 'folded', unfold: () => fill(shape, undefined, { root, depth: 1 }), hint };
    }
    default: {
      const text = textOf(shape, value);
      return { ...shape, kind: shape.kind === 'string' && text.includes('\n') ? 'lines' : shape.kind, text };
    }
  }
}

function fillGroup(shape: GroupShape, values: JsonObject | undefined, { root, depth, fixed = {} }: Place): Group {
  const given = new Map(Object.entries(values ?? {}));
  const asked = new Map(Object.entries(shape.properties).filter(([name]) => !Object.hasOwn(fixed, name)));
  const members = [...asked].map(([name, schema]) => ({
    name,
    field: fill(shapeOf(schema, root), given.get(name), { root, depth: depth + 1 }),
    required: shape.required.includes(name),
  }));
  const other: Shape = isJsonObject(shape.others) ? shapeOf(shape.others, root) : { kind: 'json' };
  const fillEntry = (value?: Json): Field => fill(other, value, { root, depth: 1 });
  const entries = [...given]
    .filter(([name]) => !asked.has(name))
    .map(([name, each]) => ({ name, field: fillEntry(each) }));
  return { kind: 'group', members, entries, newEntry: shape.others ? fillEntry : undefined };
}

function fillEither(branches: readonly JsonObject[], value: Value, place: Place): Field {
  // Branches within a branch could lead back here without end.
  const shapes = branches
    .map((branch) => shapeOf(branch, place.root))
    .map((shape): Shape => (shape.kind === 'either' ? { kind: 'json', hint: shape.hint } : shape));
  const fitting = shapes.findIndex((shape) => canShow(shape, value) && isMeantFor(shape, value, place.root));
  const chosen = fitting >= 0 ? fitting : shapes.findIndex((shape) => canShow(shape, value));
  if (chosen < 0) return { kind: 'json', text: jsonText(value) };

  const names = branches.map((branch) => branchTitle(branch, place.root));
  const titles = new Set(names).size === names.length ? names : names.map((name, index) => `${name} ${index + 1}`);
  const fillBranch = (index: number, held?: Json): Field => fill(shapes[index] as Shape, held, place);
  return { kind: 'either', titles, chosen, field: fillBranch(chosen, value), newBranch: fillBranch };
}

/** Among groups, the one that names every member and offers each one's value. */
function isMeantFor(shape: Shape, value: Value, root: JsonObject): boolean {
  if (shape.kind !== 'group' || !isJsonObject(value)) return true;
  return Object.entries(value).every(
    ([name, each]) => Object.hasOwn(shape.properties, name) && canShow(shapeOf(shape.properties[name], root), each),
  );
}

/** An empty control means "left out", so none of them can show `""`, `[]` or `{}`. */
function canShow(shape: Shape, value: Value): boolean {
  if (value === undefined) return true;
  switch (shape.kind) {
    case 'either':
      return true;
    case 'list':
      return Array.isArray(value) && value.length > 0;
    case 'group': {
      const names = isJsonObject(value) ? Object.keys(value) : [];
      return names.length > 0 && names.every((name) => isVisible(name) && !name.includes('\n'));
    }
    case 'number':
      return typeof value === 'number' || value instanceof ExactNumber;
    default:
      if (shape.kind === 'string' && !isVisible(value)) return false;
      return shape.options?.includes(textOf(shape, value)) ?? true;
  }
}

function isVisible(value: Json): boolean {
  return typeof value === 'string' && value !== '' && !UNSEEN.test(value);
}

function textOf({ kind, options }: { kind: string; options?: readonly string[] }, value: Value): string {
  if (value === undefined) return '';
  if (kind !== 'json') return String(value);
  return options ? stringifyJson(value) : jsonText(value);
}
