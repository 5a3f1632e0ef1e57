import { type Command, Option } from 'commander';
import { api } from '../../lambda/admin-client/client';
import { RESTORE_DAYS } from '../../lambda/registry/registry';
import type { Comparison, DeletedToolkit, Revision, ToolkitSummary } from '../answers';
import type { Context } from '../context';
import { paintStatus, report, shortTime, show, warn } from '../outcomes';
import { renderPlan } from '../releases/render';
import { changes, collect } from '../requests';
import { summary, table, text } from '../text';
import { list, wholeNumber } from '../values';
import { addPrune } from './prune';

export function addToolkit(program: Command, context: Context): void {
  const { terminal } = context;
  const toolkit = program.command('toolkit').description('list, create and change toolkits');
  const patch = async (id: string, fields: object, done: string): Promise<void> =>
    report(terminal, await context.admin.patch<object>(api`/toolkits/${id}`, fields), text`${done} ${id}.`);

  toolkit
    .command('list')
    .description('list the toolkits')
    .option('--deleted', 'those that can be restored')
    .action(async ({ deleted }: { deleted?: boolean }) => {
      if (deleted) return listDeleted(context);
      const all = await context.admin.get<ToolkitSummary[]>('/api/toolkits', { query: { details: true } });
      const rows = all.map((each) => [
        each.id,
        paintStatus(each.status),
        each.revision,
        each.tool_count,
        summary(each.description ?? each.name),
      ]);
      terminal.result(all, () => table(['ID', 'STATUS', 'REVISION', 'TOOLS', 'DESCRIPTION'], rows));
    });

  toolkit
    .command('get <id>')
    .description("show a toolkit's settings")
    .action(async (id: string) =>
      show(terminal, await context.admin.get(api`/toolkits/${id}`, { query: { tools: false } })),
    );

  withSettings(toolkit.command('create <id>'))
    .description('create an empty toolkit')
    .action(async (id: string, settings: object) => {
      await warnOfDeleted(context, id);
      report(terminal, await context.admin.post<object>('/api/toolkits', { id, ...settings }), text`Created ${id}.`);
    });

  withSettings(toolkit.command('update <id>'))
    .description("change a toolkit's settings")
    .option('--credential-origins <origins>', "all the origins that the toolkit's credentials may go to", list)
    .action((id: string, { credentialOrigins, ...settings }: { credentialOrigins?: string[] }) => {
      const config = credentialOrigins && { credential_origins: credentialOrigins };
      return patch(id, changes({ ...settings, config }), 'Updated');
    });

  toolkit
    .command('enable <id>')
    .description('serve a toolkit again')
    .action((id: string) => patch(id, { status: 'enabled' }, 'Enabled'));

  toolkit
    .command('disable <id>')
    .description('stop serving a toolkit')
    .action((id: string) => patch(id, { status: 'disabled' }, 'Disabled'));

  toolkit
    .command('delete <id>')
    .description(`delete a toolkit; it can be restored for ${RESTORE_DAYS} days`)
    .option('-y, --yes', "don't ask")
    .action(async (id: string, { yes }: { yes?: boolean }) => {
      await terminal.confirm(`Delete ${id} from ${context.admin.url}?`, yes);
      await context.admin.delete(api`/toolkits/${id}`);
      report(terminal, { id, status: 'deleted' }, text`Deleted ${id}. \`mcpgw toolkit restore ${id}\` brings it back.`);
    });

  toolkit
    .command('restore <id>')
    .description('undo a delete')
    .action(async (id: string) =>
      report(terminal, await context.admin.post<object>(api`/toolkits/${id}/restore`), text`Restored ${id}.`),
    );

  toolkit
    .command('revisions <id>')
    .description("list a toolkit's revisions, newest first")
    .option('--limit <n>', 'how many', wholeNumber(1), 20)
    .action(async (id: string, { limit }: { limit: number }) => {
      const revisions = await collect<Revision>(context, api`/toolkits/${id}/revisions`, {}, limit);
      const rows = revisions.map(({ revision, created_at, action, added, changed, removed, created_by }) => [
        revision,
        shortTime(created_at),
        action,
        `+${added} ~${changed} -${removed}`,
        created_by,
      ]);
      terminal.result(revisions, () => table(['REVISION', 'CREATED', 'ACTION', 'TOOLS', 'BY'], rows));
    });

  toolkit
    .command('diff')
    .description('show what a revision changed')
    .argument('<id>')
    .argument('<revision>', 'its number', wholeNumber(1))
    .option('--from <revision>', 'default: the one before it', wholeNumber(1))
    .action(async (id: string, revision: number, { from }: { from?: number }) => {
      const path = api`/toolkits/${id}/revisions/${revision}/diff`;
      const comparison = await context.admin.get<Comparison>(path, { query: { from } });
      terminal.result(comparison, () => renderPlan(id, comparison));
    });

  addPrune(toolkit, context);
}

async function listDeleted({ admin, terminal }: Context): Promise<void> {
  const all = await admin.get<DeletedToolkit[]>('/api/toolkits', { query: { deleted: true, details: true } });
  const rows = all.map((each) => [each.id, each.revision, each.tool_count, shortTime(each.restorable_until)]);
  terminal.result(all, () => table(['ID', 'REVISION', 'TOOLS', 'RESTORABLE UNTIL'], rows));
}

async function warnOfDeleted({ admin, terminal }: Context, id: string): Promise<void> {
  // Whoever may create toolkits may not be allowed to list them.
  const deleted = await admin.get<string[]>('/api/toolkits', { query: { deleted: true } }).catch((): string[] => []);
  if (!deleted.includes(id)) return;
  warn(terminal, `A deleted toolkit has the id ${id}. Creating another ends it for good.`);
  if (terminal.canAsk) await terminal.confirm(`Create ${id}?`, false);
}

function withSettings(command: Command): Command {
  return command
    .option('--name <name>', 'a name for people')
    .option('--description <text>', 'what it is for')
    .option('--instructions <text>', 'what clients are told when they connect')
    .addOption(new Option('--discovery <mode>', 'whether tools are listed or searched').choices(['list', 'search']));
}
