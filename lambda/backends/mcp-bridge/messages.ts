/** Reads what an upstream sends: JSON-RPC messages, alone or as server-sent events. */
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { isJsonObject, type Json, parseJson } from '../../core/json';
import { formatBytes, LIMITS } from '../../core/limits';
import { makeRoomFor } from '../../core/memory';
import type { RpcMessage } from '../../mcp/rpc';
import { BackendError } from '../../outbound/backend-error';

/** The server answered, but not as MCP says, or not in the revision that was tried. */
export class NotMcp extends BackendError {}

/** Where a stream has got to, for resuming it. */
export interface Cursor {
  lastEventId?: string;
  retryMs?: number;
}

/** One message, or the members of a batch. */
export function parseMessages(text: string): RpcMessage[] {
  let value: Json;
  makeRoomFor(text);
  try {
    value = parseJson(text, "The MCP server's answer");
  } catch (error) {
    throw new NotMcp((error as Error).message);
  }
  makeRoomFor(text);
  return (Array.isArray(value) ? value : [value]).map(toMessage);
}

function toMessage(value: Json): RpcMessage {
  if (isJsonObject(value) && value.jsonrpc === '2.0') {
    const { method, params, result, error } = value;
    if (typeof method === 'string' && (params == null || isJsonObject(params))) {
      return { ...value, params: params ?? undefined } as RpcMessage;
    }
    // Some servers write the unused member as null.
    if (method === undefined && (error == null ? isJsonObject(result) : isErrorBody(error))) return value as RpcMessage;
  }
  throw new NotMcp("The MCP server's answer is not a JSON-RPC message");
}

function isErrorBody(error: Json): boolean {
  return isJsonObject(error) && Number.isInteger(error.code) && typeof error.message === 'string';
}

/** Each event is held to the result limit; the stream as a whole may be endless. */
export async function* readEvents(chunks: AsyncIterable<Buffer>, cursor: Cursor): AsyncGenerator<EventSourceMessage> {
  const decoder = new TextDecoder();
  const events: EventSourceMessage[] = [];
  const parser = createParser({
    maxBufferSize: LIMITS.resultBytes,
    onEvent: (event) => events.push(event),
    onRetry: (ms) => {
      cursor.retryMs = ms;
    },
    onError: (error) => {
      if (error.type === 'max-buffer-size-exceeded') throw tooLarge();
    },
  });
  for await (const chunk of chunks) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    for (const event of events.splice(0)) {
      if (Buffer.byteLength(event.data) > LIMITS.resultBytes) throw tooLarge();
      cursor.lastEventId = event.id ?? cursor.lastEventId;
      yield event;
    }
  }
}

/** None for an event that only carries an id or a keep-alive such as `ping`, or that is of a kind MCP doesn't define. */
export function messagesOf({ event = 'message', data }: EventSourceMessage): RpcMessage[] {
  return event === 'message' && /^\s*[[{]/.test(data) ? parseMessages(data) : [];
}

function tooLarge(): BackendError {
  return new BackendError(`The MCP server sent a message larger than the limit of ${formatBytes(LIMITS.resultBytes)}`);
}
