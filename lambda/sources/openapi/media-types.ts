import type { Json, JsonObject } from '../../core/json';
import { listAt, type OpenApiDocument, objectAt, Unservable } from './document';

export const FORM = 'application/x-www-form-urlencoded';
export const MULTIPART = 'multipart/form-data';

/** What a body can be sent as, in order of preference. */
export const BODY_KINDS = ['json', 'form', 'multipart', 'text', 'bytes'] as const;
export type BodyKind = (typeof BODY_KINDS)[number];

export function essenceOf(type: string): string {
  return (type.split(';', 1)[0] as string).trim().toLowerCase();
}

export function kindOf(type: string): BodyKind | undefined {
  if (type.length > 256) return undefined;
  const essence = essenceOf(type);
  if (!/^[\w.+*-]+\/[\w.+*-]+$/.test(essence) || /[^\x20-\x7e]|\$\{/.test(type)) return undefined;
  if (/[/+]json$/.test(essence)) return 'json';
  if (essence === FORM) return 'form';
  if (essence.startsWith('multipart/')) return essence === MULTIPART ? 'multipart' : undefined;
  return /^text\/|[/+-](xml|yaml|ndjson|jsonl|graphql|sql|jwt)$/.test(essence) ? 'text' : 'bytes';
}

/** The type to ask for, if the operation answers in JSON but not as `application/json`, which is asked for anyway. */
export function acceptedType(document: OpenApiDocument, operation: JsonObject): string | undefined {
  const offered =
    document.version === '2.0'
      ? listAt(operation.produces ?? document.root.produces)
      : successTypes(document, operation);
  document.spend(offered.length);
  const json = offered.filter((type): type is string => typeof type === 'string' && kindOf(type) === 'json');
  return json.some((type) => essenceOf(type) === 'application/json')
    ? undefined
    : json.find((type) => !type.includes('*'));
}

function successTypes(document: OpenApiDocument, operation: JsonObject): Json[] {
  return Object.entries(objectAt(operation.responses)).flatMap(([status, response]) => {
    document.spend();
    try {
      return status.startsWith('2') ? Object.keys(objectAt(document.follow(response).content)) : [];
    } catch (error) {
      // A call needs nothing else from a response's description.
      if (error instanceof Unservable) return [];
      throw error;
    }
  });
}
