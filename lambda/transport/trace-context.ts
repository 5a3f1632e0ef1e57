import type { TraceContext } from '../core/caller';
import { metaOf, type RpcRequest } from '../mcp/rpc';
import type { Incoming } from './incoming';

const TRACEPARENT = /^(?!ff)[\da-f]{2}-(?!0{32})[\da-f]{32}-(?!0{16})[\da-f]{16}-[\da-f]{2}$/;
const HEADER_VALUE = /^[\x20-\x7e]{1,8192}$/;

/** From `_meta`, or else from the headers. It goes on to backends as headers, so what is malformed is dropped. */
export function traceContext(incoming: Incoming, { params }: RpcRequest): TraceContext {
  const meta = metaOf(params);
  const read = (name: string, form: RegExp): string | undefined =>
    [meta[name], incoming.header(name)].find((value): value is string => typeof value === 'string' && form.test(value));
  const traceparent = read('traceparent', TRACEPARENT);
  const tracestate = traceparent && read('tracestate', HEADER_VALUE);
  const baggage = read('baggage', HEADER_VALUE);
  return {
    ...incoming.nextHop(),
    ...(traceparent && { traceparent }),
    ...(tracestate && { tracestate }),
    ...(baggage && { baggage }),
  };
}
