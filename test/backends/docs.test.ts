import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startShop } from '../fixtures/grpc-shop';
import { startGateway } from '../support/gateway';

const page = readFileSync(join(__dirname, '../../docs/reference/tools.md'), 'utf8');

test("the manual's example of each type is published as it stands, and those with a backend here answer", async () => {
  const gateway = await startGateway();
  try {
    const backend = await gateway.backend(({ url, headers }) => `${url} ${headers.authorization}`);
    const shop = gateway.own(await startShop());
    gateway.functions.set('billing-refund', async ({ id }) => `Refunded ${id}`);
    const examples = page
      .replace('https://api.example.com', backend.url)
      .replace('https://docs.example.com', backend.url)
      .replace('grpcs://stock.example.com/shop.v1.Stock/Get', `${shop.url}/shop.v1.Orders/Echo`)
      .matchAll(/```json\n(.*?)```/gs);
    const kit = await gateway.toolkit();
    await gateway.admin.put(`/api/toolkits/${kit.id}/secrets/orders`, { value: 'abc' });
    for (const tool of Array.from(examples, ([, json]) => JSON.parse(json)).filter(({ name }) => name)) {
      await gateway.admin.post(`/api/toolkits/${kit.id}/tools`, tool);
    }

    const { toolNames, text } = await kit.connect();
    expect(await toolNames()).toEqual(['get_order', 'refund', 'get_stock', 'search_docs', 'weather']);
    expect(await text('get_order', { id: '7', expand: true })).toBe('/orders/7?expand=true Bearer abc');
    expect(await text('refund', { id: '7' })).toBe('Refunded 7');
    expect(await text('get_stock', { serial: 7 })).toContain('"serial":"7"');
    expect(await text('weather', { city: 'Beijing' })).toContain('25°C');
  } finally {
    await gateway.close();
  }
});
