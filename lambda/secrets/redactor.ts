import { ExactNumber, isJsonObject, type Json, type JsonObject } from '../core/json';
import { LongText } from '../core/long-text';
import { makeRoomFor } from '../core/memory';
import { echoTest, type IsEcho, type Watched } from './echoes';
import { byteSpellingsOf, spellingsOf } from './spellings';
import { type Sent, standingOf } from './standing';

const REDACTED = '[redacted]';
const SHORTEST = 4;
const LABEL_LENGTH = 100;

type Medium = 'result' | 'error' | 'bytes';

interface Rule {
  readonly spelling: string;
  readonly isEcho?: IsEcho;
}

/** Takes the credentials that were sent to a backend out of what it answers, and leaves its data as it is. */
export class Redactor {
  private readonly watched = new Map<string, Watched>();
  private rules: Partial<Record<Medium, readonly Rule[]>> = {};

  /** For what is a credential beyond doubt. */
  add(credential: string, label = 'authorization'): void {
    this.watch(credential, true, label);
  }

  /** For what may be one. `encoded` is how it was written in the request. */
  consider(sent: Sent, encoded = sent.value): void {
    const standing = standingOf(sent);
    if (standing === 'data') return;
    for (const value of new Set([sent.value, encoded])) this.watch(value, standing === 'credential', sent.name);
  }

  /** For an error's message. Redact before cutting text short, or half a credential may remain. */
  text(text: string): string {
    return this.redact(text, 'error');
  }

  /** For results and notifications. */
  json<T extends Json | undefined>(value: T): T {
    if (this.watched.size === 0) return value;
    return this.deep(value, isJsonObject(value) && value.isError === true ? 'error' : 'result') as T;
  }

  /** For an error's details. */
  errorJson<T extends Json | undefined>(value: T): T {
    return this.deep(value, 'error') as T;
  }

  private watch(value: string, isCredential: boolean, label: string): void {
    if (value.length < SHORTEST) return;
    const watched = this.watched.get(value) ?? { value, isCredential, labels: new Set() };
    watched.isCredential ||= isCredential;
    if (label) watched.labels.add(label);
    this.watched.set(value, watched);
    this.rules = {};
  }

  /** Longest first, as one may contain another. */
  private rulesFor(medium: Medium): readonly Rule[] {
    this.rules[medium] ??= [...this.watched.values()]
      .flatMap((watched) => {
        const isEcho = echoTest(watched, medium === 'error');
        const spellings = (medium === 'bytes' ? byteSpellingsOf : spellingsOf)(watched.value);
        return spellings.map((spelling) => ({ spelling, isEcho }));
      })
      .sort((a, b) => b.spelling.length - a.spelling.length);
    return this.rules[medium];
  }

  /** @param field The name of the field that holds the text, which labels it as it would in JSON. */
  private redact(text: string, medium: Medium, field?: string): string {
    let rest = text;
    for (const { spelling, isEcho } of this.rulesFor(medium)) {
      if (!rest.includes(spelling)) continue;
      rest = rest.replaceAll(spelling, (found, at: number, all: string) => {
        const start = Math.max(0, at - LABEL_LENGTH);
        const before = (field && start === 0 ? `"${field.slice(-LABEL_LENGTH)}":"` : '') + all.slice(start, at);
        if (isEcho && !isEcho(before, all.charAt(at + found.length))) return found;
        // Binary formats count their bytes, and a number in JSON has no quotes of its own.
        if (medium === 'bytes') return REDACTED.padEnd(found.length, '*').slice(0, found.length);
        return /^\d+$/.test(found) && /[^\\]": ?$/.test(before) ? `"${REDACTED}"` : REDACTED;
      });
    }
    return rest;
  }

  private inBase64(encoded: string): string {
    // What claims to be base64 may be the credential itself. A short one would be there by chance.
    if (this.rulesFor('result').some(({ spelling, isEcho }) => !isEcho && encoded.includes(spelling))) {
      return Buffer.from(REDACTED).toString('base64');
    }
    makeRoomFor(encoded);
    const bytes = Buffer.from(encoded, 'base64');
    if (!this.rulesFor('bytes').some(({ spelling }) => bytes.includes(spelling, 0, 'latin1'))) return encoded;
    const text = bytes.toString('latin1');
    const redacted = this.redact(text, 'bytes');
    if (redacted === text) return encoded;
    bytes.write(redacted, 'latin1');
    makeRoomFor(encoded);
    return bytes.toString('base64');
  }

  private isCleanLongText(block: JsonObject, medium: Medium): boolean {
    const text = LongText.of(block);
    return text !== undefined && !this.rulesFor(medium).some(({ spelling }) => text.includes(spelling));
  }

  /** Copies only what holds a credential: a large result has no room for a second self. */
  private deep(value: Json | undefined, medium: Medium, field?: string): Json | undefined {
    // A content block's `type` is the protocol's word, even if it is also someone's password.
    if (typeof value === 'string') return this.redact(value, field === 'type' ? 'result' : medium, field);
    if (typeof value === 'number' || value instanceof ExactNumber) {
      const digits = String(value);
      return this.watched.has(digits) && this.redact(digits, medium, field) !== digits ? REDACTED : value;
    }
    if (!Array.isArray(value) && !isJsonObject(value)) return value;

    if (!Array.isArray(value) && this.isCleanLongText(value, medium)) return value;

    const members = value as Record<string | number, Json | undefined>;
    const binary = Array.isArray(value) ? undefined : binaryField(value);
    let copy: typeof members | undefined;
    let renames = false;
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      const isNamed = typeof key === 'string';
      renames ||= isNamed && this.redact(key, 'result') !== key;
      const redacted =
        key === binary ? this.inBase64(members[key] as string) : this.deep(members[key], medium, isNamed ? key : field);
      if (redacted === members[key]) continue;
      copy ??= (Array.isArray(value) ? [...value] : { ...value }) as typeof members;
      copy[key] = redacted;
    }
    if (!renames) return copy ?? value;
    return Object.fromEntries(Object.entries(copy ?? value).map(([key, each]) => [this.redact(key, 'result'), each]));
  }
}

/** The field in which an image, a sound or a resource has its bytes. */
function binaryField({ type, data, uri, blob }: JsonObject): string | undefined {
  if (typeof blob === 'string' && typeof uri === 'string') return 'blob';
  return typeof data === 'string' && (type === 'image' || type === 'audio') ? 'data' : undefined;
}
