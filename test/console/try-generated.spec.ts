/** What is on screen is what is sent, whatever the schema, the arguments and the edits. */
import fc from 'fast-check';
import { SEEDED } from '../support/properties';
import { httpTool } from '../support/site';
import { button, expect, region, test, write } from './browser';
import { schemaWithArguments } from './schemas';

const CASES = 30;
const edit = fc.record({ at: fc.nat(), pick: fc.nat(), keys: fc.constantFrom('-5', '7', '0.50', '"k"', 'team', '') });

/** Runs in the page, and reads the form as a person would. Null if something on it can't be sent. */
function readScreen(form: Element): string | null {
  const controlOf = (field) => field.querySelector('input, select, textarea');
  const nameOf = (field) => field.querySelector('legend, label').textContent.replace(/\*$/, '');
  const needed = (value) => value ?? JSON.parse('');
  const read = (field): string | undefined => {
    if (field.matches('.field')) {
      const { value, tagName, placeholder } = controlOf(field);
      if (!value) return undefined;
      const isWord = tagName === 'SELECT' && /^(staging|production|only)$/.test(value);
      if (placeholder === 'A number') return needed(/^-?(0|[1-9]\d*)(\.\d+)?$|e\+/.test(value) ? value : undefined);
      const isJson = tagName === 'SELECT' ? !isWord : field.querySelector('small')?.textContent.startsWith('JSON');
      return isJson ? value : JSON.stringify(value);
    }
    const named = [...field.querySelectorAll(':scope > .slot > *')];
    if (field.querySelector(':scope > .field')) return read(named[0]);
    const rows = [...field.querySelectorAll(':scope > .rows > .added > .slot')].map((row) => [...row.children]);
    if (rows[0]?.length === 1) return `[${rows.map(([item]) => needed(read(item)))}]`;
    const pairs = [
      ...named.map((each) => [nameOf(each), read(each)]).filter(([, value]) => value),
      ...rows.map(([key, value]) => [needed(controlOf(key).value || undefined), needed(read(value))]),
    ];
    needed(new Map(pairs as never).size === pairs.length || undefined);
    return pairs.length > 0 ? `{${pairs.map(([key, value]) => `${JSON.stringify(key)}:${value}`)}}` : undefined;
  };
  try {
    return JSON.stringify(JSON.parse(read(form) ?? '{}'));
  } catch (error) {
    if (error instanceof SyntaxError) return null;
    throw error;
  }
}

test('what is on screen is exactly what is sent', async ({ page, gateway }) => {
  const backend = await gateway.backend();
  const { id } = await gateway.toolkit({ tools: [httpTool('t', backend.url)] });
  const tool = await gateway.admin.get<object>(`/api/toolkits/${id}/tools/t`);
  const form = page.getByRole('tabpanel', { name: 'Form' });
  // tsx names each function with a helper that the page lacks.
  await page.addInitScript('window.__name = (each) => each');
  const outcomes = { sent: 0, refused: 0 };

  const cases = fc.sample(fc.tuple(schemaWithArguments, fc.array(edit, { maxLength: 4 })), {
    ...SEEDED,
    numRuns: CASES,
  });
  for (const [{ inputSchema, values }, edits] of cases) {
    const about = JSON.stringify({ inputSchema, values, edits });
    // Only the page sees the schema, so that the gateway passes on whatever it is sent.
    await page.route(`**/api/toolkits/${id}/tools/t`, (route) => route.fulfill({ json: { ...tool, inputSchema } }));
    await page.goto(`toolkits/${id}/tools/t`);
    expect(await form.evaluate(readScreen), about).toBe('{}');
    await page.getByRole('tab', { name: 'JSON' }).click();
    await write(page, 'Arguments', values as object);
    await page.getByRole('tab', { name: 'Form' }).click();
    expect(JSON.parse(await form.evaluate(readScreen)), about).toEqual(values);

    for (const { at, pick, keys } of edits) {
      const controls = await form.locator('input, textarea, select, button').all();
      const control = controls[at % controls.length];
      const [tag, options] = await control.evaluate((each: HTMLSelectElement) => [each.tagName, each.length] as const);
      if (tag === 'BUTTON') await control.click();
      else if (tag === 'SELECT') await control.selectOption({ index: pick % options });
      else {
        await control.clear();
        await control.pressSequentially(keys);
        await expect(control, about).toHaveValue(keys);
      }
    }

    const shown = await form.evaluate(readScreen);
    backend.requests.length = 0;
    await button(page, 'Call tool').click();
    if (shown === null) await expect(region(page, 'Try it').getByRole('alert'), about).toBeVisible();
    else await expect(region(page, 'Result'), about).toContainText('OK');
    const sent = backend.requests.map(({ body }) => JSON.parse(body));
    expect(sent, about).toEqual(shown === null ? [] : [JSON.parse(shown)]);
    outcomes[shown === null ? 'refused' : 'sent']++;
  }
  expect(outcomes.sent).toBeGreaterThan(CASES / 2);
  expect(outcomes.refused).toBeGreaterThan(1);
});
