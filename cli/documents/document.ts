/** A manifest or another object, written in YAML or JSON. Errors name the file and line, but quote no value. */

import type { Readable } from 'node:stream';
import { constructFromEvents, EVENT_ID, type Event, parseEvents, SCALAR_STYLE, YAMLException } from 'js-yaml';
import { AdminError } from '../../lambda/admin-client/client';
import { isJsonObject, type JsonObject } from '../../lambda/core/json';
import { formatBytes, LIMITS } from '../../lambda/core/limits';
import { quote } from '../../lambda/core/names';
import { aliasExcess } from '../../lambda/input/aliases';
import { MANIFEST_DEPTH } from '../../lambda/input/nesting';
import { type FieldPath, formatPath } from '../../lambda/input/parse';
import { blankComments, JSON_NUMBER, LOOKS_LIKE_JSON, pastingFault, placeOf } from '../../lambda/input/text';
import { nameOf, readText } from './input';
import { offsetOf, places } from './places';
import { READING_SCHEMA } from './yaml';

/** What YAML reads as a number though it is as likely a postal code, a hash or a word. */
const DOUBTFUL_NUMBER = /^([-+]?0\d+|0[xo][\da-fA-F]+|\+\d+|[-+]?\.(inf|Inf|INF|nan|NaN|NAN))$/;

export class Document {
  readonly value: JsonObject;
  private readonly source: string;
  private readonly events: Event[];

  static async read(file: string, stdin: Readable): Promise<Document> {
    return new Document(nameOf(file), await readText(file, stdin));
  }

  constructor(
    readonly name: string,
    text: string,
  ) {
    // JSON is YAML too, and that parser knows where each value stands and refuses a key that is given twice.
    const isJson = LOOKS_LIKE_JSON.test(text);
    this.source = isJson ? blankComments(text) : text;
    try {
      this.events = parseEvents(this.source, { maxDepth: MANIFEST_DEPTH + 2 });
      this.checkScalars(isJson);
      this.value = this.construct();
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      throw this.syntaxError(error, isJson ? 'JSON' : 'YAML');
    }
  }

  /** Awaits a request that sends this document, and adds the line to a refusal that names a field. */
  async located<T>(request: Promise<T>): Promise<T> {
    try {
      return await request;
    } catch (error) {
      if (!(error instanceof AdminError && error.path)) throw error;
      throw this.errorIn(error.path, error.message, error);
    }
  }

  errorIn(field: FieldPath, message: string, cause?: Error): Error {
    return this.errorAt(offsetOf(field, this.events, this.source), message, cause);
  }

  private syntaxError({ mark, reason }: YAMLException, language: string): Error {
    const pasted = pastingFault(this.source);
    if (pasted) return this.errorAt(pasted.offset, pasted.fix);
    return this.errorAt(mark?.position ?? 0, `This is not valid ${language}: ${reason}`);
  }

  private checkScalars(isJson: boolean): void {
    for (const { path, offset, scalar, isKey } of places(this.events, this.source)) {
      if (isKey && !scalar)
        throw this.errorAt(offset, 'A key must be text. Put quotes around a value that starts with {.');
      if (scalar?.style !== SCALAR_STYLE.PLAIN || scalar.tagStart >= 0) continue;
      const written = this.source.slice(scalar.valueStart, scalar.valueEnd);
      const fault = (cause: string): Error => (offset < 0 ? this.errorIn(path, cause) : this.errorAt(offset, cause));
      if (isJson && !JSON_NUMBER.test(written) && !['true', 'false', 'null'].includes(written)) {
        throw fault('This is not valid JSON: a value is missing, or text is not in double quotes');
      }
      if (DOUBTFUL_NUMBER.test(written)) {
        throw fault(`${quote(formatPath(path))} could be a number or text. Write it as a plain decimal, or in quotes.`);
      }
    }
  }

  private construct(): JsonObject {
    const options = { source: this.source, schema: READING_SCHEMA, maxTotalMergeKeys: 1_000_000 };
    const [value, ...more] = constructFromEvents(this.events, options).filter((each) => each !== null);
    if (value === undefined) throw new Error(`${this.name} is empty.`);
    if (more.length > 0) throw new Error(`${this.name} holds ${more.length + 1} YAML documents. Give one at a time.`);
    if (!isJsonObject(value)) throw this.errorAt(0, 'Expected an object, with a field on each line such as `name: …`');
    if (
      this.events.some(({ type }) => type === EVENT_ID.ALIAS) &&
      aliasExcess(value, LIMITS.unpackedAdminBytes, MANIFEST_DEPTH)
    ) {
      const limits = `${formatBytes(LIMITS.unpackedAdminBytes)} or ${LIMITS.jsonDepth} levels`;
      throw new Error(`The YAML aliases in ${this.name} expand past the limit of ${limits}.`);
    }
    return value;
  }

  private errorAt(offset: number, message: string, cause?: Error): Error {
    const { line, column } = placeOf(this.source, offset);
    return new Error(`${this.name}:${line}:${column}: ${message}`, { cause });
  }
}
