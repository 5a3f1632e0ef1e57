/** A span for each recorded call, sent after the reply. This module is loaded only if tracing is on. */
import type { TraceContext } from '../../core/caller';
import { randomId } from '../../core/digest';
import type { Platform } from '../../store/platform';
import type { CallFacts, RecordedMethod } from '../audit';
import { nameExcerpt } from '../calls/excerpt';
import { otlpExporter } from './otlp';
import type { Parent, Span } from './span';
import { invocationParent, xrayExporter } from './xray';

const NAME_ATTRIBUTES: Record<RecordedMethod, string> = {
  'tools/call': 'gen_ai.tool.name',
  'prompts/get': 'gen_ai.prompt.name',
  'resources/read': 'mcp.resource.uri',
};

export interface OpenSpan {
  /** Makes the backend's spans children of this one. */
  readonly context: TraceContext;
  end(isError: boolean): void;
}

export interface Tracer {
  start(facts: CallFacts): OpenSpan;
}

/** @param destination `xray`, or an OpenTelemetry collector's URL. */
export function createTracer({ settings, clock, background }: Platform, destination: string): Tracer {
  const toXray = destination === 'xray';
  const send = toXray ? xrayExporter(settings.name) : otlpExporter(destination, settings.name);
  const ended: Span[] = [];

  return {
    start(facts) {
      const fromClient = clientParent(facts.trace);
      const parent = fromClient ?? (toXray ? invocationParent() : undefined);
      const { traceId = randomId(16), sampled = true } = parent ?? {};
      const id = randomId(8);
      const startedAt = clock.now();
      const name = nameExcerpt(facts.toolName);
      // `tracestate` means nothing outside the trace that it came with.
      const { tracestate: _tracestate, ...outsideTheTrace } = facts.trace;
      return {
        context: {
          ...(fromClient ? facts.trace : outsideTheTrace),
          traceparent: `00-${traceId}-${id}-${sampled ? '01' : '00'}`,
        },
        end(isError) {
          if (!sampled) return;
          const attributes = {
            'mcp.method.name': facts.method,
            [NAME_ATTRIBUTES[facts.method]]: name,
            'mcpgw.toolkit': facts.toolkit.id,
            'mcpgw.caller': facts.caller.id,
            'mcpgw.request_id': facts.requestId,
          };
          const span = { traceId, id, parentId: parent?.spanId, name: `${facts.method} ${name}`, isError, attributes };
          if (ended.push({ ...span, startedAt, endedAt: clock.now() }) === 1)
            background.defer(() => send(ended.splice(0)));
        },
      };
    },
  };
}

/** The transport has already dropped a malformed `traceparent`. */
function clientParent({ traceparent = '' }: TraceContext): Parent | undefined {
  const [, traceId, spanId, flags = ''] = traceparent.split('-');
  return traceId ? { traceId, spanId, sampled: (Number.parseInt(flags, 16) & 1) === 1 } : undefined;
}
