/** Mistakes that the API refuses without naming one field of the request's body, or by naming a place within one. */
import type { Page } from '@playwright/test';
import { expect, field, inspect, test } from './browser';

test.use({ viewport: { width: 375, height: 720 } });

async function mistake(page: Page, label: string, text: string, error: RegExp) {
  await field(page, label).fill(text);
  await page.locator('main [type="submit"]').click();
  await expect(page.getByRole('alert')).toHaveText(error);
  await inspect(page, label);
  await field(page, label).clear();
  await expect(page.getByRole('alert')).toHaveCount(0);
}

test("a key's last day, the calls' times and a secret's name are called by their labels", async ({ page }) => {
  await page.goto('keys/new?toolkit=weather');
  await field(page, 'Name').fill('Late');
  await mistake(page, 'Last day', '2001-01-01', /^Last day is in the past/);

  await page.goto('calls');
  await field(page, 'From').fill('2020-01-02T00:00');
  await mistake(page, 'To', '2020-01-01T00:00', /^From is later than To/);

  await page.goto('toolkits/weather/secrets');
  await field(page, 'Value').fill('some-value');
  await mistake(page, 'Name', 'my token', /^Name must be 1 to 128 letters/);
});

test("a source's address and headers are called by their labels", async ({ page }) => {
  await page.goto('toolkits/weather/import');
  const buffer = Buffer.from(JSON.stringify({ openapi: '3.0.0', info: { title: 'API', version: '1' }, paths: {} }));
  await field(page, 'Document').setInputFiles({ name: 'openapi.json', mimeType: 'application/json', buffer });
  await mistake(page, 'API address', 'nowhere', /: API address must be an http/);
  await mistake(page, 'Headers', 'X-Team: red\nHost: a', /^Headers: 'Host' is a header that only the gateway sets/);
});
