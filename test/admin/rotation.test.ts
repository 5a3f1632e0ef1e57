/** A secret's writer may stop at any point. Each reader here is a process with a cache of its own. */

import { createRegistry } from '../../lambda/registry/dynamo/registry';
import { createSecretStore } from '../../lambda/secrets/secret-store';
import { startPlatform, type TestPlatform } from '../support/platform';
import { uniqueId } from '../support/site';
import { type AdminApp, startAdmin } from './admin-app';

let platform: TestPlatform;
let app: AdminApp;
beforeAll(async () => {
  platform = await startPlatform();
  app = await startAdmin(platform);
});
afterAll(async () => {
  await app.close();
  await platform.close();
});

const isWrite = ({ operation }) => !/Get|Query|Scan/.test(operation);

async function withSecret() {
  const id = uniqueId();
  const path = `/api/toolkits/${id}/secrets/token`;
  await app.admin.put(`/api/toolkits/${id}/manifest`, {});
  await app.admin.put(path, { value: 'old' });
  const reader = () => {
    const own = platform.another();
    const [registry, secrets] = [createRegistry(own), createSecretStore(own)];
    const read = async () => secrets.get(await registry.get(id), 'token');
    const secretReads = () => own.traffic.requests.filter(({ input }) => JSON.stringify(input).includes('#secrets'));
    return { read, secretReads };
  };
  const warm = reader();
  expect(await warm.read()).toBe('old');
  return { path, reader, warm };
}

test.each([
  ['PUT', { value: 'new' }, 'new'],
  ['DELETE', undefined, undefined],
])('wherever a %s stops, warm and cold processes agree, and soon read nothing more', async (method, body, after) => {
  const outcomes = [];
  for (let allowed = 0, stopped = true; stopped; allowed++) {
    const { path, reader, warm } = await withSecret();
    let writes = 0;
    stopped = false;
    app.traffic.intercept = async (request, send) => {
      stopped ||= isWrite(request) && writes++ === allowed;
      if (stopped) throw new Error('The process is gone');
      // A call between two writes must not leave its process behind.
      await warm.read();
      return send();
    };
    await app.admin.request(method, path, body).catch(() => {});
    await app.parts.background.settle();
    app.traffic.intercept = undefined;

    const value = await reader().read();
    expect(await warm.read()).toBe(value);
    outcomes.push(value);
    if (value === undefined) continue;
    if (value === 'old') platform.clock.advance(61_000);
    await warm.read();
    const reads = warm.secretReads().length;
    expect([await warm.read(), warm.secretReads().length]).toEqual([value, reads]);
  }
  expect([outcomes[0], outcomes.at(-1)]).toEqual(['old', after]);
});

test('of two rotations at once, every process ends with the later', async () => {
  const { path, reader, warm } = await withSecret();
  const rival = await startAdmin(platform);
  app.traffic.intercept = async (request, send) => {
    if (request.input.Item?.sealed) {
      app.traffic.intercept = undefined;
      await rival.admin.put(path, { value: 'rival' });
      expect(await warm.read()).toBe('rival');
    }
    return send();
  };
  await app.admin.put(path, { value: 'mine' });
  await rival.close();
  expect([await warm.read(), await reader().read()]).toEqual(['mine', 'mine']);
});
