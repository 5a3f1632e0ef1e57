/** Calls an HTTP API, and gives its answer the content block that suits its media type. */

import { isUtf8 } from 'node:buffer';
import type { JsonObject } from '../../core/json';
import { textResult } from '../../mcp/rpc';
import { BackendError } from '../../outbound/backend-error';
import type { OutboundResponse } from '../../outbound/egress';
import { failureOf, statusLine } from '../../outbound/failed-response';
import { essenceOf } from '../../outbound/media-type';
import { decodeText, legibleText } from '../../outbound/text';
import { excerpt } from '../../secrets/excerpt';
import type { Executor, ToolExecution } from '../backend';
import { resultOfText } from '../results';
import type { HttpConfig } from './config';
import { buildRequest } from './request';

const TEXT_TYPE = /^text\/|[/+](json|xml|yaml|csv|javascript)$/;
const BINARY_TYPE = /^(image|audio|video|font)\/|[/+-](octet-stream|pdf|g?zip|protobuf|cbor|msgpack)$/;

export function createHttpExecutor(): Executor<HttpConfig> {
  return {
    async call(execution) {
      const { tool, config, egress, trace, signal } = execution;
      const response = await egress.request({ ...buildRequest(tool, config, execution.arguments), trace, signal });
      if (response.status >= 300) throw await failureOf(response, egress.redactor);
      return resultOf(execution, response, await response.bytes());
    },
  };
}

function resultOf(execution: ToolExecution, response: OutboundResponse, bytes: Buffer): JsonObject {
  const { status, headers } = response;
  const { toolkit, tool, config } = execution;
  const type = essenceOf(headers['content-type']);
  const promisesJson = config.result === 'mcp' || tool.listed.outputSchema !== undefined;
  if (bytes.length === 0 && !promisesJson) {
    return textResult(statusLine(status) + (headers.location ? `\nLocation: ${headers.location}` : ''));
  }
  if (promisesJson || isText(type, bytes)) return resultOfText(execution, textOf(execution, response, bytes));

  const data = bytes.toString('base64');
  const kind = type.split('/')[0];
  if (kind === 'image' || kind === 'audio') return { content: [{ type: kind, data, mimeType: type }] };
  // Not the backend's URL, which is private and may hold a credential.
  const uri = `mcpgw://${toolkit.id}/${tool.name}/${encodeURIComponent(execution.requestId)}`;
  return {
    content: [{ type: 'resource', resource: { uri, mimeType: type || 'application/octet-stream', blob: data } }],
  };
}

function textOf({ egress }: ToolExecution, { status, headers }: OutboundResponse, bytes: Buffer): string {
  try {
    return decodeText(bytes, headers['content-type']);
  } catch (error) {
    const start = excerpt(legibleText(bytes, headers['content-type']), egress.redactor);
    const outcome = `The call itself succeeded, with ${statusLine(status)}${start ? `: ${start}` : '.'}`;
    throw new BackendError(`${(error as Error).message} ${outcome}`);
  }
}

/** APIs coin types such as `application/vnd.github.diff`; for those, and for none, the bytes decide. */
function isText(type: string, bytes: Buffer): boolean {
  return TEXT_TYPE.test(type) || (!BINARY_TYPE.test(type) && isUtf8(bytes) && !bytes.includes(0));
}
