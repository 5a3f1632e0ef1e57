/** What only a deployment can get wrong: IAM, variables, streaming, and the way from a table's stream to a client. */
import assert from 'node:assert/strict';
import { api } from '../../lambda/admin-client/client';
import { type Connection, TRANSPORTS } from '../support/clients';
import { eventually } from '../support/eventually';
import { type Site, uniqueId } from '../support/site';

/** Shorter than the interval at which a stream's holder checks for itself, which would hide a broken fan-out. */
const FAN_OUT_MS = 10_000;
const ANSWER = 'Weather in Beijing: Sunny, 25°C, humidity 40%';

function sampleTool(name: string) {
  return { name, description: 'Smoke check', inputSchema: { type: 'object' }, endpoint_url: 'weather_query' };
}

export type Step = readonly [claim: string, check: () => Promise<unknown>];

/** The steps build on each other. The clean-up follows, however far they got. */
export function smokeCheck(site: Site): { steps: Step[]; cleanUp: Step } {
  const { admin, mcpUrl, adminUrl } = site;
  const id = uniqueId('smoke');
  const clients: Connection[] = [];
  let key = { id: '', api_key: '' };

  const statusOf = async (url: string, init?: RequestInit) => {
    const response = await fetch(url, init);
    await response.arrayBuffer();
    return response.status;
  };
  const ping = (headers: Record<string, string>) =>
    statusOf(`${mcpUrl}/mcp/${id}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' }),
    });

  const steps: Step[] = [
    ['The gateway is up', async () => assert.equal(await statusOf(`${mcpUrl}/health`), 200)],
    [
      'The admin API needs a signature, and is not on the public URL',
      async () => {
        assert.equal(await statusOf(`${adminUrl}/api/toolkits`), 403);
        assert.equal(await statusOf(`${mcpUrl}/api/toolkits`), 404);
      },
    ],
    [
      'A toolkit, a secret and a key can be made',
      async () => {
        await admin.put(api`/toolkits/${id}/manifest`, { id, name: id, tools: [sampleTool('first')] });
        await admin.put(api`/toolkits/${id}/secrets/smoke`, { value: 'not a credential' });
        // It expires by itself, should this process die before it can revoke it.
        key = await site.key([id], { name: id, expires_at: new Date(Date.now() + 3_600_000).toISOString() });
      },
    ],
    ['A request without a key gets 401', async () => assert.equal(await ping({}), 401)],
    ...TRANSPORTS.map(
      (transport): Step => [
        `The official client lists and calls a tool (${transport})`,
        async () => {
          const client = await site.connect(id, { transport, key: key.api_key, listen: transport !== 'stateless' });
          if (transport !== 'stateless') clients.push(client);
          assert.deepEqual(await client.toolNames(), ['first']);
          assert.equal(await client.text('first', { city: 'Beijing' }), ANSWER);
        },
      ],
    ),
    [
      'Connected clients hear of a new tool',
      async () => {
        const before = clients.map((client) => client.changes());
        await admin.post(api`/toolkits/${id}/tools`, sampleTool('second'));
        const allHeard = () => clients.every((client, index) => client.changes() > (before[index] ?? 0));
        await eventually(() => assert(allHeard(), 'No list_changed arrived'), FAN_OUT_MS);
        for (const client of clients) assert.deepEqual(await client.toolNames(), ['first', 'second']);
      },
    ],
    [
      'Each call has a record',
      () =>
        eventually(async () => {
          const { items } = await admin.get<{ items: unknown[] }>(api`/toolkits/${id}/calls`);
          assert.equal(items.length, TRANSPORTS.length);
        }, FAN_OUT_MS),
    ],
    [
      'A revoked key stops working',
      async () => {
        await admin.delete(api`/keys/${key.id}`);
        await eventually(async () => assert.equal(await ping({ 'x-api-key': key.api_key }), 401), FAN_OUT_MS);
      },
    ],
  ];

  const cleanUp = async () => {
    const paths = [api`/toolkits/${id}`, ...(key.id ? [api`/keys/${key.id}`] : [])];
    const answers = await Promise.all(paths.map((path) => admin.request('DELETE', path)));
    await site.close();
    for (const { status, text } of answers) assert(status < 300 || status === 404, text);
  };
  return { steps, cleanUp: [`The toolkit ${id} is deleted and its key revoked`, cleanUp] };
}
