import { type Command, Option } from 'commander';
import { api } from '../../lambda/admin-client/client';
import type { JsonObject } from '../../lambda/core/json';
import { type ConfigFlags, configOf, overlay, withConfigFlags } from '../config-flags';
import type { Context } from '../context';
import { Document } from '../documents/document';
import { readDescription } from '../documents/folder';
import { readBase64 } from '../documents/input';
import { type ReleaseFlags, release, withReleaseFlags } from '../releases/release';
import { unlessNotFound } from '../requests';
import { list } from '../values';

type SourceType = 'openapi' | 'mcp' | 'grpc';

interface ImportFlags extends ReleaseFlags, ConfigFlags {
  readonly type?: SourceType;
  readonly name?: string;
  readonly baseUrl?: string;
  readonly descriptor?: string;
  readonly update?: boolean;
  readonly prefix?: string;
  readonly include?: string[];
  readonly exclude?: string[];
  readonly tag?: string[];
  readonly excludeTag?: string[];
  readonly readOnly?: boolean;
  readonly credentialOrigins?: string[];
  readonly options?: string;
}

export function addImport(program: Command, context: Context): void {
  const command = program
    .command('import')
    .description('add the tools of an OpenAPI document, an MCP server or a gRPC server to a toolkit')
    .argument('<id>', 'the toolkit, which is created if need be')
    .argument('<source>', "an OpenAPI file (- is standard input) or its URL, or a server's URL")
    .addOption(new Option('--type <type>', "needed if the URL doesn't show it").choices(['openapi', 'mcp', 'grpc']))
    .option('--name <name>', 'replaces the source of this name (default: the type, if that is the same API)')
    .option(
      '--update',
      'change only what is given in the source of that name; its credential, filters and overrides stay',
    )
    .option('--base-url <url>', "the API's address, in place of the document's")
    .option('--descriptor <file>', "a gRPC server's FileDescriptorSet, in place of its reflection service")
    .option('--prefix <prefix>', "goes before each tool's name")
    .option('--include <names>', 'only these tools; globs are allowed', list)
    .option('--exclude <names>', 'not these tools', list)
    .option('--tag <tags>', 'only operations with these tags', list)
    .option('--exclude-tag <tags>', 'not operations with these tags', list)
    .option('--read-only', 'only tools that change nothing')
    .option('--credential-origins <origins>', "all the origins that the source's credentials may go to", list)
    .option('--options <file>', "more of the source's fields, such as overrides, in YAML or JSON");
  withReleaseFlags(withConfigFlags(command)).action((id: string, from: string, flags: ImportFlags) =>
    importSource(context, id, from, flags),
  );
}

async function importSource(context: Context, id: string, from: string, flags: ImportFlags): Promise<void> {
  const { stdin } = context.terminal.io;
  const base = flags.options ? (await Document.read(flags.options, stdin)).value : {};
  const isUrl = /^[a-z]+:\/\//i.test(from);
  const type = flags.type ?? base.type ?? (flags.descriptor ? 'grpc' : isUrl ? typeOf(from) : 'openapi');
  if (!isUrl && type !== 'openapi') throw new Error(`A source of type ${type} is a URL.`);
  if (flags.descriptor && type !== 'grpc') throw new Error('--descriptor is only for a gRPC server.');
  const descriptor = flags.descriptor && (await readBase64(flags.descriptor, stdin));

  const filter = (name: string, fields: JsonObject): JsonObject | undefined =>
    overlay(base[name] as JsonObject, fields);
  const config = configOf(flags, base.config) as JsonObject | undefined;
  const source = overlay(base, {
    type,
    ...(isUrl ? { url: from } : { document: await readDescription(from, stdin) }),
    name: flags.name,
    base_url: flags.baseUrl,
    prefix: flags.prefix,
    config: overlay(config, { credential_origins: flags.credentialOrigins, descriptor }) ?? config,
    include: filter('include', { names: flags.include, tags: flags.tag, read_only: flags.readOnly }),
    exclude: filter('exclude', { names: flags.exclude, tags: flags.excludeTag }),
  });

  if (flags.update) {
    const path = api`/toolkits/${id}/sources/${String(source?.name ?? type)}`;
    return release(context, { id, method: 'patch', path, body: source }, flags);
  }
  const existing = await unlessNotFound(context.admin.get(api`/toolkits/${id}`, { query: { tools: false } }));
  const change = existing
    ? ({ method: 'post', path: api`/toolkits/${id}/import`, body: source } as const)
    : ({ method: 'put', path: api`/toolkits/${id}/manifest`, body: { id, sources: [source] }, from: 0 } as const);
  await release(context, { id, ...change }, flags);
}

function typeOf(url: string): SourceType {
  const path = url.replace(/^[a-z]+:\/\/[^/]*|[?#].*/gi, '');
  if (/^grpcs?:/i.test(url)) return 'grpc';
  if (/\.(json|ya?ml)$|\/(openapi|swagger|api-docs)\/?$/i.test(path)) return 'openapi';
  if (/\/(mcp|sse)(\/|$)/i.test(path)) return 'mcp';
  throw new Error('Say what is at that URL, with --type openapi or --type mcp.');
}
