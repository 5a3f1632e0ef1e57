import { startGateway } from '../support/gateway';
import { button, expect, inspect, link, test } from './browser';

test('the page says that the gateway has stopped, and catches up when it starts', async ({ page }) => {
  let gateway = await startGateway();
  try {
    await gateway.key(['*'], { name: 'Before' });
    await page.goto(`${gateway.url}/console/keys`);
    await expect(link(page, 'Before')).toBeVisible();
    await gateway.close();
    await expect(page.getByRole('alert')).toContainText("The gateway can't be reached");
    await expect(link(page, 'Before')).toBeVisible();
    await inspect(page, 'outage');

    gateway = await startGateway({}, { port: Number(new URL(gateway.url).port) });
    await gateway.key(['*'], { name: 'After' });
    await expect(link(page, 'After')).toBeVisible();
    await expect(page.getByRole('alert')).toHaveCount(0);
  } finally {
    await gateway.close();
  }
});

test('a request that hangs is given up, and a read that hung is made again', async ({ page, gateway }) => {
  const { id } = await gateway.key(['*'], { name: 'Hung' });
  await page.clock.install();
  await page.goto(`keys/${id}`);
  await button(page, 'Revoke…').click();
  await page.route('**/api/**', () => {});
  await button(page, 'Revoke key').click();
  await expect(button(page, 'Cancel')).toBeDisabled();
  await page.clock.runFor(45_000);
  await expect(page.getByRole('alertdialog')).toContainText(/didn't answer in 45 seconds.*may have acted/);
  await button(page, 'Cancel').click();

  await page.getByRole('navigation').getByRole('link', { name: 'Keys' }).click();
  await expect(page.getByRole('alert')).toContainText("The gateway can't be reached");
  await page.unroute('**/api/**');
  await expect(link(page, 'Hung')).toBeVisible();
});
