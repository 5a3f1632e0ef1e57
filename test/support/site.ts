import { randomBytes } from 'node:crypto';
import { AdminClient, type AdminClientOptions, api } from '../../lambda/admin-client/client';
import { type Answer, startBackend } from './backend';
import { type ConnectOptions, connect } from './clients';

export function uniqueId(prefix = 'kit') {
  return `${prefix}-${randomBytes(4).toString('hex')}`;
}

/** An `http` tool that takes any arguments. */
export function httpTool(name: string, endpoint_url: string, rest: object = {}) {
  return { name, description: name, inputSchema: { type: 'object' }, endpoint_type: 'http', endpoint_url, ...rest };
}

/** A running gateway as its users see it, wherever it runs. `close` closes all that was opened through it. */
export class Site {
  readonly admin: AdminClient;
  readonly adminUrl: string;
  private readonly closers: (() => unknown)[] = [];

  constructor(
    readonly mcpUrl: string,
    admin: AdminClientOptions = { url: mcpUrl },
  ) {
    this.admin = new AdminClient(admin);
    this.adminUrl = admin.url;
  }

  /** Publishes a manifest under a new id, with a key for it. The policy is set first, if there is one. */
  async toolkit(manifest: object = {}, policy?: object) {
    const { id = uniqueId() } = manifest as { id?: string };
    if (policy) await this.admin.put(api`/policies/${id}`, policy);
    await this.admin.put(api`/toolkits/${id}/manifest`, { id, name: id, ...manifest });
    const { api_key: key, id: keyId } = await this.key([id]);
    return { id, key, keyId, connect: (options?: ConnectOptions) => this.connect(id, { key, ...options }) };
  }

  /** Its rate limit is out of the way unless `fields` sets one. */
  key(toolkit_ids: string[], fields: object = {}) {
    const body = { name: uniqueId('key'), toolkit_ids, rate_limit: 100_000, ...fields };
    return this.admin.post<{ id: string; api_key: string }>('/api/keys', body);
  }

  /** Adds to the toolkit's `allowed_targets`: a backend's `url`, `lambda:NAME` and so on. */
  async allow(id: string, ...targets: string[]) {
    const { status, body } = await this.admin.request('GET', api`/policies/${id}`);
    const policy = (status === 404 ? {} : body) as { allowed_targets?: string[] };
    const allowed_targets = [...(policy.allowed_targets ?? []), ...targets];
    await this.admin.put(api`/policies/${id}`, { ...policy, allowed_targets });
  }

  async backend(answer?: Answer) {
    return this.own(await startBackend(answer));
  }

  async connect(toolkit: string, options?: ConnectOptions) {
    return this.own(await connect(this.mcpUrl, toolkit, options));
  }

  own<T extends { close(): unknown }>(resource: T) {
    this.closers.push(() => resource.close());
    return resource;
  }

  async close() {
    while (this.closers.length > 0) await this.closers.pop()?.();
  }
}
