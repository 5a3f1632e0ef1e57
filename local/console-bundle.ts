/** The console's files. A checkout bundles them from the source; the package ships them in dist/console. */
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';

/** By file name. */
export type ConsoleFiles = ReadonlyMap<string, Uint8Array>;

/** The package's root is one folder up, both from this file and from the built dist/mcpgw.js. */
const SOURCE = join(__dirname, '../console');
const SHIPPED = join(__dirname, '../dist/console');

export async function consoleFiles(): Promise<ConsoleFiles> {
  if (existsSync(SOURCE)) return bundle();
  const names = await readdir(SHIPPED);
  return new Map(await Promise.all(names.map(async (name) => [name, await readFile(join(SHIPPED, name))] as const)));
}

export async function buildConsole(): Promise<void> {
  const files = await bundle();
  await rm(SHIPPED, { recursive: true, force: true });
  await mkdir(SHIPPED, { recursive: true });
  for (const [name, contents] of files) await writeFile(join(SHIPPED, name), contents);
}

async function bundle(): Promise<ConsoleFiles> {
  const { build } = await import('esbuild');
  const { outputFiles } = await build({
    absWorkingDir: SOURCE,
    entryPoints: ['main.tsx', 'index.html', 'icon.svg'],
    loader: { '.html': 'copy', '.svg': 'copy' },
    outdir: SHIPPED,
    bundle: true,
    minify: true,
    format: 'esm',
    logLevel: 'error',
    write: false,
  });
  return new Map(outputFiles.map(({ path, contents }) => [basename(path), contents]));
}
