/** A body's bytes as text, in the charset that it declares. None is guessed. */
import { isUtf8 } from 'node:buffer';
import { quote } from '../core/names';
import { BackendError } from './backend-error';
import { charsetOf } from './media-type';

/** A byte order mark outranks the header: `charset=utf-16` alone doesn't say which end comes first. */
const MARKS = new Map([
  ['efbbbf', 'utf-8'],
  ['feff', 'utf-16be'],
  ['fffe', 'utf-16le'],
]);

export function decodeText(bytes: Buffer, contentType: string | undefined): string {
  const charset =
    MARKS.get(bytes.toString('hex', 0, 3)) ?? MARKS.get(bytes.toString('hex', 0, 2)) ?? charsetOf(contentType);
  if (!charset && !isUtf8(bytes)) throw new BackendError("The backend's answer is not UTF-8, and names no charset.");
  if (!charset || /^utf-?8$/i.test(charset)) return new TextDecoder().decode(bytes);
  try {
    // Unless it streams, Node decodes windows-1252 as Latin-1, and so loses the euro sign and curly quotes.
    const decoder = new TextDecoder(charset);
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    throw new BackendError(`The backend answered in the charset ${quote(charset)}, which the gateway doesn't know.`);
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
