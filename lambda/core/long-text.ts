/**
 * A text block that arrived in pieces. Its `text` is a string like any other, but V8 copies the pieces into one the first
 * time that it is read, and for megabytes that stalls a shared process. So what runs on every call reads the pieces.
 */
import type { JsonObject } from './json';

const ofBlock = new WeakMap<JsonObject, LongText>();

export class LongText {
  /** None parts a surrogate pair. */
  readonly pieces: string[] = [];
  /** As UTF-8. */
  bytes = 0;

  static of(block: JsonObject): LongText | undefined {
    return ofBlock.get(block);
  }

  add(piece: string): void {
    this.pieces.push(piece);
    this.bytes += Buffer.byteLength(piece);
  }

  toBlock(): JsonObject {
    // Unlike `join`, `+` copies nothing yet.
    const block = Object.freeze({ type: 'text', text: this.pieces.reduce((text, piece) => text + piece, '') });
    ofBlock.set(block, this);
    return block;
  }

  /** More than `length` of it, if it has more. */
  start(length: number): string {
    let start = '';
    for (const piece of this.pieces) if (start.length <= length) start += piece;
    return start;
  }

  includes(part: string): boolean {
    let before = '';
    return this.pieces.some((piece) => {
      const seam = before + piece.slice(0, part.length);
      before = (before + piece.slice(-part.length)).slice(-part.length);
      return seam.includes(part) || piece.includes(part);
    });
  }
}
