/** Where in its text each value of a document stands. */
import type { EventType, State } from 'js-yaml';
import type { FieldPath } from '../../lambda/input/parse';

const SPACE = /(?:\s+|#.*)*/y;

interface Node {
  /** Before any space and comments. */
  readonly start: number;
  end: number;
  /** None for an alias, or for a value that is left empty. */
  kind: string | null;
  value: unknown;
  children?: Node[];
}

export interface Place {
  /** Reused from one place to the next. A key has the path of its value. */
  readonly path: FieldPath;
  readonly offset: number;
  /** The text of a scalar that has no quotes and no tag; empty for a value that is left out. */
  readonly plain?: string;
  readonly isCollection: boolean;
  readonly isKey: boolean;
}

export class Places {
  hasAlias = false;
  private readonly open: Node[] = [{ start: 0, end: 0, kind: null, value: null }];

  constructor(private readonly source: string) {}

  /** For the parser to call as it starts and ends each node. */
  readonly listener = (event: EventType, { position, kind, result }: State): void => {
    if (event === 'open') return void this.open.push({ start: position, end: position, kind: null, value: null });
    const node = Object.assign(this.open.pop() as Node, { end: position, kind, value: result });
    if (kind === null && result !== null) this.hasAlias = true;
    const parent = this.open.at(-1) as Node;
    // What was tried as a key and turned out to be the value itself is reported twice.
    const [only, other] = node.children ?? [];
    parent.children ??= [];
    parent.children.push(only && !other && only.value === result && only.kind === kind ? only : node);
  };

  *[Symbol.iterator](): Generator<Place> {
    for (const document of this.open[0]?.children ?? []) if (document.kind) yield* this.within(document, []);
  }

  /** The offset of a field or, if it isn't there, of the nearest thing around it that is. */
  offsetOf(wanted: FieldPath): number {
    let best = { depth: -1, offset: 0 };
    for (const { path, offset } of this) {
      if (path.length > best.depth && path.every((step, at) => step === wanted[at])) {
        best = { depth: path.length, offset };
      }
    }
    return best.offset;
  }

  private *within(node: Node, path: (string | number)[]): Generator<Place> {
    yield this.placeOf(node, path, false);
    const children = node.children ?? [];
    const depth = path.length;
    let index = 0;
    for (let at = 0; at < children.length; at++) {
      const child = children[at] as Node;
      const value = this.source[this.skipSpace(child.end)] === ':' ? children[at + 1] : undefined;
      if (node.kind === 'sequence') {
        // The parser doesn't report an item that is only a dash.
        while ((node.value as unknown[])[index] === null && child.value !== null) index++;
        path[depth] = index++;
        yield* this.within(child, path);
        if (value) yield* this.within(children[++at] as Node, path);
      } else if (node.kind === 'mapping' && (child.kind || value)) {
        path[depth] = child.kind === 'scalar' ? String(child.value) : '';
        const key = this.placeOf(child, path, true);
        yield key;
        if (value) at++;
        if (value && (value.kind || value.value !== null)) yield* this.within(value, path);
        else yield { ...key, plain: '', isKey: false };
      }
    }
    path.length = depth;
  }

  private placeOf({ start, end, kind }: Node, path: FieldPath, isKey: boolean): Place {
    const offset = Math.min(this.skipSpace(start), end);
    const written = kind === 'scalar' ? this.source.slice(offset, end).replace(/^&\S+\s+/, '') : undefined;
    const plain = written === undefined || /^["'|>!]/.test(written) ? undefined : written.trimEnd();
    return { path, offset, plain, isCollection: kind === 'mapping' || kind === 'sequence', isKey };
  }

  private skipSpace(from: number): number {
    SPACE.lastIndex = from;
    return SPACE.test(this.source) ? SPACE.lastIndex : from;
  }
}
