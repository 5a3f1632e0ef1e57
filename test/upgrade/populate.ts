/** Gives a release one of everything that it can store, through its admin API. */
import type { AdminClient } from '../../lambda/admin-client/client';
import { parseJson } from '../../lambda/core/json';
import { httpTool } from '../support/site';
import { ORIGINS } from './backends';
import type { Facts } from './release';

export const BIG = parseJson('9007199254740993');
const DAY_SECONDS = 86_400;
const LOOPBACK_TARGETS = [...Object.values(ORIGINS), 'lambda:refund'];

const object = (properties: object, required?: string[]) => ({ type: 'object', properties, required });
const bearer = (secret: string) => `bearer:\${secret:${secret}}`;

export async function populate(admin: AdminClient): Promise<Facts['keys']> {
  for (const write of [shop, imported, lenient, others]) await write(admin);
  return keys(admin);
}

/** Every endpoint type and kind of credential, over several revisions. */
async function shop(admin: AdminClient) {
  await admin.put('/api/policies/shop', { allowed_targets: LOOPBACK_TARGETS, audit: 'full' });
  await admin.put('/api/toolkits/shop/secrets/orders', { value: 'named-orders-token-1' });
  await admin.put('/api/toolkits/shop/secrets/spare', { value: 'named-spare-token-1' });
  const getOrder = httpTool('get_order', `${ORIGINS.orders}/orders/{id}`, {
    title: 'An order',
    inputSchema: object({ id: { type: 'integer', maximum: parseJson('9223372036854775807') } }, ['id']),
    outputSchema: object({ note: { type: 'string' } }),
    annotations: { readOnlyHint: true },
    config: { method: 'GET', auth: bearer('orders'), retry: 1 },
  });
  const oauth = { type: 'oauth', token_url: `${ORIGINS.orders}/token`, client_id: 'gateway' };
  const tools = [
    getOrder,
    httpTool('place_order', `${ORIGINS.orders}/orders?access_token=literal-query-token-1`, {
      description: '下单 🛒',
      config: { headers: { 'X-API-Key': 'literal-header-key-1', 'X-Region': 'eu' }, query: { v: '2' } },
      fixed_arguments: { tenant: '${caller:org}', account: BIG },
      extra_fields: { 'x-team': 'orders' },
      _meta: { 'example.com/tier': 1 },
    }),
    httpTool('track', `${ORIGINS.parcels}/track`, {
      config: {
        auth: 'basic:courier:literal-password-1',
        body: { content_type: 'application/x-www-form-urlencoded' },
        parameters: { region: { in: 'header', name: 'X-Region' } },
      },
    }),
    httpTool('invoice', `${ORIGINS.orders}/invoices`, {
      config: { auth: { ...oauth, client_secret: 'literal-client-secret-1' } },
    }),
    httpTool('broken', `${ORIGINS.orders}/broken`),
    httpTool('cancel_order', `${ORIGINS.orders}/cancel`),
    httpTool('retired', `${ORIGINS.orders}/retired`, { config: { auth: 'bearer:literal-retired-token-1' } }),
    { ...httpTool('refund', 'refund:live'), endpoint_type: 'lambda' },
    {
      ...httpTool('stock', `${ORIGINS.stock}/shop.v1.Orders/Echo`, { config: { auth: bearer('orders') } }),
      endpoint_type: 'grpc',
    },
    {
      ...httpTool('lookup', ORIGINS.handbook, { config: { tool: 'search', auth: 'bearer:literal-bridge-token-1' } }),
      endpoint_type: 'mcp-bridge',
    },
    { ...httpTool('weather', 'weather_query', { sort_order: -1 }), endpoint_type: 'internal' },
  ];
  const settings = { name: 'Shop', description: 'Orders', instructions: 'Ask first', config: { timeout_ms: 20_000 } };
  await admin.put('/api/toolkits/shop/manifest', { id: 'shop', ...settings, tools });
  await admin.patch('/api/toolkits/shop/tools/get_order', { description: 'Reads one order' });
  await admin.delete('/api/toolkits/shop/tools/retired');
  await admin.post('/api/toolkits/shop/tools', httpTool('mistake', `${ORIGINS.orders}/mistake`));
  await admin.post('/api/toolkits/shop/rollback');
  await admin.patch('/api/toolkits/shop', { description: 'Orders and parcels' });
  await admin.patch('/api/toolkits/shop/tools/cancel_order', { status: 'disabled' });
  await admin.put('/api/toolkits/shop/secrets/orders', { value: 'named-orders-token-2' });
}

