/** In a process of its own, since Node reads its extra certificate authorities only as it starts. */
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { ServerCredentials } from '@grpc/grpc-js';
import { selfSigned } from '../fixtures/certificate';
import { startShop } from '../fixtures/grpc-shop';
import { textOf } from '../support/clients';
import { type DevProcess, startDev, tempFolder } from '../support/processes';
import { httpTool } from '../support/site';

const trusted = selfSigned('localhost');
const folder = tempFolder();
let dev: DevProcess;
beforeAll(async () => {
  const authority = join(folder.path, 'ca.pem');
  writeFileSync(authority, trusted.cert);
  const env = { NODE_EXTRA_CA_CERTS: authority, GRPC_DEFAULT_SSL_ROOTS_FILE_PATH: authority };
  dev = await startDev(['--data', join(folder.path, 'data')], env);
});
afterAll(async () => {
  await dev.close();
  folder.close();
});

/** The results of an HTTPS call and a gRPC call to `host`, whose servers show this certificate. */
async function callBoth(host, { cert, key }) {
  const web = dev.own(
    createServer({ cert, key }, (_request, response) => response.end('secure')).listen(0, '127.0.0.1'),
  );
  await once(web, 'listening');
  const pair = { cert_chain: Buffer.from(cert), private_key: Buffer.from(key) };
  const shop = dev.own(await startShop({ credentials: ServerCredentials.createSsl(null, [pair]) }));
  const tools = [
    httpTool('web', `https://${host}:${web.address().port}`),
    httpTool('rpc', `grpcs://${host}:${shop.port}/shop.v1.Orders/Repeat`, { endpoint_type: 'grpc' }),
  ];
  const client = await (await dev.toolkit({ tools })).connect();
  return [textOf(await client.call('web')), textOf(await client.call('rpc', { value: 2 }))];
}

test('HTTPS and gRPC work over TLS', async () => {
  expect(await callBoth('localhost', trusted)).toEqual(['secure', '"xx"']);
});

test.each([
  ['from an unknown authority', 'localhost', selfSigned('localhost')],
  ['for another name', '127.0.0.1', trusted],
])('a certificate %s is refused', async (_name, host, identity) => {
  expect(await callBoth(host, identity)).toEqual([
    expect.stringContaining('failed the TLS checks'),
    expect.stringContaining('could not be reached'),
  ]);
});
