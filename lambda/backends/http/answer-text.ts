/** Decodes an answer that is text: whole, or a piece at a time as it arrives. */
import type { JsonObject } from '../../core/json';
import { LongText } from '../../core/long-text';
import { BackendError } from '../../outbound/backend-error';
import { statusLine } from '../../outbound/failed-response';
import type { OutboundResponse } from '../../outbound/messages';
import { decodeText, legibleText, type PieceDecoder, pieceDecoder } from '../../outbound/text';
import { excerpt } from '../../secrets/excerpt';
import type { Redactor } from '../../secrets/redactor';

export class AnswerText {
  private begun?: { readonly start: Buffer; readonly decode: PieceDecoder; readonly text: LongText };

  constructor(
    private readonly response: OutboundResponse,
    private readonly redactor: Redactor,
  ) {}

  whole(bytes: Buffer): string {
    return this.explaining(bytes, () => decodeText(bytes, this.response.headers['content-type']));
  }

  add(bytes: Buffer): void {
    this.explaining(this.begun?.start ?? bytes, () => {
      const type = this.response.headers['content-type'];
      this.begun ??= { start: bytes, decode: pieceDecoder(bytes, type), text: new LongText() };
      this.begun.text.add(this.begun.decode(bytes));
    });
  }

  /** The pieces and `rest` as a text block. Undefined if there were no pieces. */
  end(rest: Buffer): JsonObject | undefined {
    if (!this.begun) return undefined;
    const { start, decode, text } = this.begun;
    text.add(this.explaining(start, () => decode(rest) + decode()));
    return text.toBlock();
  }

  private explaining<T>(start: Buffer, decode: () => T): T {
    try {
      return decode();
    } catch (error) {
      const { status, headers } = this.response;
      const shown = excerpt(legibleText(start, headers['content-type']), this.redactor);
      const outcome = `The call itself succeeded, with ${statusLine(status)}${shown ? `: ${shown}` : '.'}`;
      throw new BackendError(`${(error as Error).message} ${outcome}`);
    }
  }
}
