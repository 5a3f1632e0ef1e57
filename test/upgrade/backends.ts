/** The backends that a release's stored tools name. Their addresses are in that data, so their ports are fixed. */
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { Server } from '@modelcontextprotocol/server';
import { startShop } from '../fixtures/grpc-shop';
import { hostMcp } from '../fixtures/mcp/host';
import { type Received, startBackend } from '../support/backend';
import { eventually } from '../support/eventually';

/** Below the range from which systems give out free ports. */
export const ORIGINS = {
  orders: 'http://127.0.0.1:24861',
  parcels: 'http://127.0.0.1:24862',
  handbook: 'http://127.0.0.1:24863',
  stock: 'grpc://127.0.0.1:24864',
};

const ANSWER = '{"id":9007199254740993,"total":0.10000000000000000001,"note":"已发货"}';
const ACCESS_TOKEN = 'issued-access-token-1';
/** Those that the stored tools set. */
const HEADERS = ['authorization', 'x-api-key', 'x-region', 'x-passphrase', 'content-type'];

export type Backends = Awaited<ReturnType<typeof startBackends>>;

export async function startBackends() {
  /** What has reached a backend, in order. */
  const received: object[] = [];
  const http = (backend: string) =>
    startBackend(({ method, url, headers, body }: Received, response) => {
      const named = Object.entries(headers).filter(([name]) => HEADERS.includes(name));
      if (url === '/token') return issueToken(headers.authorization, response);
      received.push({ backend, method, url, headers: Object.fromEntries(named), body });
      return response
        .writeHead(url.startsWith('/broken') ? 500 : 200, { 'content-type': 'application/json' })
        .end(ANSWER);
    });
  const handbook = await hostMcp('both', () =>
    handbookServer((method, { _meta, ...params }) => {
      const { authorization } = handbook.requests.findLast(({ body }) => body.includes(method)).headers;
      received.push({ backend: 'handbook', method, params, authorization });
    }),
  );
  const servers = { orders: await http('orders'), parcels: await http('parcels'), handbook, stock: await startShop() };
  const refund = async (event: unknown) => received.push({ backend: 'refund', event }) && { refunded: true };

  const doors = [];
  for (const [name, origin] of Object.entries(ORIGINS)) doors.push(await forward(origin, servers[name].url));
  return {
    functions: new Map([['refund', refund]]),
    /** Gives what has been received since it was last asked. */
    take: () => [
      ...received.splice(0),
      ...servers.stock.calls.splice(0).map(({ request, metadata }) => ({
        backend: 'stock',
        request,
        authorization: metadata.get('authorization'),
      })),
    ],
    async close() {
      for (const each of [...doors, ...Object.values(servers)]) await each.close();
    },
  };
}

function issueToken(authorization: string | undefined, response) {
  if (authorization !== `Basic ${btoa('gateway:literal-client-secret-1')}`) return response.writeHead(401).end();
  return { access_token: ACCESS_TOKEN, token_type: 'Bearer', expires_in: 3600 };
}

function handbookServer(keep: (method: string, params: Record<string, unknown>) => void) {
  const capabilities = { tools: {}, prompts: {}, resources: {} };
  const server = new Server({ name: 'handbook', version: '1.0.0' }, { capabilities });
  const inputSchema = { type: 'object', properties: { query: { type: 'string' }, shelf: { type: 'string' } } };
  const lists = {
    'tools/list': { tools: ['search', 'browse', 'shred'].map((name) => ({ name, description: name, inputSchema })) },
    'prompts/list': { prompts: [{ name: 'welcome', arguments: [{ name: 'name', required: true }] }] },
    'resources/list': { resources: [{ uri: 'handbook://index', name: 'index', mimeType: 'text/plain' }] },
    'resources/templates/list': { resourceTemplates: [{ uriTemplate: 'handbook://page/{n}', name: 'page' }] },
  };
  const uses = {
    'tools/call': ({ name }) => ({ content: [{ type: 'text', text: `Ran ${name}` }] }),
    'prompts/get': (params) => ({
      messages: [{ role: 'user', content: { type: 'text', text: params.arguments.name } }],
    }),
    'resources/read': ({ uri }) => ({ contents: [{ uri, text: `Text of ${uri}` }] }),
  };
  for (const [method, list] of Object.entries(lists)) server.setRequestHandler(method, async () => list);
  for (const [method, use] of Object.entries(uses)) {
    server.setRequestHandler(method, async ({ params }) => {
      keep(method, params);
      return use(params);
    });
  }
  return server;
}

/** If another run of these tests has the port, this one waits its turn. */
async function forward(from: string, to: string) {
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket);
    pipeline(socket, connect(Number(new URL(to).port), '127.0.0.1'), socket, () => sockets.delete(socket));
  });
  await eventually(() => once(server.listen(Number(new URL(from).port), '127.0.0.1'), 'listening'), 120_000);
  return {
    close() {
      for (const socket of sockets) socket.destroy();
      return once(server.close(), 'close');
    },
  };
}
