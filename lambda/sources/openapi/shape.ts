/** What a schema says once `$ref` and `allOf` are followed: its parts, and the properties that they add up to. */
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { listAt, type OpenApiDocument, objectAt, textsAt } from './document';

export class Shape {
  /** The schema itself, then all that it includes. */
  readonly parts: readonly JsonObject[];

  /** @param through The keywords to follow besides `$ref`. */
  constructor(
    private readonly document: OpenApiDocument,
    schema: Json | undefined,
    through: readonly string[] = ['allOf'],
  ) {
    const parts = new Set([objectAt(schema)]);
    for (const part of parts) {
      const included = through.flatMap((keyword) => listAt(part[keyword]));
      if (typeof part.$ref === 'string') included.push(document.resolve(part.$ref));
      document.spend(1 + included.length);
      for (const each of included) if (isJsonObject(each)) parts.add(each);
    }
    this.parts = [...parts];
  }

  /** The value of a keyword in the nearest part that has it. */
  get(keyword: string): Json | undefined {
    return this.parts.find((part) => part[keyword] !== undefined)?.[keyword];
  }

  hasType(type: string): boolean {
    return [this.get('type')].flat().includes(type);
  }

  /** Each property's schemas, one for each part that describes it. */
  properties(): Map<string, Json[]> {
    const properties = new Map<string, Json[]>();
    for (const part of this.parts) {
      for (const [name, schema] of Object.entries(objectAt(part.properties))) {
        this.document.spend();
        if (!properties.has(name)) properties.set(name, []);
        properties.get(name)?.push(schema as Json);
      }
    }
    return properties;
  }

  required(): Set<string> {
    const names = this.parts.flatMap((part) => textsAt(part.required));
    this.document.spend(names.length);
    return new Set(names);
  }

  /** The properties that the server sets, which a request neither needs nor should hold. */
  readOnly(): Set<string> {
    const isReadOnly = (schema: Json): boolean => new Shape(this.document, schema).isReadOnly();
    return new Set([...this.properties()].filter(([, schemas]) => schemas.some(isReadOnly)).map(([name]) => name));
  }

  isReadOnly(): boolean {
    // OpenAPI 3.1 makes a $ref nullable by a choice between it and null.
    const choices = listAt(this.get('oneOf') ?? this.get('anyOf')).filter((each) => objectAt(each).type !== 'null');
    return (
      (this.get('readOnly') ?? (choices.length === 1 && new Shape(this.document, choices[0]).get('readOnly'))) === true
    );
  }
}
