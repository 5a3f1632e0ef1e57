/** What the measures share: one DynamoDB, one backend, and a way to start each contender. */
import { fork } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { TABLE_VARIABLES, VARIABLES } from '../lambda/handlers/environment';
import { TABLE_IDS } from '../lambda/store/tables';
import { bundlePath } from '../lib/bundles';
import { clientConfig, createMissingTables, gatewayTables, tableNames } from '../local/dynamo/tables';
import { buildBundles, bundleFunction } from '../scripts/bundles';
import { programPath } from '../test/rehearsal/programs';
import { startBackend } from '../test/support/backend';
import { tempFolder } from '../test/support/processes';
import { httpTool, Site } from '../test/support/site';
import { type Caller, ECHO_SCHEMA } from './calls';
import { Hosted } from './hosted';
import { WebHosted } from './web-hosted';

export const HIGH_LIMIT = 1_000_000;
const ROOT_SECRET = 'the root secret of every contender';
const DIY_TABLE = tableNames('diy').audit;

interface Started {
  readonly url: string;
  readonly dynamoUrl?: string;
  close(): void;
}

export class Rig {
  /** The version that the stack deploys. */
  readonly node = programPath('node24', 'node');
  private readonly folder = tempFolder();
  private env: NodeJS.ProcessEnv = { ROOT_SECRET };
  site!: Site;
  backendUrl!: string;
  dynamoUrl!: string;

  async open(): Promise<void> {
    await buildBundles();
    const secrets = await startBackend(() => ({ SecretString: ROOT_SECRET }));
    const home = await this.fork(join(__dirname, 'servers/home.ts'), ['--import', 'tsx']);
    this.site = new Site(home.url);
    this.site.own(this.folder);
    this.site.own(home);
    this.site.own(secrets);
    this.backendUrl = (await this.start('echo')).url;
    this.dynamoUrl = home.dynamoUrl as string;
    const diyTable = gatewayTables(tableNames('diy')).filter(({ TableName }) => TableName === DIY_TABLE);
    await createMissingTables(clientConfig(this.dynamoUrl), diyTable);
    this.env = {
      AWS_ACCESS_KEY_ID: 'bench',
      AWS_SECRET_ACCESS_KEY: 'bench',
      AWS_REGION: 'us-east-1',
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_ENDPOINT_URL: this.dynamoUrl,
      AWS_ENDPOINT_URL_SECRETS_MANAGER: secrets.url,
      BACKEND_URL: this.backendUrl,
      DIY_TABLE,
      ...Object.fromEntries(TABLE_IDS.map((id) => [TABLE_VARIABLES[id], tableNames()[id]])),
      [VARIABLES.name]: 'bench',
      [VARIABLES.streamBudget]: '25',
      [VARIABLES.auditRetentionDays]: '30',
      [VARIABLES.outboundRoleArn]: 'unused',
      [VARIABLES.rootSecretArn]: 'root',
    };
  }

  /** Bundled as the stack bundles the gateway. */
  async bundle(server: string): Promise<string> {
    const folder = join(this.folder.path, server);
    await bundleFunction(join(__dirname, `servers/${server}.ts`), folder, { hinted: true });
    return join(folder, 'index.mjs');
  }

  async start(server: string): Promise<Started> {
    return this.site.own(await this.fork(await this.bundle(server), []));
  }

  /** By default, the very bundle that the stack deploys. */
  host(env: NodeJS.ProcessEnv = {}, bundle = join(bundlePath('gateway'), 'index.mjs')): Hosted {
    return this.site.own(new Hosted(this.node, bundle, { ...this.env, ...env }));
  }

  /** One environment of the Web Function. To count its units, give a meter's URL as `AWS_ENDPOINT_URL`. */
  async web(env: NodeJS.ProcessEnv = {}): Promise<WebHosted> {
    const variables = { ...this.env, [VARIABLES.requestSeconds]: '900', ...env };
    return this.site.own(await WebHosted.start(this.node, join(bundlePath('web'), 'index.mjs'), variables));
  }

  tool(name: string, path = ''): object {
    return httpTool(name, this.backendUrl + path, {
      description: `${name} ${'echoes its arguments. '.repeat(8)}`,
      inputSchema: ECHO_SCHEMA,
    });
  }

  /** A toolkit, and a key for it that diy knows too. */
  async caller(tools = [this.tool('echo')], rateLimit = HIGH_LIMIT): Promise<Caller> {
    const { id } = await this.site.toolkit({ tools }, { allowed_targets: [this.backendUrl] });
    const { api_key: key } = await this.site.key([id], { rate_limit: rateLimit });
    const Item = { pk: { S: hash('sha256', `Bearer ${key}`) }, sk: { S: 'key' }, rateLimit: { N: `${rateLimit}` } };
    await new DynamoDB(clientConfig(this.dynamoUrl)).putItem({ TableName: DIY_TABLE, Item });
    return { toolkit: id, key };
  }

  private async fork(file: string, execArgv: string[]): Promise<Started> {
    const child = fork(file, {
      execPath: this.node,
      execArgv,
      env: this.env,
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    const [facts] = await once(child, 'message', { signal: AbortSignal.timeout(60_000) });
    return { ...facts, close: () => child.kill('SIGKILL') };
  }
}
