import type { Page } from '@playwright/test';
import { httpTool } from '../support/site';
import { button, confirm, expect, field, inspect, link, test, write } from './browser';

const EDITOR = 'Tool definition';
const [A, B] = ['https://a.example.com', 'https://b.example.com'];

test.use({ viewport: { width: 375, height: 720 } });

/** Runs `meanwhile` during the first write that is no dry run. */
async function duringWrite(page: Page, meanwhile: () => Promise<unknown>) {
  let done = false;
  await page.route('**/api/**', async (route) => {
    const request = route.request();
    if (!done && request.method() !== 'GET' && !request.url().includes('dry_run')) {
      done = true;
      await meanwhile();
    }
    await route.continue();
  });
}

test('a breaking change asks first, though its check has not ended', async ({ page, gateway }) => {
  const inputSchema = { type: 'object', properties: { city: { type: 'string' } } };
  const { id } = await gateway.toolkit({ tools: [httpTool('a', A, { inputSchema })] });
  const revision = async () => (await gateway.admin.get<{ revision: number }>(`/api/toolkits/${id}`)).revision;
  await page.goto(`toolkits/${id}/tools/a/edit`);
  await write(page, EDITOR, httpTool('a', A, { inputSchema: { ...inputSchema, required: ['city'] } }));
  await button(page, 'Publish').press('Enter');
  await expect(page.getByRole('alertdialog')).toContainText(/1 breaking change.*city/s);
  await page.keyboard.press('Escape');
  await expect(button(page, 'Publish')).toBeFocused();
  expect(await revision()).toBe(1);

  await page.keyboard.press('Enter');
  await confirm(page, 'Publish');
  await expect(page).toHaveURL(/tools\/a$/);
  expect(await revision()).toBe(2);
});

for (const view of ['new-tool', 'tools/a/edit']) {
  test(`what is typed while ${view} publishes stays, and is published next`, async ({ page, gateway }) => {
    const { id } = await gateway.toolkit({ tools: view === 'new-tool' ? [] : [httpTool('a', A)] });
    const at = `/api/toolkits/${id}/tools/a`;
    await page.goto(`toolkits/${id}/${view}`);
    await write(page, EDITOR, httpTool('a', A, { description: 'first' }));
    await duringWrite(page, () => write(page, EDITOR, httpTool('a', A, { description: 'second' })));
    await button(page, 'Publish').click();
    await expect(page.getByText('without what you have typed since')).toBeVisible();
    await expect(page.getByRole('textbox', { name: EDITOR })).toContainText('second');
    expect(await gateway.admin.get(at)).toMatchObject({ description: 'first' });

    await button(page, 'Publish').press('Enter');
    await expect(page).toHaveURL(/tools\/a$/);
    expect(await gateway.admin.get(at)).toMatchObject({ description: 'second' });
  });
}

test("Enter never replaces someone else's change", async ({ page, gateway }) => {
  const { id } = await gateway.toolkit();
  const at = `/api/toolkits/${id}`;
  await page.goto(`toolkits/${id}/settings`);
  await field(page, 'Name').fill('Mine');
  await gateway.admin.patch(at, { name: 'Theirs' });
  for (const control of [field(page, 'Name'), field(page, 'Name'), button(page, 'Save toolkit')]) {
    await Promise.all([page.waitForResponse(`**${at}?*`), control.press('Enter')]);
    await expect(button(page, 'Save toolkit')).toHaveAttribute('aria-disabled', 'false');
    await expect(page.getByRole('alert')).toContainText('Theirs');
    await expect(page.getByRole('alert')).toBeInViewport();
  }
  expect(await gateway.admin.get(at)).toMatchObject({ name: 'Theirs' });
  await inspect(page, 'collision');

  await button(page, 'Save over their change').press('Enter');
  await expect(page.getByRole('heading', { name: 'Mine' })).toBeVisible();
  await expect(button(page, 'Save toolkit')).toBeFocused();
});

