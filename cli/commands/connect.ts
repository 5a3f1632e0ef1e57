import { type Command, Option } from 'commander';
import { api } from '../../lambda/admin-client/client';
import type { Info, IssuedKey, ToolkitSummary } from '../answers';
import type { Context } from '../context';
import { warn } from '../outcomes';
import { admissionTo } from '../probe';
import { CLIENTS, type ClientName, connectionTo } from '../snippets';
import { block, paint, text } from '../text';

interface ConnectFlags {
  readonly client: ClientName;
  readonly createKey?: boolean;
  readonly schemas?: 'portable';
}

const PLACEHOLDER = 'YOUR_API_KEY';

export function addConnect(program: Command, context: Context): void {
  program
    .command('connect')
    .description("print a client's configuration for a toolkit")
    .argument('<id>', 'a toolkit, or several joined by +')
    .addOption(new Option('--client <name>', 'which client').choices(Object.keys(CLIENTS)).makeOptionMandatory())
    .option('--create-key', 'issue a key for it, and put that in')
    .addOption(
      new Option('--schemas <form>', 'list schemas in a form that every model API takes').choices(['portable']),
    )
    .action((id: string, flags: ConnectFlags) => connect(context, id, flags));
}

async function connect({ admin, terminal }: Context, id: string, flags: ConnectFlags): Promise<void> {
  const { client, createKey, schemas } = flags;
  const ids = id.split('+');
  for (const each of ids) {
    const { status } = await admin.get<ToolkitSummary>(api`/toolkits/${each}`, { query: { tools: false } });
    if (status === 'disabled') warn(terminal, `${each} is disabled. \`mcpgw toolkit enable ${each}\` serves it again.`);
  }
  const { mcp_url } = await admin.get<Info>('/api/info');
  const issued = createKey ? await admin.post<IssuedKey>('/api/keys', { name: client, toolkit_ids: ids }) : undefined;
  // An operator's machine may be unable to reach the MCP routes, and most gateways need a key.
  const needsKey = !issued && (await admissionTo(mcp_url, id).catch(() => 'key')) === 'key';

  const connection = connectionTo(mcp_url, id, needsKey ? PLACEHOLDER : issued?.api_key, schemas);
  const { instruction, snippet } = CLIENTS[client];
  const configuration = snippet(connection);
  const answer = {
    client,
    url: connection.url,
    instruction,
    configuration,
    key_id: issued?.id,
    api_key: issued?.api_key,
  };
  if (!terminal.json) terminal.remark(paint('bold', instruction));
  terminal.result(answer, () => block(configuration));
  if (issued) terminal.remark(text`It holds the new key ${issued.id}, which is shown only this once.`);
  if (needsKey) terminal.remark(text`Put a key in place of ${PLACEHOLDER}, or run this again with --create-key.`);
}
