import { join } from 'node:path';
import { api } from '../../lambda/admin-client/client';
import { textOf } from '../support/clients';
import { eventually } from '../support/eventually';
import { httpTool, uniqueId } from '../support/site';
import { IN_REHEARSAL, startTarget, type Target } from '../support/target';

const FILE = join(__dirname, '../fixtures/order-function.ts');
const TRACE_ID = '0af7651916cd43dd8448eb211c80319c';

let target: Target;
let orders: string;
beforeAll(async () => {
  target = await startTarget();
  orders = await target.addFunction(FILE);
});
afterAll(() => target.close());

const lambdaTool = (name) => httpTool('run', name, { endpoint_type: 'lambda' });
const toolkitFor = (name, entry = `lambda:${name}`) =>
  target.toolkit({ tools: [lambdaTool(name)] }, { allowed_targets: [entry] });

test('a tagged function in the policy gets the arguments, the caller and the trace', async () => {
  const kit = await toolkitFor(orders);
  const { client, call } = await kit.connect();
  const _meta = { traceparent: `00-${TRACE_ID}-b7ad6b7169203331-01` };
  const { event, custom } = JSON.parse(textOf(await client.callTool({ name: 'run', arguments: { id: 7 }, _meta })));
  expect(event).toEqual({ id: 7 });
  expect(custom).toMatchObject({ toolkit: kit.id, tool: 'run', caller: `key:${kit.keyId}` });
  expect(custom.traceparent).toContain(TRACE_ID);

  expect(await call('run', { fail: 'No order 8' })).toMatchObject({
    isError: true,
    content: [{ text: 'The function failed: RangeError: No order 8' }],
  });
});

test('an operator can try the tool through the admin API', async () => {
  const { id } = await toolkitFor(orders);
  const result = await target.admin.post(api`/toolkits/${id}/tools/run/call`, { arguments: { id: 7 } });
  expect(JSON.parse(textOf(result))).toMatchObject({
    event: { id: 7 },
    custom: { caller: `operator:${target.operator}` },
  });
});

test('a function outside the policy is refused at publish, and at the call once the policy drops it', async () => {
  await expect(toolkitFor(orders, 'lambda:billing-*')).rejects.toMatchObject({ status: 403 });

  const kit = await toolkitFor(orders);
  const { call } = await kit.connect();
  await target.admin.put(api`/policies/${kit.id}`, { allowed_targets: [] });
  await eventually(async () => expect(textOf(await call('run'))).toContain(`doesn't allow 'lambda:${orders}'`));
});

// Only the rehearsal has IAM.
(IN_REHEARSAL ? describe : describe.skip)('whatever the policy says, IAM refuses', () => {
  async function expectDenied(name) {
    const { call } = await (await toolkitFor(name, 'lambda:*')).connect();
    expect(await call('run')).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('access denied') }],
    });
  }

  test('an untagged function', async () => {
    const name = uniqueId('untagged');
    await target.rehearsal.addFunction({ name, file: FILE, tagged: false });
    await expectDenied(name);
  });

  test.each(['admin', 'gateway'])("the gateway's own %s function", async (own) => {
    await expectDenied(await target.rehearsal.functionName(own));
  });
});
