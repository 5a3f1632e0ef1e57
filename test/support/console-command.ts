import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { eventually } from './eventually';
import type { Target } from './target';

/** `mcpgw console` in a process of its own, as the target's operator. It ends with the target. */
export async function startConsoleCommand(target: Target) {
  const { credentials, region } = target.rehearsal ?? {};
  const aws = credentials && {
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    AWS_SESSION_TOKEN: credentials.sessionToken ?? '',
    AWS_REGION: region,
  };
  const args = ['--import', 'tsx', join(__dirname, '../../bin/mcpgw.ts'), 'console', '--url', target.adminUrl];
  const command = spawn(process.execPath, args, {
    env: { ...process.env, ...aws, FORCE_COLOR: undefined },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  target.own({ close: () => command.kill() });
  let printed = '';
  command.stdout.on('data', (chunk) => (printed += chunk));
  const [link, origin, token] = await eventually(
    () => /(http:\S+)\/console#token=(\S+)(?=\n)/.exec(printed) ?? false,
    100_000,
  );
  return { command, link, origin, token };
}
