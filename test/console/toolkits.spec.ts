import { httpTool } from '../support/site';
import { button, confirm, expect, field, inspect, link, region, test } from './browser';

test.use({ viewport: { width: 375, height: 720 } });

test('a deleted toolkit is restored from the list, and from its URL', async ({ page, gateway }) => {
  const { id } = await gateway.toolkit({ tools: [httpTool('a', 'https://api.example.com')] });
  await page.goto(`toolkits/${id}/settings`);
  await button(page, 'Delete…').click();
  await confirm(page, 'Delete toolkit');
  await expect(region(page, 'Deleted toolkits')).toContainText(id);
  await inspect(page, 'deleted toolkits');
  await button(page, `Restore ${id}`).press('Enter');
  await expect(link(page, 'a')).toBeVisible();
  await expect(page.locator('body')).not.toBeFocused();

  await gateway.admin.delete(`/api/toolkits/${id}`);
  await page.reload();
  await expect(region(page, 'This toolkit has been deleted')).toContainText('1 tool');
  await inspect(page, 'deleted toolkit');
  await button(page, `Restore ${id}`).press('Enter');
  await expect(link(page, 'a')).toBeVisible();
  await expect(page.getByRole('main')).toBeFocused();
});

test("creating a toolkit under a deleted one's id asks first", async ({ page, gateway }) => {
  const { id } = await gateway.toolkit();
  await gateway.admin.delete(`/api/toolkits/${id}`);
  await page.goto('new-toolkit');
  await field(page, 'Id').fill(id);
  await expect(page.getByText('ends it for good')).toBeVisible();
  await inspect(page, 'deleted id');
  await field(page, 'Id').press('Enter');
  await confirm(page, 'Cancel');
  expect(await gateway.admin.get('/api/toolkits?deleted=true')).toContain(id);
  await button(page, 'Create toolkit').click();
  await confirm(page, 'Create toolkit');
  await expect(page.getByText('No tools yet')).toBeVisible();
});

test('a secret is added, replaced and deleted, unless it is in use', async ({ page, gateway }) => {
  const backend = await gateway.backend(() => 'pong');
  const { id } = await gateway.toolkit({
    tools: [httpTool('a', backend.url, { config: { auth: 'bearer:${secret:token}' } })],
  });
  await page.goto(`toolkits/${id}/secrets`);
  for (const [name, value] of [
    ['token', 'first-value'],
    ['token', 'second-value'],
    ['spare', 'other-value'],
  ] as const) {
    await field(page, 'Name').fill(name);
    await field(page, 'Value').fill(value);
    await page.keyboard.press('Enter');
    await expect(field(page, 'Name')).toBeFocused();
    await expect(field(page, 'Value')).toHaveValue('');
  }
  await inspect(page, 'secrets');
  await gateway.admin.post(`/api/toolkits/${id}/tools/a/call`, { arguments: {} });
  expect(backend.requests.at(-1)?.headers.authorization).toBe('Bearer second-value');

  await button(page, 'Delete token').press('Enter');
  await confirm(page, 'Delete secret');
  await expect(page.getByRole('alert')).toContainText("is in use by tool 'a'");
  await page.keyboard.press('Escape');
  await expect(button(page, 'Delete token')).toBeFocused();
  await button(page, 'Delete spare').press('Enter');
  await confirm(page, 'Delete secret');
  await expect(button(page, 'Delete spare')).toHaveCount(0);
  await expect(page.locator('main:focus-within')).toHaveCount(1);
  expect(await gateway.admin.get(`/api/toolkits/${id}/secrets`)).toEqual(['token']);
});

test("a pasted secret keeps its line breaks, and isn't shown", async ({ page, gateway }) => {
  const lines = '-----BEGIN KEY-----\nabc\n-----END KEY-----\n';
  const backend = await gateway.backend();
  const { id } = await gateway.toolkit({
    tools: [httpTool('a', backend.url, { fixed_arguments: { pem: '${secret:pem}' } })],
  });
  await page.goto(`toolkits/${id}/secrets`);
  await field(page, 'Name').fill('pem');
  await page.evaluate((text) => navigator.clipboard.writeText(text), lines);
  await field(page, 'Value').press('ControlOrMeta+v');
  await expect(field(page, 'Value')).toHaveValue(lines);
  await expect(field(page, 'Value')).toBeFocused();
  await expect(field(page, 'Value')).toHaveCSS('-webkit-text-security', 'disc');
  await inspect(page, 'lines');
  await button(page, 'Add secret').click();
  await expect(button(page, 'Delete pem')).toBeVisible();
  await expect(field(page, 'Value')).toHaveAttribute('type', 'password');
  await gateway.admin.post(`/api/toolkits/${id}/tools/a/call`, { arguments: {} });
  expect(backend.requests.map(({ body }) => JSON.parse(body))).toEqual([{ pem: lines.trim() }]);
});

test('the longest names fit every view of a toolkit', async ({ page, gateway }) => {
  const long = (letter: string, length = 64) => letter.repeat(length);
  const [id, tool, source] = [long('k'), long('t'), long('s')];
  const at = `/api/toolkits/${id}`;
  const paths = { [`/${long('p', 200)}`]: { get: { operationId: tool, responses: {} } } };
  const { url } = await gateway.backend(() => ({ openapi: '3.0.0', info: { title: 'API', version: '1' }, paths }));
  await gateway.admin.post('/api/toolkits', { id, description: long('d', 200) });
  await gateway.admin.post(`${at}/import`, { type: 'openapi', name: source, url: `${url}/${long('u', 200)}` });
  await gateway.admin.put(`${at}/secrets/${long('n', 128)}`, { value: 'some-value' });

  const views = ['tools', `tools/${tool}/edit`, 'revisions/2', 'import', `import/${source}/remove`, 'secrets'];
  for (const [index, view] of views.entries()) {
    await page.goto(`toolkits/${id}/${view}`);
    await expect(link(page, 'Settings')).toBeVisible();
    await inspect(page, `long ${index}`);
  }
  await link(page, 'Settings').click();
  await button(page, 'Delete…').click();
  await confirm(page, 'Delete toolkit');
  await expect(button(page, `Restore ${id}`)).toBeVisible();
  await inspect(page, 'long deleted');
});
