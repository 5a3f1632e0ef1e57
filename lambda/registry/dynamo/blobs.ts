/** Immutable JSON values in the tools table, named by their content and epoch, and owned by an incarnation. */
import { LRUCache } from 'lru-cache';
import { digest } from '../../core/digest';
import { GatewayError } from '../../core/errors';
import { parseJson, stringifyJson } from '../../core/json';
import { weighJson } from '../../core/memory';
import type { Store } from '../../store/store';
import type { Key } from '../../store/tables';

/** 132 bits of a value's hash. */
export type Ref = string;

export interface BlobItem extends Key {
  readonly text?: string;
  /** A value too large for one item is in this many others, as `bytes`. */
  readonly parts?: number;
  readonly bytes?: Uint8Array;
  /** Absent for 0. */
  readonly epoch?: number;
}

/** A partition takes 1 MB of writes a second, and a toolkit may be 32. */
const SHARDS = 16;
/** Holds any one tool, and is under the 400 KB of an item even as base64, which is how some emulators count. */
const ITEM_BYTES = 280_000;
const CACHED_CHARACTERS = 4_000_000;
const ENTRY_OVERHEAD = 200;

export function blobPartitions(incarnation: string): string[] {
  return Array.from({ length: SHARDS }, (_, shard) => `${incarnation}#${shard}`);
}

export function refOf(text: string): Ref {
  return digest(text).slice(0, 22);
}

export function refIn({ sk }: Key): Ref {
  return sk.split('#')[0] as Ref;
}

/** Values on their way to the table. Their refs are known at once, and may be used once `Blobs.write` is done. */
export class BlobBatch {
  readonly values = new Map<Ref, { text: string; value: object }>();

  constructor(
    readonly incarnation: string,
    readonly epoch: number,
  ) {}

  add(value: object): Ref {
    const text = stringifyJson(value);
    const ref = refOf(this.epoch ? `${this.epoch}#${text}` : text);
    this.values.set(ref, { text, value });
    return ref;
  }
}

export class Blobs {
  private readonly cache = new LRUCache<string, object>({ maxSize: CACHED_CHARACTERS });
  /** Outlasts `cache`, so that a large write which loses a race doesn't store its definitions again. */
  private readonly written = new LRUCache<string, true>({ maxSize: 20_000, sizeCalculation: () => 1 });

  constructor(private readonly store: Store) {}

  async read<T extends object>(incarnation: string, ref: Ref): Promise<T> {
    const cached = this.cache.get(incarnation + ref);
    if (cached) return cached as T;

    const { text: whole, parts = 0 } = await this.item(keyOf(incarnation, ref));
    const pieces = Array.from({ length: parts }, (_, part) => this.item(keyOf(incarnation, ref, part + 1)));
    const text = whole ?? Buffer.concat((await Promise.all(pieces)).map(({ bytes }) => bytes as Uint8Array)).toString();
    // It may be too large for `cache`, and a rollback is about to add it to a batch.
    if (parts > 0) this.written.set(incarnation + ref, true);
    return this.remember(incarnation + ref, parseJson(text, 'A stored definition', Infinity) as T, text);
  }

  /** @param others More items for the tools table, to share the request. */
  async write({ incarnation, epoch, values }: BlobBatch, others: readonly Key[]): Promise<void> {
    const fresh = [...values].filter(
      ([ref]) => !this.cache.has(incarnation + ref) && !this.written.has(incarnation + ref),
    );
    const items = fresh.flatMap(([ref, { text }]) => itemsOf(incarnation, ref, text));
    await this.store.putMany('tools', [...items.map((item) => ({ ...item, epoch: epoch || undefined })), ...others]);
    for (const [ref, { text, value }] of fresh) {
      this.written.set(incarnation + ref, true);
      this.remember(incarnation + ref, value, text);
    }
  }

  private remember<T extends object>(id: string, value: T, text: string): T {
    const first = this.cache.get(id);
    if (!first) this.cache.set(id, value, { size: weighJson(text) + ENTRY_OVERHEAD });
    return (first as T) ?? value;
  }

  private async item(key: Key): Promise<BlobItem> {
    const item = await this.store.get<BlobItem>('tools', key);
    if (!item) throw new GatewayError('internal', `The tools table has lost the item ${key.pk} ${key.sk}`);
    return item;
  }
}

function keyOf(incarnation: string, ref: Ref, part = 0): Key {
  return { pk: `${incarnation}#${(ref.charCodeAt(0) + part) % SHARDS}`, sk: part ? `${ref}#${part}` : ref };
}

function itemsOf(incarnation: string, ref: Ref, text: string): BlobItem[] {
  if (Buffer.byteLength(text) <= ITEM_BYTES) return [{ ...keyOf(incarnation, ref), text }];
  const bytes = Buffer.from(text);
  const parts = Array.from({ length: Math.ceil(bytes.length / ITEM_BYTES) }, (_, part) => ({
    ...keyOf(incarnation, ref, part + 1),
    bytes: bytes.subarray(part * ITEM_BYTES, (part + 1) * ITEM_BYTES),
  }));
  return [{ ...keyOf(incarnation, ref), parts: parts.length }, ...parts];
}