/** A source of each type, with filters, overrides and a direct edit. */
async function imported(admin: AdminClient) {
  await admin.put('/api/policies/imported', { allowed_targets: LOOPBACK_TARGETS });
  await admin.post('/api/toolkits', { id: 'imported', name: 'Imported' });
  await admin.put('/api/toolkits/imported/secrets/handbook', { value: 'named-handbook-token-1' });
  const id = { name: 'id', in: 'path', required: true, schema: { type: 'string' } };
  const operation = (operationId: string) => ({
    operationId,
    parameters: [id],
    responses: { 200: { description: 'OK' } },
  });
  const document = JSON.stringify({
    openapi: '3.0.3',
    info: { title: 'Parcels', version: '1' },
    servers: [{ url: ORIGINS.parcels }],
    paths: { '/parcels/{id}': { get: operation('getParcel'), delete: operation('dropParcel') } },
  });
  const sources = [
    {
      type: 'openapi',
      document,
      config: { auth: 'bearer:literal-source-token-1' },
      overrides: { getParcel: { name: 'parcel', description: 'Where a parcel is' } },
    },
    {
      type: 'mcp',
      name: 'handbook',
      url: ORIGINS.handbook,
      prefix: 'hb_',
      config: { auth: bearer('handbook') },
      exclude: { names: ['shred'] },
    },
    { type: 'grpc', url: ORIGINS.stock, include: { names: ['*Echo'] } },
  ];
  for (const source of sources) await admin.post('/api/toolkits/imported/import', source);
  await admin.patch('/api/toolkits/imported/tools/hb_browse', { fixed_arguments: { shelf: 'public' } });
  await admin.patch('/api/toolkits/imported/tools/dropParcel', { status: 'disabled' });
}

/** What be7caf8 stores and later releases refuse or rewrite. To capture one of those, take out what it refuses. */
async function lenient(admin: AdminClient) {
  await admin.put('/api/policies/lenient', { allowed_targets: LOOPBACK_TARGETS });
  const tools = [
    httpTool('first_origin', `${ORIGINS.orders}/first`),
    httpTool('second_origin', `${ORIGINS.parcels}/second`),
    httpTool('fixed_key', `${ORIGINS.orders}/fixed?code=clear-query-code-1`, {
      fixed_arguments: { api_key: 'clear-fixed-key-1' },
      config: { headers: { 'X-Passphrase': 'clear-passphrase-1' } },
    }),
    { ...httpTool('lambda_method', 'refund', { config: { method: 'GET' } }), endpoint_type: 'lambda' },
    {
      ...httpTool('bridge_parameters', ORIGINS.handbook),
      endpoint_type: 'mcp-bridge',
      config: { tool: 'search', parameters: { query: { in: 'query' } } },
    },
  ];
  const config = { auth: 'bearer:literal-shared-token-1', headers: { 'X-API-Key': 'literal-shared-key-1' } };
  await admin.put('/api/toolkits/lenient/manifest', { id: 'lenient', config, tools });
  await admin.patch('/api/toolkits/lenient/tools/first_origin', { description: 'The first origin' });
}

/** A public toolkit with a long list, a disabled one, one to be deleted, and a policy ahead of its toolkit. */
async function others(admin: AdminClient) {
  const allowed_targets = [ORIGINS.orders];
  const tool = (name: string) => httpTool(name, `${ORIGINS.orders}/${name}`);
  await admin.put('/api/policies/open', {
    public: true,
    anonymous_rate_limit: 500,
    audit: 'metadata',
    allowed_targets,
  });
  const many = Array.from({ length: 40 }, (_, n) => tool(`report_${n}`));
  await admin.put('/api/toolkits/open/manifest', { id: 'open', discovery: 'search', tools: many });

  for (const id of ['paused', 'deleted']) {
    await admin.put(`/api/policies/${id}`, { allowed_targets });
    await admin.put(`/api/toolkits/${id}/secrets/token`, { value: `named-${id}-token-1` });
    await admin.put(`/api/toolkits/${id}/manifest`, { id, config: { auth: bearer('token') }, tools: [tool('on')] });
    await admin.post(`/api/toolkits/${id}/tools`, { ...tool('off'), status: 'disabled' });
  }
  await admin.patch('/api/toolkits/paused', { status: 'disabled' });
  await admin.put('/api/policies/planned', { allowed_targets });
}

async function keys(admin: AdminClient) {
  const create = (name: string, fields = {}) =>
    admin.post<Facts['keys'][string]>('/api/keys', { name, toolkit_ids: ['shop'], rate_limit: 10_000, ...fields });
  const rotate = ({ id }, grace_seconds: number) =>
    admin.post<Facts['keys'][string]>(`/api/keys/${id}/rotate`, { grace_seconds });
  const toolkit_ids = ['shop', 'imported', 'lenient', 'paused', 'deleted', 'planned'];
  const made = {
    active: await create('active', { toolkit_ids, attributes: { org: 'acme', seat: BIG }, max_streams: 3 }),
    everywhere: await create('everywhere', { toolkit_ids: ['*'] }),
    expiring: await create('expiring', { expires_at: new Date(Date.now() + DAY_SECONDS * 1000).toISOString() }),
    inGrace: await create('rotated'),
    leaked: await create('leaked'),
    revoked: await create('revoked'),
  };
  await admin.delete(`/api/keys/${made.revoked.id}`);
  return { ...made, rotated: await rotate(made.inGrace, DAY_SECONDS), replaced: await rotate(made.leaked, 0) };
}
