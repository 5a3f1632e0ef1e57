import type { TestGateway } from '../support/gateway';
import { httpTool, uniqueId } from '../support/site';
import { button, expect, field, inspect, link, region, test } from './browser';

test.use({ timezoneId: 'Asia/Kolkata' });

async function calledToolkit(gateway: TestGateway, tool = 'echo') {
  const kit = await gateway.toolkit({ tools: [httpTool(tool, (await gateway.backend()).url)] });
  const name = uniqueId('Support agent');
  await gateway.admin.patch(`/api/keys/${kit.keyId}`, { name });
  const client = await kit.connect();
  await client.call(tool);
  await gateway.settle();
  return { ...kit, name, client };
}

test("calls are found by a key's name, a pasted key, their toolkit and their minute", async ({ page, gateway }) => {
  const [kit, other] = [await calledToolkit(gateway), await calledToolkit(gateway)];
  const urls: string[] = [];
  page.on('request', (request) => urls.push(request.url()));
  page.on('framenavigated', (frame) => urls.push(frame.url()));
  const rows = page.locator('tbody tr');
  const filter = async (label: string, text: string) => {
    await field(page, label).fill(text);
    await field(page, label).press('Enter');
  };
  await page.goto('calls');
  await expect(rows.first()).toContainText(other.name);
  await inspect(page, 'calls');
  await filter('Caller', kit.name.toLowerCase());
  await expect(rows).toHaveText([new RegExp(kit.name)]);
  for (const pasted of [other.key, `Bearer ${other.key}`]) {
    await filter('Caller', pasted);
    await expect(field(page, 'Caller')).toHaveValue(`key:${other.keyId}`);
    await expect(rows).toHaveText([new RegExp(other.name)]);
  }
  await filter('Caller', other.key.slice(20));
  await expect(page.getByText('No calls found')).toBeVisible();
  await filter('Tool', other.key);
  await expect(field(page, 'Tool')).toHaveValue(`sk-${other.keyId}`);
  expect(urls.join()).not.toContain(other.key.slice(20));

  const [{ called_at }] = (await gateway.admin.get(`/api/toolkits/${kit.id}/calls`)).items;
  const minute = new Date(Date.parse(called_at) + 5.5 * 3_600_000).toISOString().slice(0, 16);
  await page.goto('calls');
  await field(page, 'From').fill(minute);
  await field(page, 'To').fill(minute);
  await filter('Toolkit', kit.id);
  await expect(rows).toHaveText([new RegExp(kit.name)]);
  await expect(field(page, 'To')).toHaveValue(minute);
  await link(page, 'echo').click();
  await expect(region(page, 'Record').getByRole('link', { name: kit.name })).toBeVisible();
});

test('a call appears without a reload', async ({ page, gateway }) => {
  const { id, client } = await calledToolkit(gateway);
  await page.goto(`toolkits/${id}/tools`);
  const recent = region(page, 'Recent calls').getByRole('listitem');
  await expect(recent).toHaveCount(1);
  await client.call('echo');
  await expect(recent).toHaveCount(2);

  await link(page, 'See all calls').click();
  await expect(page.locator('tbody tr')).toHaveCount(2);
  await client.call('echo');
  await expect(page.locator('tbody tr')).toHaveCount(3);
});

test.describe('on a narrow window', () => {
  test.use({ viewport: { width: 320, height: 640 } });

  test('the calls fit, and the keyboard keeps its place after the last page', async ({ page, gateway }) => {
    const tool = 'a_long_name_'.repeat(5);
    const { id, name, client } = await calledToolkit(gateway, tool);
    for (let count = 0; count < 50; count++) await client.call(tool);
    await gateway.settle();
    await page.goto(`calls?toolkit=${id}`);
    await expect(page.locator('tbody tr').first().getByText(name).filter({ visible: true })).toHaveCount(1);
    await button(page, 'Load older').press('Enter');
    await expect(button(page, 'Nothing older')).toBeFocused();
    expect(await page.locator('.table').evaluate((table) => table.scrollWidth - table.clientWidth)).toBe(0);
    await page.screenshot({
      path: test.info().outputPath('calls.png'),
      fullPage: true,
      clip: { x: 0, y: 0, width: 320, height: 1100 },
    });
    await link(page, tool).first().press('Enter');
    await expect(page.getByRole('main')).toBeFocused();
    await inspect(page, 'call');
  });
});
