/** A tool that its server runs only as a task is a plain tool to the gateway's callers. */
import { InMemoryTaskStore } from '@modelcontextprotocol/sdk/experimental/tasks/index.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { importUpstream, OBLIGING } from '../fixtures/mcp/callers';
import { hostMcp } from '../fixtures/mcp/host';
import { rpcError, type Script, startScripted, TOOL } from '../fixtures/mcp/scripted';
import { TRANSPORTS, textOf } from '../support/clients';
import { eventually } from '../support/eventually';
import { startTarget, type Target } from '../support/target';

let target: Target;
beforeAll(async () => {
  target = await startTarget();
});
afterAll(() => target.close());

const DONE = { content: [{ type: 'text', text: 'done' }] };
const TASK_TOOL = { ...TOOL, execution: { taskSupport: 'required' } };

function createServer() {
  const capabilities = { tasks: { requests: { tools: { call: {} } } } };
  const server = new McpServer({ name: 'tasks', version: '1' }, { capabilities, taskStore: new InMemoryTaskStore() });
  const handlers = {
    async createTask({ taskStore }) {
      const task = await taskStore.createTask({ pollInterval: 20 });
      setTimeout(() => taskStore.storeTaskResult(task.taskId, 'completed', DONE), 60);
      return { task };
    },
  };
  server.experimental.tasks.registerToolTask('tool', { execution: TASK_TOOL.execution }, handlers);
  return server;
}

async function scripted(script: Script, tool = {}, options = {}) {
  const upstream = target.own(await startScripted(script));
  const tools = [{ ...TOOL, endpoint_type: 'mcp-bridge', endpoint_url: upstream.url, ...tool }];
  const kit = await target.toolkit({ tools }, { allowed_targets: [new URL(upstream.url).origin] });
  return { upstream, caller: await kit.connect(options) };
}

describe.each(['sessions', 'http-sse'])("the official SDK's task, over %s", (hosting) => {
  test.each(TRANSPORTS)('gives its result to a caller on %s that has read the list', async (transport) => {
    const upstream = target.own(await hostMcp(hosting, createServer));
    const caller = await (await importUpstream(target, upstream.url)).connect({ transport });
    expect(await caller.toolNames()).toEqual(['tool']);
    const result = await caller.call('tool');
    expect(result).toMatchObject(DONE);
    expect(JSON.stringify(result)).not.toContain('related-task');
    expect(upstream.received('tools/call')).toHaveLength(1);
  });
});

describe('a task of 2025-11-25', () => {
  const inState = (state: object): Script => ({
    'tools/list': () => ({ tools: [TASK_TOOL] }),
    'tools/call': ({ id, params }, response) =>
      params.task
        ? { task: { taskId: 't', status: 'working' } }
        : rpcError(response, 200, id, { code: -32601, message: 'Only as a task' }),
    'tasks/get': () => ({ taskId: 't', pollInterval: 30, ...state }),
    'tasks/result': ({ id }, response) =>
      state.status === 'completed' ? DONE : rpcError(response, 200, id, { code: -32603, message: 'No result' }),
  });

  test("is driven for a hand-written tool that doesn't say it is one", async () => {
    const { caller } = await scripted(inState({ status: 'completed' }));
    expect(await caller.call('tool')).toEqual(DONE);
  });

  test.each(['failed', 'cancelled'])('that has %s is a tool error with the reason', async (status) => {
    const { caller } = await scripted(inState({ status, statusMessage: 'Disk full' }), TASK_TOOL);
    const result = await caller.call('tool');
    expect([result.isError, textOf(result)]).toEqual([true, expect.stringContaining(`${status}: Disk full`)]);
  });

  test('is cancelled upstream at the time-out', async () => {
    const tool = { ...TASK_TOOL, config: { timeout_ms: 1_500 } };
    const { upstream, caller } = await scripted(inState({ status: 'working' }), tool);
    expect(textOf(await caller.call('tool'))).toContain('timed out');
    await eventually(() => expect(upstream.received('tasks/cancel')).toHaveLength(1));
  });

  test('is not begun again when a poll fails, even with retry', async () => {
    const script = { ...inState({}), 'tasks/get': (_message, response) => response.writeHead(503).end() };
    const { upstream, caller } = await scripted(script, { ...TASK_TOOL, config: { retry: 2 } });
    expect(textOf(await caller.call('tool'))).toContain('HTTP 503');
    expect(upstream.received('tools/call')).toHaveLength(1);
  });
});

describe("a task of 2026-07-28's extension", () => {
  const extensions = { 'io.modelcontextprotocol/tasks': {} };
  const declaring =
    (answer): Script[string] =>
    ({ id, params }, response, { headers }) =>
      params._meta['io.modelcontextprotocol/clientCapabilities'].extensions?.['io.modelcontextprotocol/tasks'] &&
      headers['mcp-name'] === (params.taskId ?? params.name)
        ? answer(params)
        : rpcError(response, 400, id, { code: -32021, message: 'No', data: { requiredCapabilities: { extensions } } });
  const passingThrough = (...states: object[]): Script => ({
    initialize: (_message, response) => response.writeHead(400).end(),
    'server/discover': () => ({ supportedVersions: ['2026-07-28'], capabilities: { tools: {}, extensions } }),
    'tools/call': declaring(() => ({ resultType: 'task', taskId: 't', status: 'working', pollIntervalMs: 30 })),
    'tasks/get': declaring(() => states.shift()),
    'tasks/update': declaring(() => ({})),
    'tasks/cancel': declaring(() => ({})),
  });
  const completed = { status: 'completed', result: DONE };
  const asking = { status: 'input_required', inputRequests: { where: { method: 'roots/list' } } };

  test.each(TRANSPORTS)('gives its result to a caller on %s', async (transport) => {
    const { caller } = await scripted(passingThrough({ status: 'working' }, completed), {}, { transport });
    expect(await caller.call('tool')).toMatchObject(DONE);
  });

  test('gives its error', async () => {
    const { caller } = await scripted(passingThrough({ status: 'failed', error: { code: 17, message: 'Oh' } }));
    await expect(caller.call('tool')).rejects.toMatchObject({ code: 17 });
  });

  test('asks an older caller each question once', async () => {
    const { upstream, caller } = await scripted(passingThrough(asking, asking, completed), {}, OBLIGING);
    expect(await caller.call('tool')).toEqual(DONE);
    expect(upstream.received('tasks/update').map(({ body }) => JSON.parse(body).params.inputResponses)).toEqual([
      { where: { roots: [{ uri: 'file:///work' }] } },
    ]);
  });

  test('is cancelled if it has a question for a stateless caller', async () => {
    const { upstream, caller } = await scripted(passingThrough(asking), {}, { ...OBLIGING, transport: 'stateless' });
    expect(textOf(await caller.call('tool'))).toContain('needs input');
    await eventually(() => expect(upstream.received('tasks/cancel')).toHaveLength(1));
  });
});
