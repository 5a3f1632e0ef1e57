/** The official example server must look the same through the gateway as it does directly. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { z } from 'zod';
import { importUpstream, OBLIGING } from '../fixtures/mcp/callers';
import { type Connection, connect } from '../support/clients';
import { eventually } from '../support/eventually';
import { startGateway, type TestGateway } from '../support/gateway';

let gateway: TestGateway;
let urls: Record<string, string>;
beforeAll(async () => {
  gateway = await startGateway();
  const file = require.resolve('../fixtures/mcp/everything');
  const server = fork(file, { execArgv: ['--import', 'tsx'], env: {}, stdio: 'ignore' });
  gateway.own({ close: () => server.kill() });
  [urls] = await once(server, 'message');
});
afterAll(() => gateway.close());

const ANY = z.looseObject({});
const DOCUMENT = 'demo://resource/static/document/features.md';
const call = (name: string, args = {}) => ['tools/call', { name, arguments: args }];
const prompt = (name: string, args = {}) => ['prompts/get', { name, arguments: args }];
const completion = (ref: object, name: string, value: string, context?: object) => [
  'completion/complete',
  { ref, argument: { name, value }, context },
];
const TEAM = { type: 'ref/prompt', name: 'completable-prompt' };

const REQUESTS = [
  ['tools/list', {}],
  ['prompts/list', {}],
  ['resources/list', {}],
  ['resources/templates/list', {}],
  call('echo', { message: 'héllo 🌍' }),
  call('get-sum', { a: 1.5, b: 2 }),
  call('get-tiny-image'),
  call('get-annotated-message', { messageType: 'error', includeImage: true }),
  call('get-resource-links', { count: 4 }),
  call('get-resource-reference', { resourceType: 'Text', resourceId: 2 }),
  call('get-resource-reference', { resourceId: -1 }),
  call('get-structured-content', { location: 'Chicago' }),
  call('gzip-file-as-resource', { name: 'a.gz', data: 'data:text/plain,hello', outputType: 'resource' }),
  [
    'tools/call',
    { ...call('trigger-long-running-operation', { duration: 0.1, steps: 2 })[1], _meta: { progressToken: 1 } },
  ],
  call('trigger-sampling-request', { prompt: 'Hello' }),
  call('trigger-elicitation-request'),
  call('get-roots-list'),
  prompt('simple-prompt'),
  prompt('args-prompt', { city: 'Oslo' }),
  prompt('args-prompt'),
  prompt('completable-prompt', { department: 'Sales', name: 'Eve' }),
  prompt('resource-prompt', { resourceType: 'Text', resourceId: '3' }),
  ['resources/read', { uri: DOCUMENT }],
  ['resources/read', { uri: 'demo://resource/dynamic/text/7' }],
  ['resources/read', { uri: 'demo://resource/dynamic/blob/7' }],
  ['resources/read', { uri: 'demo://resource/dynamic/text/none' }],
  completion(TEAM, 'department', 'S'),
  completion(TEAM, 'name', '', { arguments: { department: 'Sales' } }),
  completion({ type: 'ref/resource', uri: 'demo://resource/dynamic/text/{resourceId}' }, 'resourceId', '1'),
];

/** Its dynamic resources state the time of day, and the gateway lists a task's tool as a plain one. */
function comparable(key: string, value: unknown) {
  if (key === 'taskSupport' && value === 'required') return 'forbidden';
  const text = key === 'blob' ? Buffer.from(value as string, 'base64').toString('latin1') : value;
  return typeof text === 'string' ? text.replace(/created at .*/, '') : text;
}

async function outcome({ client, notifications }, method, params) {
  const answer = await client
    .request({ method, params }, ANY)
    .catch(({ code, message, data }) => ({ code, message, data }));
  const progress = notifications.splice(0).filter((each) => each.method === 'notifications/progress');
  return JSON.parse(JSON.stringify({ answer, progress }, comparable));
}

describe.each([
  ['sessions', 'streamable'],
  ['http-sse', 'sse'],
])('over %s', (hosting, transport) => {
  let direct: Connection;
  let bridged: Connection;
  beforeAll(async () => {
    direct = gateway.own(await connect(urls[hosting], 'everything', { ...OBLIGING, transport, listen: true }));
    const kit = await importUpstream(gateway, urls[hosting]);
    bridged = await kit.connect({ ...OBLIGING, transport, listen: true });
    for (const { client } of [direct, bridged]) client.removeNotificationHandler('notifications/progress');
  });

  test.each(REQUESTS)('%s %j', async (method, params) => {
    expect(await outcome(bridged, method, params)).toEqual(await outcome(direct, method, params));
  });

  if (hosting === 'sessions') {
    test('a tool that runs only as a task, and asks a question on the way, gives its result to a plain call', async () => {
      const params = { name: 'simulate-research-query', arguments: { topic: 'python', ambiguous: true } };
      async function asTask() {
        const { task } = await direct.client.request({ method: 'tools/call', params: { ...params, task: {} } }, ANY);
        return direct.client.request({ method: 'tasks/result', params: { taskId: task.taskId } }, ANY);
      }
      await bridged.toolNames();
      const [{ content }, result] = await Promise.all([asTask(), bridged.client.callTool(params)]);
      expect(result).toEqual({ content });
    });

    test("updates that a call turns on reach the same client's subscription", async () => {
      const heard = (text: string) => JSON.stringify(bridged.notifications).includes(text);
      await bridged.client.subscribeResource({ uri: DOCUMENT });
      await eventually(() => heard('Received Subscribe'));
      await bridged.call('toggle-subscriber-updates');
      await eventually(() => heard('notifications/resources/updated'));
    });

    test('a request from the server arrives while the subscription holds its only stream', async () => {
      const caller = await (await importUpstream(gateway, urls[hosting])).connect({ ...OBLIGING, listen: true });
      await caller.client.subscribeResource({ uri: DOCUMENT });
      await eventually(() => JSON.stringify(caller.notifications).includes('Received Subscribe'));
      expect(await caller.text('get-roots-list')).toContain('file:///work');
    });
  }
});
