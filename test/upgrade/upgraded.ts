import { cpSync } from 'node:fs';
import { ManualClock } from '../support/clock';
import { startGateway } from '../support/gateway';
import { tempFolder } from '../support/processes';
import type { Backends } from './backends';
import { ask, type Exchange, type Question, titleOf } from './exchanges';
import { expectedBody } from './expected';
import { type Release, SETTINGS } from './release';

export type Upgraded = Awaited<ReturnType<typeof startUpgraded>>;

/** This checkout's gateway on a copy of a release's data folder, a second after that release stopped. */
export async function startUpgraded(release: Release, backends: Backends) {
  const copy = tempFolder();
  cpSync(release.data, copy.path, { recursive: true });
  const clock = new ManualClock();
  clock.advance(release.facts.writtenAt + 1_000 - clock.now());
  const gateway = await startGateway(SETTINGS, { data: copy.path, clock, functions: backends.functions });
  const { url, admin, logs, settle, database } = gateway;
  return {
    url,
    admin,
    logs,
    settle,
    database,
    clock,
    connect: gateway.connect.bind(gateway),
    ask: (question: Question) => ask(url, backends, question),
    /** The answer may gain fields. What a backend receives may not differ at all. */
    async expectSame(exchange: Exchange) {
      const { question, answer } = exchange;
      const { status, body, backends: received } = await ask(url, backends, question);
      const title = titleOf(question);
      expect({ title, status, body }).toMatchObject({ title, status: answer.status, body: expectedBody(exchange) });
      expect({ title, received }).toEqual({ title, received: answer.backends });
    },
    async close() {
      await gateway.close();
      copy.close();
    },
  };
}
