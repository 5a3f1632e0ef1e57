import { AdminClient } from '../../lambda/admin-client/client';
import { startConsoleProxy } from '../../local/console-proxy';
import { eventually } from '../support/eventually';
import { httpTool } from '../support/site';
import { button, clipboard, confirm, expect, field, inspect, link, region, test } from './browser';

test('a key is created, copied into a configuration, rotated and revoked', async ({ page, gateway }) => {
  const works = (key: string) =>
    gateway.connect('weather', { key }).then(
      () => true,
      () => false,
    );
  const copy = async (what: string) => {
    await button(page, `Copy the ${what}`).click();
    await expect(page.getByText(`Copied the ${what}`)).toBeAttached();
    return clipboard(page);
  };
  await page.goto('toolkits/weather/connect');
  expect(await copy('configuration')).toContain(
    `${gateway.url}/mcp/weather --header 'Authorization: Bearer YOUR_API_KEY'`,
  );
  await link(page, 'Create a key').click();
  await expect(page.getByRole('checkbox', { name: 'weather', exact: true })).toBeChecked();
  await field(page, 'Name').fill('Laptop');
  await field(page, 'Rate limit').fill('5000');
  await button(page, 'Create key').click();
  const first = await copy('key');
  await page.getByRole('tab', { name: 'Cursor' }).click();
  expect(JSON.parse(await copy('configuration')).mcpServers.weather.headers.Authorization).toBe(`Bearer ${first}`);
  await inspect(page, 'issued');
  expect(await works(first)).toBe(true);
  await button(page, 'Done').click();
  await expect(region(page, 'Details')).toContainText('5,000 requests a minute');
  expect(await page.content()).not.toContain(first);

  await button(page, 'Rotate…').click();
  await field(page, 'The old secret keeps working').selectOption('0');
  await confirm(page, 'Rotate key');
  const second = await copy('key');
  await button(page, 'Done').click();
  await eventually(async () => !(await works(first)));
  expect(await works(second)).toBe(true);

  await button(page, 'Revoke…').click();
  await confirm(page, 'Revoke key');
  await expect(region(page, 'Details')).toContainText('Revoked');
  await eventually(async () => !(await works(second)));
});

test('a new key opens only the toolkits that are ticked', async ({ page, gateway }) => {
  await page.goto('keys/new?toolkit=deleted&toolkit=weather');
  await expect(page.getByRole('checkbox', { name: 'weather', exact: true })).toBeChecked();
  await field(page, 'Name').fill('Ticked');
  await button(page, 'Create key').click();
  await button(page, 'Done').click();
  const { items } = await gateway.admin.get<{ items: { name: string }[] }>('/api/keys');
  expect(items.find(({ name }) => name === 'Ticked')).toMatchObject({ toolkit_ids: ['weather'] });
});

test('a policy is edited, without losing what it held or what someone else changed', async ({ page, gateway }) => {
  const { id } = await gateway.toolkit({}, { allowed_targets: [], audit: 'full' });
  const at = `/api/policies/${id}`;
  await page.goto(`toolkits/${id}/policy`);
  await page.getByRole('checkbox', { name: 'Public' }).check();
  await button(page, 'Save policy').click();
  await expect(page.getByText('Saved the policy')).toBeVisible();
  expect(await gateway.admin.get(at)).toEqual({ public: true, allowed_targets: [], audit: 'full' });

  await field(page, 'Allowed targets').fill('https://api.example.com/path');
  await button(page, 'Save policy').click();
  await expect(page.getByRole('alert')).toContainText('must be an origin');
  await field(page, 'Allowed targets').fill(' https://api.example.com\n\nlambda:orders\n');
  await gateway.admin.put(at, { public: false });
  await button(page, 'Save policy').click();
  await expect(page.getByRole('alert')).toContainText('Someone else changed this policy');
  await button(page, 'Save over their change').click();
  await expect
    .poll(() => gateway.admin.get(at))
    .toMatchObject({ allowed_targets: ['https://api.example.com', 'lambda:orders'] });
});

test('call records are filtered and opened', async ({ page, gateway }) => {
  const backend = await gateway.backend();
  const strict = httpTool('strict', backend.url, { inputSchema: { type: 'object', required: ['id'] } });
  const { id, keyId, connect } = await gateway.toolkit({ tools: [httpTool('echo', backend.url), strict] });
  const client = await connect();
  await client.call('strict', { wrong: 'field' });
  for (let count = 0; count < 51; count++) await client.call('echo');
  await gateway.settle();

  await page.goto(`toolkits/${id}/tools`);
  await expect(region(page, 'Recent calls').getByRole('listitem')).toHaveCount(6);
  await expect(region(page, 'Recent errors').getByRole('listitem')).toHaveText([/strict/]);

  const rows = page.locator('tbody tr');
  await page.goto(`keys/${keyId}`);
  await link(page, 'Its calls').click();
  await expect(rows).toHaveCount(50);
  await button(page, 'Load older').click();
  await expect(rows).toHaveCount(52);
  await field(page, 'Outcome').selectOption('Errors');
  await expect(rows).toHaveCount(1);
  await field(page, 'To').fill('2020-01-01T00:00');
  await button(page, 'Filter').click();
  await expect(page.getByText('No calls found')).toBeVisible();
  await page.goBack();
  await expect(field(page, 'To')).toHaveValue('');
  await link(page, 'strict').click();
  await expect(region(page, 'Arguments')).toContainText('"wrong": "field"');
  await page.goto(`${page.url()}?afresh`);
  await expect(region(page, 'Record')).toContainText(`key:${keyId}`);
});

test("a call's method is shown, and that it has not finished, until it has", async ({ page, gateway }) => {
  let answer: (text: string) => void = () => {};
  const answered = new Promise((resolve) => {
    answer = resolve;
  });
  const backend = await gateway.backend(() => answered);
  const { id, connect } = await gateway.toolkit({ tools: [httpTool('slow', backend.url)] }, { audit: 'full' });
  const call = (await connect()).call('slow');
  await expect.poll(() => backend.requests.length).toBe(1);

  await page.goto(`toolkits/${id}/calls?state=running`);
  await expect(page.locator('tbody tr')).toHaveText([/slow.*tools\/call.*Running/]);
  await link(page, 'slow').click();
  await expect(region(page, 'Result')).toContainText('has not finished');
  answer('all done');
  await call;
  await expect(region(page, 'Result')).toContainText('all done');
});

test('behind the proxy, the page works only once its link has been opened', async ({ page, gateway, context }) => {
  const admin = new AdminClient({ url: gateway.url });
  const { url } = gateway.own(await startConsoleProxy({ admin, port: 0, explain: String }));
  const { origin } = new URL(url);
  await page.goto(`${origin}/console/toolkits`);
  await expect(page.getByRole('alert')).toContainText('Open the link that `mcpgw console` printed');

  await page.goto(url);
  await expect(link(page, 'Weather')).toBeVisible();
  expect(page.url()).toBe(`${origin}/console/toolkits`);
  expect(await context.cookies()).toEqual([]);

  const tab = await context.newPage();
  await tab.goto(`${origin}/console/toolkits/weather/tools/weather_query`);
  await tab.getByLabel('city').fill('Beijing');
  await button(tab, 'Call tool').click();
  await expect(region(tab, 'Result')).toContainText('Weather in Beijing');
});
