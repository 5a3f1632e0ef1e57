/**
 * The server behind the gateway in a conformance run: a process of its own that speaks both eras.
 * `fixture.ts GATEWAY_URL TOOLKIT` imports itself into that toolkit, tells its parent, and ends when the parent does.
 */
import { Server } from '@modelcontextprotocol/server';
import { AdminClient, api } from '../../lambda/admin-client/client';
import { hostMcp } from '../fixtures/mcp/host';
import { say } from './content';
import { ARGUMENTS, PROMPTS, RESOURCES, readResource, TEMPLATE } from './offerings';
import { PROPERTIES, TOOLS } from './tools';

const [gatewayUrl, toolkit] = process.argv.slice(2);
const admin = new AdminClient({ url: gatewayUrl });
let importSelf: () => Promise<unknown>;

const prompts = { ...PROMPTS };
const tools = {
  ...TOOLS,
  test_trigger_tool_change: () => grow(tools, TOOLS.test_simple_text),
  test_trigger_prompt_change: () => grow(prompts, PROMPTS.test_simple_prompt),
};

/** The gateway's lists change only on an import, so that is what a change here leads to. */
async function grow(list: object, entry: unknown) {
  list[`added_${Object.keys(list).length}`] = entry;
  await importSelf();
  return say('The list has changed');
}

const described = (name: string) => ({ name, description: `For the conformance suite: ${name}` });

const HANDLERS = {
  'tools/list': () => ({
    tools: Object.keys(tools).map((name) => ({
      ...described(name),
      inputSchema: { type: 'object', properties: PROPERTIES[name] ?? {} },
    })),
  }),
  'tools/call': (params, request) => tools[params.name](params.arguments, request),
  'prompts/list': () => ({
    prompts: Object.keys(prompts).map((name) => ({
      ...described(name),
      arguments: ARGUMENTS[name]?.map((name) => ({ name, required: true })),
    })),
  }),
  'prompts/get': (params, request) => prompts[params.name](params.arguments, request),
  'resources/list': () => ({ resources: Object.keys(RESOURCES).map((uri) => ({ uri, ...described(uri) })) }),
  'resources/templates/list': () => ({ resourceTemplates: [TEMPLATE] }),
  'resources/read': ({ uri }) => readResource(uri),
  // The resources never change, so there is nothing to remember.
  'resources/subscribe': () => ({}),
  'completion/complete': ({ argument }) => ({ completion: { values: [`${argument.value}ing`] } }),
};

function createServer() {
  const capabilities = { tools: {}, prompts: {}, resources: { subscribe: true }, completions: {}, logging: {} };
  const server = new Server({ name: 'conformance-fixture', version: '1.0.0' }, { capabilities });
  for (const [method, handle] of Object.entries(HANDLERS)) {
    server.setRequestHandler(method, async ({ params }, { mcpReq }) => handle(params, mcpReq));
  }
  return server;
}

process.on('disconnect', () => process.exit());
void hostMcp('both', createServer).then(async ({ url }) => {
  importSelf = () => admin.post(api`/toolkits/${toolkit}/import`, { type: 'mcp', url });
  process.send?.(await importSelf());
});