test('narrowing the targets names the tools that stop, and the list stays as saved', async ({ page, gateway }) => {
  const { id } = await gateway.toolkit({ tools: [httpTool('stays', A), httpTool('stops', B)] });
  const at = `/api/policies/${id}`;
  await gateway.admin.put(at, { allowed_targets: [A, B] });
  await page.goto(`toolkits/${id}/policy`);
  await field(page, 'Allowed targets').fill(A);
  await button(page, 'Save policy').click();
  await expect(page.getByRole('alertdialog').getByRole('listitem')).toHaveText([/^stops: /]);
  expect(await gateway.admin.get(at)).toMatchObject({ allowed_targets: [A, B] });
  await confirm(page, 'Save policy');
  await expect(page.getByText('Saved the policy')).toBeVisible();
  await expect(button(page, 'Save policy')).toBeFocused();
  expect(await gateway.admin.get(at)).toMatchObject({ allowed_targets: [A] });

  for (const choice of ['default', 'listed'])
    await field(page, 'Targets that its tools may reach').selectOption(choice);
  await expect(field(page, 'Allowed targets')).toHaveValue(A);
});

test("an error names the field's label, and goes when the form is mended", async ({ page, gateway }) => {
  const { id } = await gateway.toolkit();
  for (const [view, label, verb, error] of [
    ['new-toolkit', 'Id', 'Create toolkit', /^Id must be/],
    [`toolkits/${id}/policy`, 'Allowed targets', 'Save policy', /^Allowed targets: entry 1 /],
    [`toolkits/${id}/settings`, 'Credential origins', 'Save toolkit', /^Credential origins: entry 1 must be/],
  ] as const) {
    await gateway.admin.put(`/api/policies/${id}`, { allowed_targets: [A] });
    await page.goto(view);
    await field(page, label).fill('not/right');
    await button(page, verb).click();
    await expect(page.getByRole('alert')).toHaveText(error);
    await field(page, label).fill('');
    await expect(page.getByRole('alert')).toHaveCount(0);
  }

  await page.goto(`toolkits/${id}/new-tool`);
  await write(page, EDITOR, '{"name": ');
  await button(page, 'Publish').click();
  await expect(page.getByRole('alert')).toContainText('not valid JSON');
  await write(page, EDITOR, httpTool('a', A));
  await expect(page.getByText('ready to publish')).toBeVisible();
  await expect(page.getByRole('alert')).toHaveCount(0);
});

for (const [outcome, text] of [
  ['success', 'is at revision 3'],
  ['failure', 'was not applied'],
] as const) {
  test(`the ${outcome} of a plan is shown to someone who has left`, async ({ page, gateway }) => {
    const { id } = await gateway.toolkit();
    await gateway.admin.patch(`/api/toolkits/${id}`, { name: 'Second' });
    await page.goto(`toolkits/${id}/revisions/1/rollback`);
    await duringWrite(page, async () => {
      await link(page, 'Keys').click();
      await expect(page.getByRole('heading', { level: 1 })).toContainText(/keys/i);
      if (outcome === 'failure') await gateway.admin.patch(`/api/toolkits/${id}`, { name: 'Third' });
    });
    await button(page, 'Roll back').click();
    await expect(page.getByText(text)).toBeVisible();
    await expect(page).toHaveURL(/keys$/);
  });
}

for (const [id, text] of [
  ['left-behind', 'Created left-behind'],
  ['weather', 'The toolkit was not created'],
] as const) {
  test(`someone who leaves while creating ${id} is told, and stays where they went`, async ({ page }) => {
    await page.goto('new-toolkit');
    await field(page, 'Id').fill(id);
    await duringWrite(page, async () => {
      await link(page, 'Keys').click();
      await expect(page.getByRole('heading', { level: 1 })).toContainText(/keys/i);
    });
    await page.keyboard.press('Enter');
    await expect(page.getByText(text)).toBeVisible();
    await expect(page).toHaveURL(/keys$/);
  });
}
