/**
 * Makes a tool's schema stand alone. What it uses once is written in place, where models read it best; what it uses
 * again goes under `$defs`, so that it grows with the schemas that it needs and not with the paths through them.
 */

import { isJsonObject, type Json, type JsonObject, stringifyJson } from '../../core/json';
import { formatBytes, LIMITS } from '../../core/limits';
import { quote } from '../../core/names';
import { pointerTokens } from '../../json-schema/local-ref';
import { type OpenApiDocument, Unservable } from './document';
import { convertSchema } from './schema';
import { IN_PLACE, mapSubschemas } from './subschemas';
import { showSubtypes } from './subtypes';

const INLINE_DEPTH = 16;
const SMALL_BYTES = 160;
const SUBTYPES_BYTES = 32 * 1024;
const IN_PLACE_DEPTH = 64;
const NOTE = /^(title|description|default|deprecated|examples)$/;

interface Definition {
  readonly schema: Json;
  readonly bytes: number;
  /** Once for each use. */
  readonly refs: readonly string[];
  /** Those that judge the same value as the schema does. */
  readonly inPlace: readonly string[];
}

export class Definitions {
  private readonly plain: Bundler;
  private readonly withSubtypes: Bundler;

  constructor(document: OpenApiDocument) {
    this.plain = new Bundler(document, LIMITS.toolBytes, (schema) => schema);
    this.withSubtypes = new Bundler(document, SUBTYPES_BYTES, (schema) => showSubtypes(document, schema));
  }

  /** @param root Already converted. */
  bundle(root: JsonObject): JsonObject {
    try {
      return this.withSubtypes.bundle(root);
    } catch (error) {
      // A nested object takes a subtype's fields whether or not they are shown.
      if (error instanceof Unservable) return this.plain.bundle(root);
      throw error;
    }
  }
}

class Bundler {
  private readonly converted = new Map<string, Definition>();
  private readonly heights = new Map<string, number>();

  constructor(
    private readonly document: OpenApiDocument,
    private readonly maxBytes: number,
    private readonly prepare: (schema: Json) => Json,
  ) {}

  bundle(converted: JsonObject): JsonObject {
    const root = this.describe(converted);
    const uses = this.countUses(root);
    const names = new Map<string, string>();
    const taken = new Set<string>();

    const expand = (schema: Json, depth: number): Json => {
      if (!isJsonObject(schema)) return schema;
      this.document.spend(2);
      const { $ref: ref, ...beside } = mapSubschemas(schema, (each) => expand(each, depth + 1));
      if (typeof ref !== 'string') return beside;

      const { schema: target, bytes, refs } = this.get(ref);
      const fits = uses.get(ref) === 1 || (refs.length === 0 && bytes <= SMALL_BYTES);
      const merges = isJsonObject(target) && Object.keys(beside).every((keyword) => NOTE.test(keyword));
      if (fits && merges && depth < INLINE_DEPTH) return { ...(expand(target, depth + 1) as JsonObject), ...beside };

      if (!names.has(ref)) {
        const name = (pointerTokens(ref).at(-1) as string).replace(/[^\w.]+/g, '_');
        const unique = !name || taken.has(name) ? `${name}-${names.size}` : name;
        names.set(ref, unique);
        taken.add(unique);
      }
      return { $ref: `#/$defs/${names.get(ref)}`, ...beside };
    };

    const bundled = expand(root.schema, 0) as JsonObject;
    const shared: [string, Json][] = [];
    // Expanding one definition may name more, which this loop then reaches.
    for (const [ref, name] of names) shared.push([name, expand(this.get(ref).schema, 0)]);
    return shared.length > 0 ? { ...bundled, $defs: Object.fromEntries(shared) } : bundled;
  }

  private countUses(root: Definition): Map<string, number> {
    const uses = new Map<string, number>();
    const reached = [root];
    let bytes = 0;
    for (const definition of reached) {
      this.document.spend(1 + definition.refs.length);
      bytes += definition.bytes;
      if (bytes > this.maxBytes) {
        throw new Unservable(`Its schemas are larger than a tool's limit of ${formatBytes(this.maxBytes)}`);
      }
      for (const ref of definition.refs) {
        if (!uses.has(ref)) reached.push(this.get(ref));
        uses.set(ref, (uses.get(ref) ?? 0) + 1);
      }
    }
    for (const ref of uses.keys()) this.heightOf(ref, 0);
    return uses;
  }

  /** A schema that includes itself without descending into the value would never finish judging it. */
  private heightOf(ref: string, depth: number): number {
    let height = this.heights.get(ref);
    if (depth + (height ?? 0) > IN_PLACE_DEPTH) {
      throw new Unservable(`The schema ${quote(ref)} includes itself, or others more than ${IN_PLACE_DEPTH} deep`);
    }
    if (height !== undefined) return height;
    height = 0;
    for (const next of this.get(ref).inPlace) {
      this.document.spend();
      height = Math.max(height, 1 + this.heightOf(next, depth + 1));
    }
    this.heights.set(ref, height);
    return height;
  }

  private get(ref: string): Definition {
    const definition =
      this.converted.get(ref) ?? this.describe(convertSchema(this.document, this.document.resolve(ref)));
    this.converted.set(ref, definition);
    return definition;
  }

  private describe(converted: Json): Definition {
    const schema = this.prepare(converted);
    const refs: string[] = [];
    const inPlace: string[] = [];
    let bytes = 0;
    const visit = (node: Json, sameValue: boolean): Json => {
      if (!isJsonObject(node) || bytes > this.maxBytes) return true;
      if (typeof node.$ref === 'string') {
        refs.push(node.$ref);
        if (sameValue) inPlace.push(node.$ref);
      }
      const own = mapSubschemas(node, (each, keyword) => visit(each, sameValue && IN_PLACE.has(keyword)));
      // Node by node, since a few $refs to one long description could make the whole too large to print.
      const { length } = stringifyJson({ ...own, $ref: undefined });
      this.document.spend(length >> 6);
      bytes += length;
      return 0;
    };
    visit(schema, true);
    return { schema, bytes, refs, inPlace };
  }
}
