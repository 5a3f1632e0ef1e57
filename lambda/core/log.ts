import pino from 'pino';

const INFO = 30;

export type Log = Pick<pino.Logger, 'info' | 'warn' | 'error'>;

/**
 * One JSON object a line. Writes are synchronous because Lambda freezes a process with its buffers unflushed.
 * @param context Fields for every warning and error. Lines of metrics go without, since their bytes are a call's cost.
 */
export function createLog(
  level: pino.LevelWithSilent = 'info',
  destination: pino.DestinationStream = pino.destination({ sync: true }),
  context: object = {},
): Log {
  return pino(
    {
      level,
      base: null,
      mixin: (_fields, severity) => (severity > INFO ? { ...context } : {}),
      messageKey: 'message',
      timestamp: () => `,"timestamp":"${new Date().toISOString()}"`,
      formatters: { level: (label) => ({ level: label.toUpperCase() }) },
      serializers: { err: describe },
    },
    destination,
  );
}

/** The same log, which also tells `onError` of each error. */
export function watchErrors(log: Log, onError: () => void): Log {
  return {
    info: log.info.bind(log),
    warn: log.warn.bind(log),
    error(...line: Parameters<Log['error']>) {
      log.error(...line);
      onError();
    },
  } as Log;
}

/** Errors from HTTP and AWS clients hold their request, credentials included, so only these fields are logged. */
function describe(error: Error): object {
  const { name, message, stack, cause } = error;
  return { name, message, stack, cause: cause ? describe(cause as Error) : undefined };
}
