import { httpTool } from '../support/site';
import { button, confirm, expect, inspect, link, region, test, write } from './browser';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const MARKUP = '<img src=x id=injected><b>bold</b> [link](https://example.com)';

test('the form sends what was filled in, exactly, and nothing else', async ({ page, gateway }) => {
  const backend = await gateway.backend();
  const properties = {
    id: { type: 'integer' },
    price: { type: 'number' },
    size: { type: 'integer', enum: [1, 2] },
    gift: { type: 'boolean' },
    tags: { type: 'array', items: { type: 'string' } },
    to: { $ref: '#/$defs/address' },
    note: { type: 'string', default: 'unsent' },
    extra: { type: 'object', properties: { deep: { type: 'string' } } },
    tenant: { type: 'string' },
    constructor: { type: 'string' },
  };
  const $defs = { address: { type: 'object', properties: { city: { type: 'string' } } } };
  const inputSchema = { type: 'object', properties, required: ['id'], $defs };
  const tool = httpTool('order', backend.url, { inputSchema, fixed_arguments: { tenant: 'acme' } });
  const { id } = await gateway.toolkit({ tools: [tool] });
  await page.goto(`toolkits/${id}/tools/order`);
  await button(page, 'Call tool').click();
  await expect(region(page, 'Result')).toContainText(/Error.*id/s);

  await expect(page.getByLabel('tenant')).toHaveCount(0);
  await page.getByLabel('id*').pressSequentially('9007199254740993');
  await page.getByLabel('price').pressSequentially('-0.05');
  await page.getByLabel('size').selectOption({ label: '2' });
  await page.getByLabel('gift').selectOption('false');
  await button(page, 'Add an item').click();
  await page.getByLabel('Item 1', { exact: true }).fill('red');
  await page.getByLabel('city').fill('Oslo');
  await page.getByLabel('constructor').fill('Brunel');
  await page.getByRole('tab', { name: 'JSON' }).click();
  await page.getByRole('tab', { name: 'Form' }).click();
  await expect(page.getByLabel('id*')).toHaveValue('9007199254740993');
  await button(page, 'Call tool').click();
  await expect(region(page, 'Result')).toContainText('9007199254740993');
  await inspect(page, 'result');
  expect(backend.requests).toHaveLength(1);
  const { body } = backend.requests[0];
  expect(body).toContain('"id":9007199254740993');
  expect({ ...JSON.parse(body), id: 0 }).toEqual({
    id: 0,
    price: -0.05,
    size: 2,
    gift: false,
    tags: ['red'],
    to: { city: 'Oslo' },
    tenant: 'acme',
    constructor: 'Brunel',
  });
});

test('a group of fields that was filled in and cleared is left out', async ({ page, gateway }) => {
  const backend = await gateway.backend();
  const to = { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] };
  const inputSchema = { type: 'object', properties: { to, note: { type: 'string' } } };
  const { id } = await gateway.toolkit({ tools: [httpTool('t', backend.url, { inputSchema })] });
  await page.goto(`toolkits/${id}/tools/t`);
  await page.getByLabel('city').fill('Oslo');
  await page.getByLabel('city').clear();
  await page.getByLabel('note').fill('kept');
  await button(page, 'Call tool').click();
  await expect(region(page, 'Result')).toContainText('OK');
  expect(backend.requests[0].body).toBe('{"note":"kept"}');
});

test('a schema that refers to itself or has branches still gets a form', async ({ page, gateway }) => {
  const backend = await gateway.backend();
  const properties = {
    tree: { $ref: '#/$defs/node' },
    limit: { anyOf: [{ type: 'integer' }, { type: 'null' }] },
    anything: {},
    either: { oneOf: [{ type: 'string' }, { type: 'number' }] },
  };
  const $defs = { node: { type: 'object', properties: { label: { type: 'string' }, next: { $ref: '#/$defs/node' } } } };
  const { id } = await gateway.toolkit({ tools: [httpTool('t', backend.url, { inputSchema: { properties, $defs } })] });
  await page.goto(`toolkits/${id}/tools/t`);
  await page.getByLabel('label').first().fill('root');
  await page.getByRole('textbox', { name: 'limit' }).fill('3');
  await page.getByRole('group', { name: 'anything' }).getByLabel('Value').fill('text');
  const either = page.getByRole('group', { name: 'either' });
  await either.getByLabel('Given as').selectOption({ label: 'number' });
  await either.getByLabel('Value').pressSequentially('.5');
  await inspect(page, 'branches');
  await button(page, 'Call tool').click();
  await expect(region(page, 'Result')).toContainText('OK');
  expect(JSON.parse(backend.requests[0].body)).toEqual({
    tree: { label: 'root' },
    limit: 3,
    anything: 'text',
    either: 0.5,
  });
});

test('a destructive tool asks first, and its image is shown', async ({ page, gateway }) => {
  const backend = await gateway.backend((_, response) =>
    response.setHeader('content-type', 'image/png').end(Buffer.from(PIXEL, 'base64')),
  );
  const { id } = await gateway.toolkit({
    tools: [httpTool('draw', backend.url, { annotations: { destructiveHint: true } })],
  });
  await page.goto(`toolkits/${id}/tools/draw`);
  await page.getByRole('tab', { name: 'JSON' }).click();
  await write(page, 'Arguments', '{"shape": "dot"}');
  await button(page, 'Call tool').click();
  expect(backend.requests).toEqual([]);
  await confirm(page, 'Call it');
  await expect(region(page, 'Result').getByRole('img', { name: /image\/png/ })).toHaveJSProperty('naturalWidth', 1);
  expect(backend.requests[0].body).toBe('{"shape":"dot"}');
});

test('names, descriptions, schemas and results stay text', async ({ page, gateway }) => {
  const backend = await gateway.backend(() => MARKUP);
  const inputSchema = {
    type: 'object',
    properties: { a: { type: 'string', title: MARKUP, description: MARKUP }, [MARKUP]: { type: 'array' } },
  };
  const tool = httpTool('__proto__', backend.url, { description: MARKUP, inputSchema });
  const { id } = await gateway.toolkit({ name: MARKUP, description: MARKUP, tools: [tool] });
  const showsText = async (where = page.getByRole('main')) => {
    await expect(where).toContainText(MARKUP);
    await expect(page.locator('#injected, main b, a[href*="example.com"]')).toHaveCount(0);
  };
  await page.goto('toolkits');
  await showsText();
  await page.goto(`toolkits/${id}/tools`);
  await showsText(region(page, 'Tools'));
  await link(page, '__proto__').click();
  await showsText(region(page, 'Try it'));
  await button(page, 'Call tool').click();
  await showsText(region(page, 'Result'));
  await gateway.settle();
  await link(page, 'Its calls').click();
  await link(page, '__proto__').click();
  await showsText(region(page, 'Result'));
  await link(page, '1').click();
  await region(page, 'Changes').getByText('__proto__').click();
  await showsText(region(page, 'Changes'));
});
