import { button, confirm, expect, field, link, test } from './browser';

test('what is typed during a save stays, and counts as unsaved', async ({ page, gateway }) => {
  const { id } = await gateway.toolkit();
  const at = `/api/toolkits/${id}`;
  await page.goto(`toolkits/${id}/settings`);
  await field(page, 'Name').fill('First');
  let typed = false;
  await page.route(`**${at}`, async (route) => {
    if (!typed) await field(page, 'Description').fill('Typed meanwhile');
    typed = true;
    await route.continue();
  });
  await button(page, 'Save toolkit').click();
  await expect(page.getByRole('heading', { name: 'First' })).toBeVisible();
  await expect(field(page, 'Description')).toBeFocused();
  await link(page, 'Keys').click();
  await confirm(page, 'Cancel');

  await button(page, 'Save toolkit').click();
  await expect.poll(() => gateway.admin.get(at)).toMatchObject({ name: 'First', description: 'Typed meanwhile' });
});

test('a policy keeps the fields that the form does not know', async ({ page, gateway }) => {
  const { id } = await gateway.toolkit();
  let sent: unknown;
  await page.route(`**/api/policies/${id}`, (route) => {
    sent = route.request().postDataJSON() ?? sent;
    return route.fulfill({ json: { public: false, mask: ['email'] } });
  });
  await page.goto(`toolkits/${id}/policy`);
  await page.getByRole('checkbox', { name: 'Public' }).check();
  await button(page, 'Save policy').click();
  await expect.poll(() => sent).toEqual({ public: true, mask: ['email'] });
});

test('old revisions are counted, and pruned once that is confirmed', async ({ page, gateway }) => {
  const { id } = await gateway.toolkit();
  const at = `/api/toolkits/${id}`;
  for (const name of ['Second', 'Third']) await gateway.admin.patch(at, { name });
  await page.goto(`toolkits/${id}/settings`);
  await field(page, 'Revisions to keep').fill('1');
  await button(page, 'Prune…').click();
  await expect(page.getByRole('alertdialog')).toContainText('Prune 2 revisions?');
  await confirm(page, 'Prune revisions');
  await expect(page.getByText('Pruned 2 revisions')).toBeVisible();
  expect(await gateway.admin.get(`${at}/revisions`)).toMatchObject({ items: [{ revision: 3 }] });
});

test("a toolkit's credential origins are edited, and the rest of its config stays", async ({ page, gateway }) => {
  const { id } = await gateway.toolkit({ config: { auth: 'bearer:${secret:token}', timeout_ms: 5_000 } });
  const credential_origins = ['https://a.example.com', 'https://b.example.com'];
  await page.goto(`toolkits/${id}/settings`);
  await field(page, 'Credential origins').fill(credential_origins.join('\n'));
  await button(page, 'Save toolkit').click();
  await expect
    .poll(() => gateway.admin.get(`/api/toolkits/${id}`))
    .toMatchObject({ config: { credential_origins, timeout_ms: 5_000 } });
});
