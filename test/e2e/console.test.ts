import { once } from 'node:events';
import { startConsoleCommand } from '../support/console-command';
import { uniqueId } from '../support/site';
import { startTarget, type Target } from '../support/target';

let target: Target;
beforeAll(async () => {
  target = await startTarget();
});
afterAll(() => target.close());

test('`mcpgw console` acts as the operator, for the holder of its link alone', async () => {
  const { command, origin, token } = await startConsoleCommand(target);

  const id = uniqueId();
  const send = (method: string, path: string, body?: object, headers = {}) =>
    fetch(`${origin}/api${path}`, {
      method,
      body: JSON.stringify(body),
      headers: { 'x-console-token': token, ...headers },
    });
  expect((await send('POST', '/toolkits', { id }, { 'x-console-token': 'other' })).status).toBe(401);
  expect((await send('POST', '/toolkits', { id })).status).toBe(201);
  expect(await target.admin.get(`/api/toolkits/${id}`)).toMatchObject({ created_by: target.operator });

  const found = await send('GET', `/toolkits/${id}/tools?q=two+words%2B%C3%A9`);
  expect(await found.json()).toMatchObject({ total: 0, revision: 1 });
  const stale = await send('PATCH', `/toolkits/${id}`, { name: 'x' }, { 'if-match': '"7"' });
  expect(await stale.json()).toMatchObject({ error: { code: 'precondition_failed' } });
  expect((await send('DELETE', `/toolkits/${id}`)).status).toBe(204);

  command.kill('SIGINT');
  expect(await once(command, 'exit')).toEqual([0, null]);
}, 120_000);
