/**
 * Finds the `$ref`s that tools are made from. Those in examples, code samples, responses' bodies and the like are passed
 * over: in a large description they are a good part of the files.
 */
import { isJsonObject, type Json, type JsonObject } from '../../core/json';

/** What an object's keys are: OpenAPI's or JSON Schema's own words, or names that the author chose. */
export type Part =
  'root' | 'components' | 'fields' | 'names' | 'responses' | 'response' | 'types' | 'mapping' | 'value';

/** A place that holds a value. */
export interface Cell {
  readonly holder: JsonObject;
  readonly key: string;
  readonly part: Part;
}

const NAMES =
  /^(properties|patternProperties|dependentSchemas|content|encoding|variables|additionalOperations|paths|schemas|definitions|securitySchemes|securityDefinitions)$/;
const UNUSED = /^(x-.*|examples?|default|const|callbacks|externalDocs|\$defs|definitions|components)$/;

function partAt(parent: Part, key: string): Part | undefined {
  switch (parent) {
    case 'root':
    case 'components':
      if (key === 'components') return 'components';
      if (key === 'servers' || key === 'security') return 'fields';
      return NAMES.test(key) ? 'names' : undefined;
    case 'names':
      return 'fields';
    case 'responses':
      return key.startsWith('2') ? 'response' : undefined;
    case 'response':
      return key === 'content' ? 'types' : undefined;
    case 'fields':
      if (UNUSED.test(key)) return undefined;
      if (key === 'responses' || key === 'mapping') return key;
      if (key === 'description' || key === 'summary' || key === 'enum') return 'value';
      return NAMES.test(key) ? 'names' : 'fields';
    default:
      return undefined;
  }
}

export class NeededRefs {
  private readonly seen = new Set<object>();

  /**
   * @param onRef Gets each cell that holds an object with a `$ref`, once.
   * @param onTarget Gets each cell where a discriminator names a schema.
   */
  constructor(
    private readonly onRef: (cell: Cell) => void,
    private readonly onTarget: (cell: Cell) => void,
  ) {}

  search(cell: Cell): void {
    const { holder, key, part } = cell;
    const node: Json | undefined = holder[key];
    if (!Array.isArray(node) && !isJsonObject(node)) return;
    if (this.seen.has(node)) return;
    this.seen.add(node);
    const members = node as JsonObject;
    if (typeof members.$ref === 'string') this.onRef(cell);
    for (const name of Object.keys(members)) {
      if (part === 'mapping' || (part === 'fields' && name === 'defaultMapping')) {
        this.onTarget({ holder: members, key: name, part: 'fields' });
      }
      const inner = Array.isArray(node) ? part : partAt(part, name);
      if (inner) this.search({ holder: members, key: name, part: inner });
    }
  }
}
