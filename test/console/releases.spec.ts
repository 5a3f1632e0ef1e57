import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Server } from '@modelcontextprotocol/server';
import { hostMcp } from '../fixtures/mcp/host';
import type { TestGateway } from '../support/gateway';
import { httpTool } from '../support/site';
import { button, confirm, expect, field, inspect, link, region, test } from './browser';

const LIBRARY = readFileSync(join(__dirname, '../openapi/documents/library.yaml'), 'utf8');
const ELSEWHERE = 'https://api.example.com/x';

const upload = (buffer: Buffer) => ({ name: 'library.yaml', mimeType: 'text/yaml', buffer });

async function toolNames({ admin }: TestGateway, id: string) {
  const { items } = await admin.get<{ items: { name: string }[] }>(`/api/toolkits/${id}/tools`);
  return items.map(({ name }) => name).sort();
}

test('some tools of an OpenAPI document are imported, and later the rest', async ({ page, gateway }) => {
  const { id } = await gateway.toolkit();
  await page.goto(`toolkits/${id}/import`);
  await field(page, 'Document').setInputFiles(upload(Buffer.from(`# café\n${LIBRARY}`, 'latin1')));
  await button(page, 'Read the source').click();
  await expect(page.getByRole('alert')).toContainText('library.yaml is not UTF-8');

  // Larger than a request may be, unless it is compressed.
  const padded = `\ufeff${LIBRARY}${'# padding\n'.repeat(450_000)}`;
  await field(page, 'Document').setInputFiles(upload(Buffer.from(padded)));
  await field(page, 'Prefix').fill('lib_');
  await button(page, 'Read the source').click();
  await button(page, 'Clear all').click();
  await page.getByRole('checkbox', { name: 'lib_listBooks' }).check();
  await page.getByRole('checkbox', { name: 'lib_createLoan' }).check();
  await inspect(page, 'choose');
  await button(page, 'Review the plan').click();
  await expect(region(page, 'Changes')).toContainText('2 tools added, 0 changed, 0 removed');
  await inspect(page, 'plan');
  expect(await toolNames(gateway, id)).toEqual([]);
  await button(page, 'Apply').click();
  await expect(link(page, 'lib_listBooks')).toBeVisible();
  expect(await toolNames(gateway, id)).toEqual(['lib_createLoan', 'lib_listBooks']);

  await link(page, 'Import').click();
  await field(page, 'Document').setInputFiles(upload(Buffer.from(LIBRARY)));
  await field(page, 'Prefix').fill('lib_');
  await button(page, 'Read the source').click();
  await expect(page.getByRole('checkbox', { name: 'lib_listBooks' })).toBeChecked();
  await button(page, 'Choose all').click();
  await page.getByRole('checkbox', { name: 'lib_deleteBook' }).uncheck();
  await button(page, 'Review the plan').click();
  await expect(region(page, 'Changes')).toContainText('added, 0 changed, 0 removed');
});

test('an MCP server is imported and refreshed, and only a plan that was read is applied', async ({ page, gateway }) => {
  const names = ['one', 'two'];
  const upstream = gateway.own(
    await hostMcp('stateless', () => {
      const server = new Server({ name: 'upstream', version: '1' }, { capabilities: { tools: {} } });
      server.setRequestHandler('tools/list', () => ({
        tools: names.map((name) => ({ name, inputSchema: { type: 'object' } })),
      }));
      return server;
    }),
  );
  const { id } = await gateway.toolkit();
  await page.goto(`toolkits/${id}/import`);
  await field(page, 'Import from').selectOption('mcp');
  await field(page, 'URL').fill(upstream.url);
  await field(page, 'Credential').fill('bearer:upstream-token');
  await button(page, 'Read the source').click();
  await button(page, 'Review the plan').click();
  await button(page, 'Apply').click();
  await expect(link(page, 'two')).toBeVisible();
  expect(upstream.requests.at(-1)?.headers.authorization).toBe('Bearer upstream-token');

  names.push('three');
  await link(page, 'Import').click();
  await link(page, 'Refresh mcp').click();
  await expect(region(page, 'Changes')).toContainText('1 tool added');
  names.push('four');
  await button(page, 'Apply').click();
  await expect(page.getByRole('alert')).toContainText('not the one that was reviewed');
  await button(page, 'Plan again').click();
  await expect(region(page, 'Changes')).toContainText('2 tools added');
  await button(page, 'Apply').click();
  await expect(link(page, 'four')).toBeVisible();
});

test('revisions are compared, and rolled back', async ({ page, gateway }) => {
  const { id } = await gateway.toolkit({ tools: [httpTool('a', ELSEWHERE)] });
  await gateway.admin.patch(`/api/toolkits/${id}/tools/a`, { description: 'second' });
  await gateway.admin.post(`/api/toolkits/${id}/tools`, httpTool('b', ELSEWHERE));
  await page.goto(`toolkits/${id}/revisions`);
  await link(page, 'Revision 3').click();
  await expect(region(page, 'Changes')).toContainText('1 tool added, 0 changed');
  await field(page, 'Changes since revision').fill('1');
  await page.keyboard.press('Enter');
  await expect(region(page, 'Changes')).toContainText('1 tool added, 1 changed');
  await expect(field(page, 'Changes since revision')).toBeFocused();
  await expect(page.locator('.diff .removed')).toHaveText('-  "description": "a",');

  await page.goto(`toolkits/${id}/revisions/1`);
  await link(page, 'Roll back to this…').click();
  await expect(page.getByText('Breaking for clients')).toBeVisible();
  await button(page, 'Roll back').click();
  await confirm(page, 'Roll back');
  await expect(page.getByText('Revision 4', { exact: true })).toBeVisible();
  expect(await toolNames(gateway, id)).toEqual(['a']);
});
