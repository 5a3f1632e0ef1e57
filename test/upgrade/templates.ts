import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Template } from '../rehearsal/cloudformation/template';

/** By stack name. */
export type Templates = Record<string, Template>;

const APPS = ['bin/app.ts', 'examples/app.ts', 'test/stack/every-prop-app.ts'];
const SUFFIX = '.template.json';

/** Runs a checkout's apps as the CDK's command does, with that checkout's own context. Its bundles must be built. */
export async function synthesizeAll(checkout: string): Promise<Templates> {
  const read = (...path: string[]) => JSON.parse(readFileSync(join(...path), 'utf8'));
  const outdir = mkdtempSync(join(tmpdir(), 'mcpgw-synth-'));
  const CDK_CONTEXT_JSON = JSON.stringify(read(checkout, 'cdk.json').context);
  const env = { ...process.env, CDK_OUTDIR: outdir, CDK_CONTEXT_JSON, CDK_VALIDATION: 'false' };
  try {
    for (const app of APPS)
      await promisify(execFile)(process.execPath, ['--import', 'tsx', app], { cwd: checkout, env });
    const files = readdirSync(outdir).filter((file) => file.endsWith(SUFFIX));
    return Object.fromEntries(files.map((file) => [file.slice(0, -SUFFIX.length), read(outdir, file)]));
  } finally {
    rmSync(outdir, { recursive: true });
  }
}
