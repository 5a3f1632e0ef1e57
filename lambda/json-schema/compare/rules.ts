/** The keywords that narrow a value of one type: bounds, which can be compared, and rules that can only be told apart. */
import { isSame, type Json, stringifyJson } from '../../core/json';
import { listOf, membersOf } from '../subschemas';
import { keyword, type Shape } from './shapes';

const LOWER_BOUNDS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties'];
const UPPER_BOUNDS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties'];
const OPAQUE_RULES = [
  ...['pattern', 'multipleOf', 'uniqueItems', 'not', 'if', 'then', 'else', 'contains', 'prefixItems', 'propertyNames'],
  ...['patternProperties', 'dependencies', 'dependentRequired', 'dependentSchemas', 'minContains', 'maxContains'],
  ...['additionalItems', 'unevaluatedItems', 'unevaluatedProperties', 'items'],
];
const REFERENCE = /"\$(ref|dynamicRef|recursiveRef)":/;

/** @param hasSameDefinitions Whether a `$ref` means what it did. */
export function ruleChanges(old: Shape, now: Shape, subject: string, hasSameDefinitions: boolean): string[] {
  const numbers = (shape: Shape, name: string): number[] => keyword(shape, name).map(Number);
  const floor = (name: string): number => (name.endsWith('imum') ? -Infinity : 0);
  const raised = (name: string): boolean =>
    Math.max(...numbers(now, name)) > Math.max(floor(name), ...numbers(old, name));
  const lowered = (name: string): boolean => Math.min(...numbers(now, name)) < Math.min(...numbers(old, name));
  const isKnown = (name: string, rule: Json): boolean =>
    keyword(old, name).some((known) => isSame(known, rule)) &&
    (hasSameDefinitions || !REFERENCE.test(stringifyJson(rule)));
  const required = new Set(keyword(old, 'required').flat());
  // Asking, on some condition, for what was always required refuses nothing more.
  const isImplied = (name: string, rule: Json): boolean =>
    name === 'dependentRequired' &&
    Object.values(membersOf(rule))
      .flatMap(listOf)
      .every((each) => required.has(each));
  const added = (name: string): boolean =>
    keyword(now, name).some((rule) => isOpaque(name, rule) && !isKnown(name, rule) && !isImplied(name, rule));
  return [
    ...[...LOWER_BOUNDS.filter(raised), ...UPPER_BOUNDS.filter(lowered)].map(
      (name) => `${subject} has a narrower ${name}: ${stringifyJson(keyword(now, name)[0])}`,
    ),
    ...OPAQUE_RULES.filter(added).map((name) => `${subject} has a new or changed '${name}'`),
  ];
}

function isOpaque(name: string, rule: Json): boolean {
  // One schema for all items is compared in depth; draft-07's tuple is not.
  if (name === 'items') return Array.isArray(rule);
  return name !== 'uniqueItems' || rule === true;
}
