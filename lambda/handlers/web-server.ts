/** What a Web Function asks of the server inside it. */
import { finished } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import type { FastifyInstance } from 'fastify';
import type { Platform } from '../store/platform';

/** Lambda kills the process one second after SIGTERM. */
const NOTICE_MS = 900;
const UNWIND_MS = 500;
const SWEEP_MS = 10;

/** Lambda sends all of a request before it reads any of the response, so an early refusal of a large body would hang. */
export function answerAfterRequest(app: FastifyInstance): void {
  app.addHook('onSend', ({ raw }, _reply, _payload, done) => {
    if (raw.complete) done();
    else finished(raw.resume(), () => done());
  });
}

/** Closing the app rotates its streams and stops its calls. Their last bytes and records then get what time there is. */
export function stopWhenTold(app: FastifyInstance, { background, log }: Pick<Platform, 'background' | 'log'>): void {
  async function stop(exitCode: number): Promise<void> {
    // A connection stays open after its response, and would keep the server from closing.
    setInterval(() => app.server.closeIdleConnections(), SWEEP_MS);
    const closed = app.close();
    // A call whose client has gone holds no connection, and defers its record only once it has unwound.
    const stopped = Promise.all([closed, delay(UNWIND_MS)]).then(() => background.settle());
    const isLate = await Promise.race([stopped, delay(NOTICE_MS, true)]);
    if (isLate) log.warn('The process was stopped with work under way');
    process.exit(exitCode);
  }
  process.on('SIGTERM', () => void stop(0));
  // A handler's forgotten promise must not end the calls of everyone else.
  process.on('unhandledRejection', (err) => log.error({ err }, 'A promise failed, and nothing was waiting for it'));
  process.on('uncaughtException', (err) => {
    log.error({ err }, 'An error was thrown outside any request, so the process stops');
    void stop(1);
  });
}
