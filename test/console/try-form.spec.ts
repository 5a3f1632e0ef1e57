import type { Page } from '@playwright/test';
import type { TestGateway } from '../support/gateway';
import { httpTool } from '../support/site';
import { button, expect, field, inspect, region, test, write } from './browser';

const tab = (page: Page, name: string) => page.getByRole('tab', { name });
const refusal = (page: Page) => region(page, 'Try it').getByRole('alert');

/** Opens a tool with these arguments. Gives a reader of the bodies that its backend got. */
async function open(page: Page, gateway: TestGateway, properties: object, rest: object = {}) {
  const backend = await gateway.backend();
  const inputSchema = { type: 'object', properties, ...rest };
  const { id } = await gateway.toolkit({ tools: [httpTool('t', backend.url, { inputSchema })] });
  await page.goto(`toolkits/${id}/tools/t`);
  return () => backend.requests.map(({ body }) => body);
}

test('a default is a hint, and is neither chosen nor sent', async ({ page, gateway }) => {
  const sent = await open(page, gateway, { stage: { enum: ['staging', 'production'], default: 'production' } });
  await expect(field(page, 'stage')).toHaveValue('');
  await expect(field(page, 'stage')).toHaveAccessibleDescription('Default: "production"');
  await button(page, 'Call tool').click();
  await expect.poll(sent).toEqual(['{}']);
});

test("a map's entry is sent under the name that was typed", async ({ page, gateway }) => {
  const sent = await open(page, gateway, { labels: { type: 'object', additionalProperties: { type: 'string' } } });
  await button(page, 'Add an entry').click();
  await field(page, 'Value 1').pressSequentially('core');
  await page.keyboard.press('Enter');
  await expect(refusal(page)).toContainText("'labels › entry 1' has no name");
  await field(page, 'Name 1').pressSequentially('team');
  await expect(refusal(page)).toHaveCount(0);
  await page.keyboard.press('Enter');
  await expect.poll(sent).toEqual(['{"labels":{"team":"core"}}']);
});

test('a number or a string is sent as the one that is chosen', async ({ page, gateway }) => {
  const sent = await open(page, gateway, { n: { anyOf: [{ type: 'number' }, { type: 'string' }] } });
  await field(page, 'Value').pressSequentially('-');
  await button(page, 'Call tool').click();
  await expect(refusal(page)).toHaveText("'n' is not a number.");
  await field(page, 'Value').clear();
  await field(page, 'Value').pressSequentially('-5');
  await button(page, 'Call tool').click();
  await expect(region(page, 'Result')).toContainText('OK');
  await field(page, 'Given as').selectOption({ label: 'string' });
  await field(page, 'Value').pressSequentially('-5');
  await button(page, 'Call tool').click();
  await expect.poll(sent).toEqual(['{"n":-5}', '{"n":"-5"}']);
});

test('the form shows all that the JSON tab held, and keeps line breaks', async ({ page, gateway }) => {
  const sent = await open(page, gateway, { note: { type: 'string' }, blank: { type: 'string' } });
  await tab(page, 'JSON').click();
  await write(page, 'Arguments', '{"note": ');
  await tab(page, 'Form').click();
  await expect(refusal(page)).toContainText('not valid JSON');
  await write(page, 'Arguments', { note: 'a\nb', blank: '', extra: 1 });
  await tab(page, 'Form').click();
  await field(page, 'note').press('ControlOrMeta+End');
  await page.keyboard.type('c');
  await expect(field(page, 'blank')).toHaveValue('""');
  await expect(field(page, 'Name 1')).toHaveValue('extra');
  await expect(field(page, 'Value 1')).toHaveValue('1');
  await button(page, 'Call tool').click();
  await expect.poll(sent).toEqual(['{"note":"a\\nbc","blank":"","extra":1}']);
});

test('an object or an array of anything is written as JSON', async ({ page, gateway }) => {
  const sent = await open(page, gateway, { filter: { type: 'object' }, rows: { type: 'array' } });
  await field(page, 'filter').fill('{"id": 9007199254740993}');
  await field(page, 'rows').fill('[1,');
  await tab(page, 'JSON').click();
  await expect(refusal(page)).toContainText("'rows' is not valid JSON");
  await field(page, 'rows').fill('[]');
  await button(page, 'Call tool').click();
  await expect.poll(sent).toEqual(['{"filter":{"id":9007199254740993},"rows":[]}']);
});

for (const width of [1200, 375]) {
  test(`at ${width} pixels, a required boolean is marked and a long form's result comes into view`, async ({
    page,
    gateway,
  }) => {
    await page.setViewportSize({ width, height: 720 });
    const many = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`f${n}`, { type: 'string' }]));
    await open(page, gateway, { sure: { type: 'boolean' }, ...many }, { required: ['sure'] });
    await field(page, 'sure*').selectOption('false');
    await expect(field(page, 'sure*')).toHaveAttribute('aria-required', 'true');
    await field(page, width > 900 ? 'f19' : 'f0').press('Enter');
    await expect(region(page, 'Result').getByText('OK', { exact: true })).toBeInViewport();
    await expect(region(page, 'Result').locator('pre').first()).toBeInViewport();
  });
}

test('on a narrow window, the keyboard keeps its place as rows come and go', async ({ page, gateway }) => {
  await page.setViewportSize({ width: 375, height: 720 });
  const properties = {
    tags: { type: 'array', items: { type: 'string' }, description: 'Shown on the order' },
    labels: { type: 'object', additionalProperties: { type: ['number', 'string'] } },
    tree: { $ref: '#/$defs/node' },
    ['long_'.repeat(16)]: { enum: ['wide '.repeat(30).trim()] },
    filter: { type: 'object' },
  };
  const $defs = { node: { properties: { label: { type: 'string' }, next: { $ref: '#/$defs/node' } } } };
  const sent = await open(page, gateway, properties, { $defs });
  for (const tag of ['a', 'b', 'c']) {
    await button(page, 'Add an item').press('Enter');
    await page.keyboard.type(tag);
  }
  await button(page, 'Move item 3 up').press('Enter');
  await expect(field(page, 'Item 2')).toBeFocused();
  await button(page, 'Remove item 3').press('Enter');
  await expect(button(page, 'Add an item')).toBeFocused();
  await button(page, 'Add an entry').press('Enter');
  await page.keyboard.type('size');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Tab');
  await page.keyboard.type('2');
  await button(page, 'Show its fields').press('Enter');
  await page.keyboard.type('leaf');
  await page.keyboard.press('Enter');
  await expect.poll(sent).toEqual(['{"tags":["a","c"],"labels":{"size":2},"tree":{"next":{"label":"leaf"}}}']);
  await inspect(page, 'narrow');
  await page.setViewportSize({ width: 1200, height: 720 });
  await inspect(page, 'wide');
});
