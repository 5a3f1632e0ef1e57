/** A gateway for each run, and a page that fails its test if it throws, breaks its policy or calls another origin. */
import AxeBuilder from '@axe-core/playwright';
import { test as base, expect, type Page } from '@playwright/test';
import { startGateway, type TestGateway } from '../support/gateway';

export { expect };

export const test = base.extend<object, { gateway: TestGateway }>({
  gateway: [
    async ({ browser: _browser }, use) => {
      const gateway = await startGateway({ requireKeys: true });
      await use(gateway);
      await gateway.close();
    },
    { scope: 'worker' },
  ],
  baseURL: ({ gateway }, use) => use(`${gateway.url}/console/`),
  page: async ({ page }, use) => {
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('request', (request) => {
      const { origin } = new URL(request.url());
      const isOwn = request.isNavigationRequest() || origin === new URL(page.url()).origin;
      if (!isOwn) faults.push(`Requested ${request.url()}`);
    });
    await page.exposeFunction('reportViolation', (text: string) => faults.push(text));
    await page.addInitScript(
      "addEventListener('securitypolicyviolation', (e) => reportViolation(e.violatedDirective + ' ' + e.sample))",
    );
    await use(page);
    expect(faults).toEqual([]);
  },
});

export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
export const link = (page: Page, name: string) => page.getByRole('link', { name, exact: true });
export const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
export const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
export const clipboard = (page: Page) => page.evaluate(() => navigator.clipboard.readText());

/** No serious violation, and no sideways scrolling. A screenshot goes to .cache/console. */
export async function inspect(page: Page, name: string) {
  await expect(page.locator('.loading')).toHaveCount(0);
  // In Firefox a screenshot adds a style to the page, which its policy refuses.
  if (test.info().project.name !== 'firefox') {
    await page.screenshot({ path: test.info().outputPath(`${name}.png`), fullPage: true });
  }
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect.soft(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${name}: ${id} ${html}`))).toEqual([]);
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  expect.soft(overflow, `${name} fits the window`).toBeLessThanOrEqual(0);
}

/** Answers the question that a destructive action asks. */
export async function confirm(page: Page, verb: string) {
  const dialog = page.getByRole('alertdialog');
  await expect(dialog).toBeVisible();
  await inspect(page, `confirm ${verb}`);
  await dialog.getByRole('button', { name: verb, exact: true }).click();
}

/** Replaces the text of a JSON editor. */
export async function write(page: Page, label: string, content: string | object) {
  await page.getByRole('textbox', { name: label, exact: true }).click();
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.insertText(typeof content === 'string' ? content : JSON.stringify(content, null, 2));
}
