/** An admin app and a fresh toolkit for each test, with the documents that sources are made of. */
import type { AdminClient } from '../../lambda/admin-client/client';
import { toDefinition } from '../../lambda/definitions/documents/tool';
import { startPlatform, type TestPlatform } from '../support/platform';
import { uniqueId } from '../support/site';
import { type AdminApp, startAdmin } from './admin-app';

export function useToolkit() {
  const closers: (() => unknown)[] = [];
  const rig = {
    platform: undefined as TestPlatform,
    app: undefined as AdminApp,
    admin: undefined as AdminClient,
    id: '',
    kit: '',
    own<T extends { close(): unknown }>(server: T) {
      closers.push(server.close);
      return server;
    },
    async next() {
      rig.id = uniqueId();
      rig.kit = `/api/toolkits/${rig.id}`;
      await rig.admin.post('/api/toolkits', { id: rig.id, name: 'Kit' });
    },
    apply: (manifest: object, query = {}) =>
      rig.admin.put(`${rig.kit}/manifest`, { name: 'Kit', ...manifest, id: rig.id }, { query }),
    exported: () => rig.admin.get(`${rig.kit}/manifest`),
    importing: (source: object, query = {}) => rig.admin.post(`${rig.kit}/import`, source, { query }),
    refresh: (name = 'openapi') => rig.admin.post(`${rig.kit}/sources/${name}/refresh`),
    tool: (name: string) => rig.admin.get(`${rig.kit}/tools/${name}`),
    /** Commits a revision past every check, as a release with fewer rules could. */
    async store(config: object | undefined, tools) {
      const { registry } = rig.app.parts;
      const slot = await registry.slot(rig.id);
      const at = new Date().toISOString();
      const records = tools.map((each, position) => [
        each.name,
        { definition: toDefinition(each), position, created_at: at, updated_at: at },
      ]);
      await registry.commit(slot, {
        stamp: { by: 'ada', at },
        revision: {
          summary: { ...slot.toolkit.head.summary, tool_count: tools.length },
          sections: { settings: { name: 'Kit', discovery: 'list', config, upstreams: [] } },
          tools: new Map(records),
        },
      });
    },
  };
  beforeAll(async () => {
    rig.platform = await startPlatform();
    rig.app = await startAdmin(rig.platform);
    rig.admin = rig.app.admin;
  });
  beforeEach(rig.next);
  afterAll(async () => {
    for (const close of closers) await close();
    await rig.app.close();
    await rig.platform.close();
  });
  return rig;
}

/** Each operation is a GET that takes `tenant` and `limit` in its query. */
export function openApi(server: string, names: string[], summary = 'Theirs') {
  const parameters = ['tenant', 'limit'].map((name) => ({ name, in: 'query', schema: { type: 'string' } }));
  const paths = names.map((name) => [`/${name}`, { get: { operationId: name, summary, parameters, responses: {} } }]);
  const info = { title: 'API', version: '1' };
  return JSON.stringify({ openapi: '3.0.3', info, servers: [{ url: server }], paths: Object.fromEntries(paths) });
}
