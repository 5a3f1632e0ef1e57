/** Calls an HTTP API, and gives its answer the content block that suits its media type. */

import { isUtf8 } from 'node:buffer';
import type { Json, JsonObject } from '../../core/json';
import { textResult } from '../../mcp/rpc';
import type { OutboundResponse } from '../../outbound/egress';
import { failureOf, statusLine } from '../../outbound/failed-response';
import { essenceOf } from '../../outbound/media-type';
import type { Executor, ToolExecution } from '../backend';
import { resultOfText } from '../results';
import { AnswerText } from './answer-text';
import type { HttpConfig } from './config';
import { buildRequest } from './request';
import { shownHeaders, withoutUserInfo } from './shown-headers';
import { isStream, readStream } from './streams';

const TEXT_TYPE = /^text\/|[/+](json|xml|yaml|csv|javascript)$/;
const BINARY_TYPE = /^(image|audio|video|font)\/|[/+-](octet-stream|pdf|g?zip|protobuf|cbor|msgpack)$/;
/** Model APIs refuse a whole conversation that holds any other, or one whose bytes aren't of its type. */
const MODEL_IMAGE_TYPE = /^image\/(png|jpeg|gif|webp)$/;
const STILL_OPEN = 'The stream was still open when time ran out. This is what had arrived.';

export function createHttpExecutor(): Executor<HttpConfig> {
  return {
    async call(execution) {
      const { tool, config, egress, trace, signal } = execution;
      const response = await egress.request({ ...buildRequest(tool, config, execution.arguments), trace, signal });
      if (response.status >= 300) throw await failureOf(response, egress.redactor);
      const text = new AnswerText(response, egress.redactor);
      const { bytes, isOpen } = await read(execution, response, text);
      const long = text.end(bytes);
      const result = long ? { content: [long] } : await wholeResult(execution, response, bytes, text);

      const notes = config.result === 'mcp' ? [] : [...(isOpen ? [STILL_OPEN] : []), ...shownHeaders(response)];
      if (notes.length === 0) return result;
      return { ...result, content: [...(result.content as Json[]), { type: 'text', text: notes.join('\n') }] };
    },
  };
}

function promisesJson({ config, tool }: ToolExecution): boolean {
  return config.result === 'mcp' || tool.listed.outputSchema !== undefined;
}

/** What needs no parsing and is labelled as text may go to `text` as it arrives. */
async function read(
  execution: ToolExecution,
  response: OutboundResponse,
  text: AnswerText,
): Promise<{ bytes: Buffer; isOpen?: boolean }> {
  if (promisesJson(execution)) return { bytes: await response.bytes() };
  if (isStream(response)) return readStream(response, execution.signal);
  const isLabelledText = TEXT_TYPE.test(essenceOf(response.headers['content-type']));
  return { bytes: await (isLabelledText ? response.bytesLeftBy((piece) => text.add(piece)) : response.bytes()) };
}

async function wholeResult(
  execution: ToolExecution,
  response: OutboundResponse,
  bytes: Buffer,
  text: AnswerText,
): Promise<JsonObject> {
  if (promisesJson(execution)) return resultOfText(execution, text.whole(bytes));
  if (bytes.length > 0) {
    return isText(essenceOf(response.headers['content-type']), bytes)
      ? resultOfText(execution, text.whole(bytes))
      : binaryResult(execution, response, bytes);
  }
  const { location } = response.headers;
  return textResult(statusLine(response.status) + (location ? `\nLocation: ${withoutUserInfo(location)}` : ''));
}

async function binaryResult(
  execution: ToolExecution,
  { headers }: OutboundResponse,
  bytes: Buffer,
): Promise<JsonObject> {
  const { toolkit, tool } = execution;
  const label = essenceOf(headers['content-type']);
  const type = label.startsWith('image/') ? ((await imageTypeOf(bytes)) ?? label) : label;
  const data = bytes.toString('base64');
  if (MODEL_IMAGE_TYPE.test(type)) return { content: [{ type: 'image', data, mimeType: type }] };
  if (type.startsWith('audio/')) return { content: [{ type: 'audio', data, mimeType: type }] };
  // Not the backend's URL, which is private and may hold a credential.
  const uri = `mcpgw://${toolkit.id}/${tool.name}/${encodeURIComponent(execution.requestId)}`;
  return {
    content: [{ type: 'resource', resource: { uri, mimeType: type || 'application/octet-stream', blob: data } }],
  };
}

async function imageTypeOf(bytes: Buffer): Promise<string | undefined> {
  const { filetypemime } = await import('magic-bytes.js');
  return filetypemime(bytes).find((type) => type.startsWith('image/'));
}

/** APIs coin types such as `application/vnd.github.diff`; for those, and for none, the bytes decide. */
function isText(type: string, bytes: Buffer): boolean {
  return TEXT_TYPE.test(type) || (!BINARY_TYPE.test(type) && isUtf8(bytes) && !bytes.includes(0));
}
