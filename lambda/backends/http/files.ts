/** A file as an argument: its bytes in base64, alone or with a name and a type. */
import { isJsonObject, type Json } from '../../core/json';
import { MEDIA_TYPE } from './config';
import { refuseArgument } from './refusal';

export interface File {
  readonly content: Buffer;
  readonly filename?: string;
  readonly type?: string;
}

export function fileOf(argument: string, value: Json): File {
  if (!isJsonObject(value)) return { content: decodeBase64(argument, value) };
  const { content = null, filename, content_type: type } = value;
  if (filename != null && typeof filename !== 'string') refuseArgument(argument, "must have text as its 'filename'");
  if (type != null && (typeof type !== 'string' || !MEDIA_TYPE.test(type) || /[*\r\n]/.test(type))) {
    refuseArgument(argument, "must have a media type such as 'image/png' as its 'content_type'");
  }
  return { content: decodeBase64(argument, content), filename: filename || undefined, type: type ?? undefined };
}

/** Node skips what isn't base64, which would turn plain text into a corrupt file. */
export function decodeBase64(argument: string, value: Json): Buffer {
  const digits = typeof value === 'string' ? value.replace(/^data:[^,]*;base64,|[\r\n]/g, '') : undefined;
  if (digits === undefined || !/^[\w+/-]*={0,2}$/.test(digits) || digits.length % 4 === 1) {
    refuseArgument(argument, "must be the file's bytes in base64");
  }
  return Buffer.from(digits, 'base64');
}
