/** A body's bytes as text, in the charset that it declares. None is guessed. */
import { isUtf8 } from 'node:buffer';
import { quote } from '../core/names';
import { BackendError } from './backend-error';
import { charsetOf } from './media-type';

/** A byte order mark outranks the header: `charset=utf-16` alone doesn't say which end comes first. */
const MARKS = [
  { mark: [0xef, 0xbb, 0xbf], charset: 'utf-8' },
  { mark: [0xfe, 0xff], charset: 'utf-16be' },
  { mark: [0xff, 0xfe], charset: 'utf-16le' },
];
const utf8 = new TextDecoder();

/** Takes a body's pieces in turn, and then nothing to end it. */
export type PieceDecoder = (piece?: Buffer) => string;

export function decodeText(bytes: Buffer, contentType: string | undefined): string {
  const charset = declaredCharset(bytes, contentType);
  if (charset ? /^utf-?8$/i.test(charset) : isUtf8(bytes)) return utf8.decode(bytes);
  // Unless it streams, Node decodes windows-1252 as Latin-1, and so loses the euro sign and curly quotes.
  const decode = pieceDecoder(bytes, contentType);
  return decode(bytes) + decode();
}

export function pieceDecoder(start: Buffer, contentType: string | undefined): PieceDecoder {
  const charset = declaredCharset(start, contentType);
  const decoder = orRefuse(
    () => new TextDecoder(charset, { fatal: !charset }),
    `The backend answered in the charset ${quote(charset ?? '')}, which the gateway doesn't know.`,
  );
  const fault = charset ? `not valid ${quote(charset)}` : 'not UTF-8, and names no charset';
  return (piece) =>
    orRefuse(() => decoder.decode(piece, { stream: piece !== undefined }), `The backend's answer is ${fault}.`);
}

function declaredCharset(start: Buffer, contentType: string | undefined): string | undefined {
  return MARKS.find(({ mark }) => mark.every((byte, at) => start[at] === byte))?.charset ?? charsetOf(contentType);
}

function orRefuse<T>(work: () => T, refusal: string): T {
  try {
    return work();
  } catch {
    throw new BackendError(refusal);
  }
}

/** As much as can be shown in an error, where a spoilt character is better than nothing. Empty for binary data. */
export function legibleText(bytes: Buffer, contentType: string | undefined): string {
  let text: string;
  try {
    text = decodeText(bytes, contentType);
  } catch {
    text = bytes.toString();
  }
  return text.includes('\0') ? '' : text;
}
