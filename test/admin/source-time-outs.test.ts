import type { ServerResponse } from 'node:http';
import { createServer, type Socket } from 'node:net';
import { startScripted } from '../fixtures/mcp/scripted';
import { startBackend } from '../support/backend';
import { refusal } from './admin-app';
import { useToolkit } from './source-rig';

const rig = useToolkit();
const runOut = () => void rig.platform.clock.advance(20_000);
const halfway = (response: ServerResponse, type: string) => {
  response.writeHead(200, { 'content-type': type }).write(' ', runOut);
};

/** Accepts a connection, and says nothing. */
async function silent(scheme: string) {
  const sockets: Socket[] = [];
  const server = createServer((socket) => {
    sockets.push(socket.on('error', () => {}));
    runOut();
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => {
    for (const socket of sockets) socket.destroy();
    server.close();
  };
  return { url: `${scheme}://127.0.0.1:${(server.address() as { port: number }).port}`, close };
}

test.each([
  ['openapi', 'in the TLS handshake', () => silent('https')],
  ['openapi', 'before it answers', () => startBackend(runOut)],
  ['openapi', 'within the document', () => startBackend((_, response) => halfway(response, 'application/json'))],
  ['mcp', 'before it answers', () => startBackend(runOut)],
  ['mcp', 'before a list', () => startScripted({ 'tools/list': runOut })],
  ['mcp', 'within a list', () => startScripted({ 'tools/list': (_, reply) => halfway(reply, 'text/event-stream') })],
  ['grpc', 'before it answers', () => silent('grpc')],
])('an %s source that hangs %s says that it timed out', async (type, _stage, start) => {
  const { url } = rig.own(await start());
  expect(await refusal(rig.importing({ type, url }))).toMatch(/^502 Source '\w+': reading it timed out after \d+ s$/);
});

test('so does one whose token endpoint hangs, in a manifest', async () => {
  const { url } = rig.own(await startBackend(runOut));
  const auth = { type: 'oauth', token_url: url, client_id: 'id', client_secret: 'a-secret' };
  expect(await refusal(rig.apply({ sources: [{ type: 'mcp', url, config: { auth } }] }))).toMatch(/^502 .*timed out/);
});
