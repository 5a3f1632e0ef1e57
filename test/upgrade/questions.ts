/** What a release is asked about the data that `populate` gave it. */
import type { AdminClient } from '../../lambda/admin-client/client';
import type { Question } from './exchanges';
import { BIG } from './populate';
import type { Facts } from './release';

export function rpc(toolkit: string, key: string | undefined, method: string, params?: object): Question {
  return { path: `/mcp/${toolkit}`, rpc: { method, params }, headers: key ? { authorization: `Bearer ${key}` } : {} };
}

export function call(toolkit: string, key: string | undefined, name: string, args: object = {}): Question {
  return rpc(toolkit, key, 'tools/call', { name, arguments: args });
}

export async function adminQuestions(admin: AdminClient): Promise<Question[]> {
  const paths = ['toolkits', 'toolkits?details=true', 'keys', 'calls?limit=1000', 'changes?limit=1000'];
  paths.push('calls?errors=true', 'toolkits/deleted', 'policies/planned');
  for (const id of await admin.get<string[]>('/api/toolkits')) {
    const { revision } = await admin.get<{ revision: number }>(`/api/toolkits/${id}`);
    const parts = ['', '/tools', '/manifest', '/secrets', '/revisions', '/calls?limit=1000', '/changes?limit=1000'];
    for (let each = 1; each <= revision; each++) parts.push(`/revisions/${each}`);
    if (revision > 1) parts.push(`/revisions/${revision}/diff?from=1`);
    paths.push(`policies/${id}?stack_changes`, ...parts.map((part) => `toolkits/${id}${part}`));
  }
  const { items } = await admin.get<{ items: { id: string }[] }>('/api/toolkits/shop/calls');
  paths.push(`toolkits/shop/calls/${items[0].id}`);
  return paths.map((path) => ({ path: `/api/${path}` }));
}

export function callerQuestions(keys: Facts['keys']): Question[] {
  const key = keys.active.api_key;
  return [
    ...['shop', 'imported', 'lenient', 'paused', 'shop+imported'].map((id) => rpc(id, key, 'tools/list')),
    ...Object.values(keys).map(({ api_key }) => call('shop', api_key, 'get_order', { id: BIG })),
    call('shop', undefined, 'get_order', { id: 1 }),
    call('shop', key, 'place_order', { sku: 'A-1', tenant: 'other' }),
    call('shop', key, 'track', { parcel: 'P 7', region: 'eu' }),
    call('shop', key, 'stock', { order_id: '9007199254740993' }),
    call('shop', key, 'lookup', { query: 'leave' }),
    call('shop', key, 'weather', { city: 'Beijing' }),
    ...['invoice', 'refund', 'broken', 'cancel_order', 'retired'].map((name) => call('shop', key, name, { id: 7 })),

    call('imported', keys.rotated.api_key, 'parcel', { id: 'P-7' }),
    ...['parcel', 'dropParcel'].map((name) => call('imported', key, name, { id: 'P-7' })),
    ...['hb_search', 'hb_browse'].map((name) => call('imported', key, name, { query: 'leave', shelf: 'private' })),
    call('imported', key, 'Orders_Echo', { serial: '7' }),
    ...['prompts', 'resources', 'resources/templates'].map((kind) => rpc('imported', key, `${kind}/list`)),
    rpc('imported', key, 'prompts/get', { name: 'hb_welcome', arguments: { name: 'Ada' } }),
    ...['handbook://index', 'handbook://page/2'].map((uri) => rpc('imported', key, 'resources/read', { uri })),

    ...['first_origin', 'second_origin', 'fixed_key', 'lambda_method', 'bridge_parameters'].map((name) =>
      call('lenient', key, name, { query: 'leave' }),
    ),
    call('open', undefined, 'report_39'),
    call('paused', key, 'on'),
    call('deleted', key, 'on'),
    call('weather', keys.everywhere.api_key, 'weather_query', { city: 'Beijing' }),
  ];
}
