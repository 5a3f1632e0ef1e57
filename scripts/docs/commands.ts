import { type Command, Help } from 'commander';
import type { Context } from '../../cli/context';
import { createProgram } from '../../cli/run';
import { code, page, table } from './markdown';

const help = new Help();

export function commandsPage(): string {
  // No command runs, so none reads its context.
  const program = createProgram(process, {} as Context);
  return page('Commands', 'cli/commands/', [
    '[The `mcpgw` command](cli.md) covers installing it, its output and its files. Every command takes these flags:',
    termsOf(program),
    ...program.commands.flatMap((command) => sectionOf(command, '##')),
  ]);
}

function sectionOf(command: Command, level: string): string[] {
  const usage = help.commandUsage(command).replace(/ \[(options|command)\]|\|\w+/g, '');
  const name = usage.replace(/^mcpgw | [<[].*/g, '');
  return [
    `${level} ${name}`,
    `${code(usage)}: ${command.description()}.${command.alias() ? ` Also called ${code(command.alias())}.` : ''}`,
    termsOf(command),
    ...command.commands.flatMap((each) => sectionOf(each, `${level}#`)),
  ];
}

function termsOf(command: Command): string {
  const described = command.registeredArguments.filter(({ description }) => description);
  const options = command.options.filter(({ hidden }) => !hidden);
  return table(
    ['Takes', 'Meaning'],
    [
      ...described.map((argument) => [code(argument.name()), help.argumentDescription(argument)]),
      ...options.map((option) => [
        code(option.flags),
        `${option.mandatory ? 'required: ' : ''}${help.optionDescription(option)}`,
      ]),
    ],
  );
}
