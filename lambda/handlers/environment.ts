/** The environment variables that the stack sets and the functions read, each named once. */
import type { TableId } from '../store/tables';

export const TABLE_VARIABLES: Readonly<Record<TableId, string>> = {
  toolkits: 'MCPGW_TOOLKITS_TABLE',
  tools: 'MCPGW_TOOLS_TABLE',
  keys: 'MCPGW_KEYS_TABLE',
  sessions: 'MCPGW_SESSIONS_TABLE',
  audit: 'MCPGW_AUDIT_TABLE',
  people: 'MCPGW_PEOPLE_TABLE',
  usage: 'MCPGW_USAGE_TABLE',
};

export const VARIABLES = {
  /** Every function needs this one and the tables. */
  name: 'MCPGW_NAME',

  /** The gateway, admin and people functions need these three. */
  outboundRoleArn: 'MCPGW_OUTBOUND_ROLE_ARN',
  /** A Secrets Manager secret whose text is hashed into the root key. */
  rootSecretArn: 'MCPGW_ROOT_SECRET_ARN',
  auditRetentionDays: 'MCPGW_AUDIT_RETENTION_DAYS',

  /** The gateway function needs this one. */
  streamBudget: 'MCPGW_STREAM_BUDGET',
  /** The Web Function needs this one: how long Lambda lets a request last. */
  requestSeconds: 'MCPGW_REQUEST_SECONDS',
  /** The admin and people functions need this one. The gateway function can't be told its own URL, only a custom domain. */
  mcpUrl: 'MCPGW_MCP_URL',

  /** The rest are optional. A JSON array. */
  allowedOrigins: 'MCPGW_ALLOWED_ORIGINS',
  /** `OAuthSettings` as JSON. */
  oauth: 'MCPGW_OAUTH',
  /** The path of a JSON file with more of its `scopes` and `groups`. */
  oauthFile: 'MCPGW_OAUTH_FILE',
  /** With `oauth.signIn`: the origin of the people function, and the secret whose text is the client's secret. */
  peopleUrl: 'MCPGW_PEOPLE_URL',
  signInSecretArn: 'MCPGW_SIGN_IN_SECRET_ARN',
  /** `ApprovalSettings` as JSON. */
  approvals: 'MCPGW_APPROVALS',
  /** The admin and people functions are told the Web Function's origin. */
  webMcpUrl: 'MCPGW_WEB_MCP_URL',
  /** The admin function is told the first, and the gateway function the second. */
  iamMcpUrl: 'MCPGW_IAM_MCP_URL',
  iamRateLimit: 'MCPGW_IAM_RATE_LIMIT',
  /** For the admin function: `Settings.existingTables` as JSON. */
  existingTables: 'MCPGW_EXISTING_TABLES',
  /** `NetworkSettings` by name, as JSON. */
  networks: 'MCPGW_NETWORKS',
  /** The path of a module whose exports are `internal` handlers. */
  handlersModule: 'MCPGW_HANDLERS_MODULE',
  tracing: 'MCPGW_TRACING',
  /** A Secrets Manager secret whose text is the trace collector's `user:password`. */
  collectorSecretArn: 'MCPGW_COLLECTOR_SECRET_ARN',
  /** A Secrets Manager secret whose text every request must carry in `ORIGIN_SECRET_HEADER`. */
  originSecretArn: 'MCPGW_ORIGIN_SECRET_ARN',

  /** The only one that a relay function has: a JSON array. */
  relayCidrs: 'MCPGW_RELAY_CIDRS',
  /** The only one here that the custom resource's function has. */
  adminUrl: 'MCPGW_ADMIN_URL',
} as const;

/** For `makeRoomFor`. Lambda's bootstrap passes this flag too, but doesn't promise to. */
export const NODE_OPTIONS = '--expose-gc';

/**
 * Left alone, V8 gives each thread 128 MB for young objects, and collects the whole heap whenever it has less room than
 * that: after every few megabytes of results. Its four helper threads then crowd the event loop off the two vCPUs.
 */
export const WEB_NODE_OPTIONS = '--max-semi-space-size=8 --v8-pool-size=1';

/** The gateway function's alias whose URL takes only signed requests. */
export const IAM_ALIAS = 'iam';

export const ORIGIN_SECRET_HEADER = 'x-mcpgw-origin-secret';
