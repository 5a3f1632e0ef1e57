import { createAdminApp } from '../../lambda/admin/app';
import { AdminClient, AdminError } from '../../lambda/admin-client/client';
import { assemble } from '../../lambda/assemble';
import type { ToolkitRegistry } from '../../lambda/registry/registry';
import type { TestPlatform } from '../support/platform';

export type AdminApp = Awaited<ReturnType<typeof startAdmin>>;

/** The admin app on loopback, as one more process over the platform's tables. */
export async function startAdmin(platform: TestPlatform, registry?: ToolkitRegistry, options: object = {}) {
  const own = platform.another();
  const parts = assemble(own.settings, { ...own, registry });
  const app = createAdminApp(parts, { operator: ({ headers }) => String(headers['x-operator'] ?? 'ada'), ...options });
  const url = await app.listen({ host: '127.0.0.1', port: 0 });
  const close = async () => {
    app.server.closeAllConnections();
    await app.close();
    await parts.background.settle();
  };
  return { url, admin: new AdminClient({ url }), parts, traffic: own.traffic, close };
}

/** The status and message of a request that must be refused, as one line. */
export async function refusal(request: Promise<unknown>): Promise<string> {
  const outcome = await request.catch((error) => error);
  if (!(outcome instanceof AdminError)) throw new Error(`Not refused: ${outcome?.stack ?? JSON.stringify(outcome)}`);
  return `${outcome.status} ${outcome.message}`;
}
