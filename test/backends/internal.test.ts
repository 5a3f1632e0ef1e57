import { SAMPLE_TOOLKITS } from '../../lambda/backends/internal/samples';
import { checkTool } from '../../lambda/definitions/check-tool';
import { type Harness, startHarness, toolOf } from './harness';

let harness: Harness;
beforeAll(async () => {
  harness = await startHarness({
    handlers: {
      context: (args, { signal: _signal, ...context }) => ({ structuredContent: { args, ...context } }),
      throws: () => Promise.reject(new Error('No such order')),
      hangs: () => new Promise(() => {}),
      nothing: () => undefined,
      huge: () => 'é'.repeat(9 * 1024 * 1024),
    },
  });
});
afterAll(() => harness.close());

const samples = SAMPLE_TOOLKITS.flatMap(({ tools }) => tools);
const internal = (name, rest = {}) => ({
  name,
  ...samples.find((tool) => tool.name === name),
  endpoint_type: 'internal',
  ...rest,
});

test.each([
  ['weather_query', { city: ' beijing' }, 'Weather in Beijing: Sunny, 25°C, humidity 40%'],
  [
    'weather_forecast',
    { city: 'London' },
    'Forecast for London:\nDay 1: Rain, 13°C\nDay 2: Cloudy, 15°C\nDay 3: Showers, 14°C',
  ],
  ['text_translate', { text: 'hello', target_language: 'zh' }, '你好'],
  ['text_translate', { text: '谢谢', target_language: 'French' }, 'Merci'],
  ['language_detect', { text: 'Adio\u0301s' }, 'Spanish (es)'],
])('%s answers %j', async (name, args, text) => {
  expect(await harness.text(internal(name), args)).toBe(text);
});

test.each([
  ['weather_query', { city: 'constructor' }, "has no 'constructor'. It has: Beijing, "],
  ['text_translate', { text: 'Hello', target_language: 'tlh' }, "has no 'tlh'. It has: English, "],
  ['throws', {}, 'The tool failed: No such order'],
  ['nothing', {}, 'neither text nor an MCP tool result'],
  ['huge', {}, 'limit of 16 MiB'],
])('%s with %j is a tool error', async (name, args, cause) => {
  expect(await harness.error(internal(name), args)).toContain(cause);
});

test('a handler is named by endpoint_url, and is told who calls', async () => {
  const trace = { traceparent: '00-1-2-01' };
  const caller = { kind: 'key', id: 'key:k1', attributes: {} };
  expect(await harness.call(internal('alias', { endpoint_url: 'context' }), { a: 1 }, { trace })).toEqual({
    content: [],
    structuredContent: { args: { a: 1 }, toolkit: 'kit', tool: 'alias', caller, requestId: 'request-1', trace },
  });
});

test('a handler that ignores its signal still times out', async () => {
  expect(await harness.error(internal('hangs', { config: { timeout_ms: 20 } }))).toContain('timed out after 20 ms');
});

test('a tool without a handler is published with a warning, and says so when called', async () => {
  const text = await harness.error(internal('toString'));
  expect(text).toContain("no internal handler named 'toString'");
  expect(await checkTool(harness.platform.settings, { allowed_targets: [] }, toolOf(internal('toString')))).toEqual([
    text,
  ]);
});
