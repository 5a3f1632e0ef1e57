/** One finished call. It names the call and never holds its arguments or result. */
export interface Span {
  readonly traceId: string;
  readonly id: string;
  readonly parentId?: string;
  readonly name: string;
  readonly startedAt: number;
  readonly endedAt: number;
  readonly isError: boolean;
  readonly attributes: Readonly<Record<string, string>>;
}

export type SpanExporter = (spans: readonly Span[]) => Promise<void>;

/** The place in a trace under which a span goes. */
export interface Parent {
  readonly traceId: string;
  readonly spanId?: string;
  readonly sampled: boolean;
}
