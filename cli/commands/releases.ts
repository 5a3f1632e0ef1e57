import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { api } from '../../lambda/admin-client/client';
import { type JsonObject, stringifyJson } from '../../lambda/core/json';
import { LIMITS } from '../../lambda/core/limits';
import { isToolkitId, TOOLKIT_ID_RULE } from '../../lambda/core/names';
import type { Context } from '../context';
import { Document } from '../documents/document';
import { sourcesOf } from '../documents/folder';
import { toYaml } from '../documents/yaml';
import {
  type ReleaseFlags,
  release,
  withApplyFlags,
  withFullFlag,
  withPlanFlags,
  withReleaseFlags,
} from '../releases/release';
import { block, text } from '../text';
import { wholeNumber } from '../values';

type ManifestFlags = ReleaseFlags & { readonly id?: string };

export function addReleases(program: Command, context: Context): void {
  const onManifest = (name: string): Command =>
    program
      .command(name)
      .argument('<file>', 'a manifest in YAML or JSON; - is standard input')
      .option('--id <id>', "the toolkit's id, in place of the manifest's");

  withPlanFlags(withFullFlag(onManifest('plan')))
    .description('show what applying a manifest would change')
    .action((file: string, flags: ManifestFlags) => applyManifest(context, file, { ...flags, dryRun: true }));

  withApplyFlags(onManifest('apply'))
    .description('make a toolkit match a manifest, all at once')
    .action((file: string, flags: ManifestFlags) => applyManifest(context, file, flags));

  program
    .command('export <id>')
    .description("print a toolkit's manifest as YAML")
    .option('-o, --output <file>', 'write it to a file: as JSON if its name ends in .json')
    .action((id: string, flags: { output?: string }) => exportManifest(context, id, flags.output));

  withReleaseFlags(program.command('refresh <id> [source]'))
    .description('read a source again, and show how it has drifted')
    .action(async (id: string, source: string | undefined, flags: ReleaseFlags) => {
      const path = api`/toolkits/${id}/sources/${source ?? (await onlySource(context, id))}/refresh`;
      await release(context, { id, method: 'post', path }, flags);
    });

  withReleaseFlags(program.command('rollback <id>'))
    .description('make a new revision with the content of an earlier one')
    .option('--to <revision>', 'default: the previous one', wholeNumber(1))
    .action((id: string, flags: ReleaseFlags & { to?: number }) =>
      release(
        context,
        { id, method: 'post', path: api`/toolkits/${id}/rollback`, body: { revision: flags.to } },
        flags,
      ),
    );
}

async function applyManifest(context: Context, file: string, flags: ManifestFlags): Promise<void> {
  const document = await Document.read(file, context.terminal.io.stdin);
  const id = flags.id ?? document.value.id;
  if (id === undefined || id === null) throw new Error(`${document.name} needs an 'id'. Add one, or give --id.`);
  if (typeof id !== 'string') throw document.errorIn(['id'], "'id' must be text: put it in quotes");
  if (!isToolkitId(id)) {
    throw flags.id === id ? new Error(`--id ${TOOLKIT_ID_RULE}`) : document.errorIn(['id'], `'id' ${TOOLKIT_ID_RULE}`);
  }
  const body = { ...document.value, id, sources: await sourcesOf(document, file) };
  await release(context, { id, method: 'put', path: api`/toolkits/${id}/manifest`, body, document }, flags);
}

async function exportManifest({ admin, terminal }: Context, id: string, file: string | undefined): Promise<void> {
  const manifest = await terminal.during('Exporting', admin.get<JsonObject>(api`/toolkits/${id}/manifest`));
  const asJson = terminal.json || /\.json$/i.test(file ?? '');
  const indented = asJson ? `${stringifyJson(manifest, 2)}\n` : toYaml(manifest);
  // Indentation can take a toolkit past what `apply` reads. Without it, JSON is as small as it gets, and is YAML too.
  const content = Buffer.byteLength(indented) > LIMITS.unpackedAdminBytes ? `${stringifyJson(manifest)}\n` : indented;
  if (file === undefined) return terminal.print(block(content.slice(0, -1)));
  await writeFile(file, content);
  terminal.remark(text`Wrote ${file}.`);
}

async function onlySource({ admin }: Context, id: string): Promise<string> {
  const query = { tools: false };
  const { sources } = await admin.get<{ sources: { name: string }[] }>(api`/toolkits/${id}`, { query });
  const [first, ...others] = sources.map(({ name }) => name);
  if (first === undefined) throw new Error(`Toolkit ${id} has no source to refresh. \`mcpgw import\` adds one.`);
  if (others.length > 0) throw new Error(`Name the source to refresh: ${[first, ...others].join(', ')}.`);
  return first;
}
