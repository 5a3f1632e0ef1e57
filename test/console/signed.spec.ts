/** The console as an operator runs it: `mcpgw console`, before the local gateway or the rehearsal's signed API. */
import { join } from 'node:path';
import { startShop } from '../fixtures/grpc-shop';
import { importUpstream } from '../fixtures/mcp/callers';
import { startUpstream } from '../fixtures/mcp/upstream';
import { startConsoleCommand } from '../support/console-command';
import { httpTool } from '../support/site';
import { startTarget, type Target } from '../support/target';
import { button, expect, field, link, region, test, write } from './browser';

let target: Target;
let served: Awaited<ReturnType<typeof startConsoleCommand>>;
test.beforeAll(async () => {
  target = await startTarget();
  served = await startConsoleCommand(target);
});
test.afterAll(() => target.close());
test.beforeEach(async ({ page }) => {
  await page.goto(served.link);
  await expect(page).toHaveURL(`${served.origin}/console/toolkits`);
});

test("a Lambda tool is tried, in the operator's name", async ({ page }) => {
  const name = await target.addFunction(join(__dirname, '../fixtures/order-function.ts'));
  const inputSchema = { type: 'object', properties: { id: { type: 'integer' }, fail: { type: 'string' } } };
  const tools = [httpTool('run', name, { endpoint_type: 'lambda', inputSchema })];
  const { id } = await target.toolkit({ tools }, { allowed_targets: [`lambda:${name}`] });
  await page.goto(`${served.origin}/console/toolkits/${id}/tools`);
  await link(page, 'run').click();
  await field(page, 'id').fill('7');
  await button(page, 'Call tool').click();
  await expect(region(page, 'Result')).toContainText(/"event": \{\s+"id": 7\s+\}/);
  await expect(region(page, 'Result')).toContainText(`operator:${target.operator}`);
  await field(page, 'fail').fill('No order 8');
  await button(page, 'Call tool').click();
  await expect(region(page, 'Result')).toContainText(/Error.*RangeError: No order 8/s);
});

test('a gRPC tool is tried, with a 64-bit number and an enum', async ({ page }) => {
  const shop = target.own(await startShop());
  const { id } = await target.toolkit({}, { allowed_targets: [shop.url] });
  await target.admin.post(`/api/toolkits/${id}/import`, { type: 'grpc', url: shop.url });
  await page.goto(`${served.origin}/console/toolkits/${id}/tools/Orders_Echo`);
  await page.getByRole('group', { name: 'orderId' }).first().getByLabel('Value').fill('9007199254740993');
  await page.getByRole('group', { name: 'state' }).first().getByLabel('Value').selectOption('SHIPPED');
  await button(page, 'Call tool').click();
  await expect(region(page, 'Result')).toContainText(/OK.*"orderId": "9007199254740993".*"state": "SHIPPED"/s);
});

test('a bridged tool is tried', async ({ page }) => {
  const upstream = target.own(await startUpstream('sessions', '2025-11-25'));
  const { id } = await importUpstream(target, upstream.url, { prefix: 'up_' });
  await page.goto(`${served.origin}/console/toolkits/${id}/tools/up_echo`);
  await page.getByRole('tab', { name: 'JSON' }).click();
  await write(page, 'Arguments', { text: 'héllo' });
  await button(page, 'Call tool').click();
  await expect(region(page, 'Result')).toContainText(/OK.*héllo/s);
  const calls = upstream.requests.filter(({ body }) => body.includes('tools/call'));
  expect(calls.map(({ body }) => JSON.parse(body).params.arguments)).toEqual([{ text: 'héllo' }]);
});

test('a tool is switched off', async ({ page }) => {
  const backend = await target.backend();
  const { id } = await target.toolkit({ tools: [httpTool('t', backend.url)] }, { allowed_targets: [backend.url] });
  await page.goto(`${served.origin}/console/toolkits/${id}/tools/t`);
  await page.getByRole('switch', { name: 't enabled' }).click();
  await button(page, 'Disable').click();
  await expect(page.getByRole('switch', { name: 't enabled' })).not.toBeChecked();
  expect(await target.admin.get(`/api/toolkits/${id}/tools/t`)).toMatchObject({ status: 'disabled' });
});
