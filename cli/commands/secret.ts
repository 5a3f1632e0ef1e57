import type { Command } from 'commander';
import { api } from '../../lambda/admin-client/client';
import type { Context } from '../context';
import { readText } from '../documents/input';
import { report } from '../outcomes';
import type { Terminal } from '../terminal';
import { table, text } from '../text';

export function addSecret(program: Command, context: Context): void {
  const { terminal } = context;
  const secret = program.command('secret').description("store the credentials of a toolkit's backends");

  secret
    .command('list <id>')
    .description("list the secrets' names; their values can't be read")
    .action(async (id: string) => {
      const names = await context.admin.get<string[]>(api`/toolkits/${id}/secrets`);
      terminal.result(names, () =>
        table(
          ['NAME'],
          names.map((name) => [name]),
        ),
      );
    });

  secret
    .command('set <id> <name>')
    .description('store a value, from standard input or a prompt')
    // Commander's own refusal would print the extra argument.
    .allowExcessArguments()
    .action(async (id: string, name: string, _flags: object, command: Command) => {
      if (command.args.length > 2 || name.includes('=')) {
        throw new Error(
          "A secret's value comes from standard input or a prompt, to keep it out of the shell's history.",
        );
      }
      await context.admin.put(api`/toolkits/${id}/secrets/${name}`, { value: await readValue(terminal, name) });
      report(
        terminal,
        { toolkit: id, secret: name, status: 'stored' },
        text`Stored. Refer to it as \${secret:${name}}.`,
      );
    });

  secret
    .command('delete <id> <name>')
    .description('delete a secret that no tool uses')
    .option('-y, --yes', "don't ask")
    .action(async (id: string, name: string, { yes }: { yes?: boolean }) => {
      await terminal.confirm(`Delete the secret ${name}? Its value can't be recovered.`, yes);
      await context.admin.delete(api`/toolkits/${id}/secrets/${name}`);
      report(terminal, { toolkit: id, secret: name, status: 'deleted' }, text`Deleted the secret ${name}.`);
    });
}

async function readValue(terminal: Terminal, name: string): Promise<string> {
  const { stdin } = terminal.io;
  const typed = stdin.isTTY ? await terminal.askSecret(`Value of ${name}: `) : await readText('-', stdin);
  // `echo` and editors end their text with a line break.
  const value = typed.replace(/\r?\n$/, '');
  if (value === '') throw new Error('Nothing was stored: the value is empty.');
  return value;
}
