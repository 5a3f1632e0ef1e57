import type { Command } from 'commander';
import type { z } from 'zod';
import type { prunedAnswer } from '../../lambda/admin/schemas/answers';
import { api } from '../../lambda/admin-client/client';
import type { Context } from '../context';
import { report } from '../outcomes';
import { text } from '../text';
import { wholeNumber } from '../values';

type Pruned = z.output<typeof prunedAnswer>;

interface PruneFlags {
  readonly keep: number;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

export function addPrune(toolkit: Command, context: Context): void {
  toolkit
    .command('prune <id>')
    .description('remove old revisions for good, and free what only they use')
    .requiredOption('--keep <n>', 'how many of the newest revisions to keep', wholeNumber(1))
    .option('--dry-run', 'only count')
    .option('-y, --yes', "don't ask")
    .action((id: string, flags: PruneFlags) => prune(context, id, flags));
}

async function prune({ admin, terminal }: Context, id: string, { keep, dryRun, yes }: PruneFlags): Promise<void> {
  const path = api`/revisions/${id}/prune`;
  const plan = await terminal.during('Counting', admin.post<Pruned>(path, { keep }, { query: { dry_run: true } }));
  if (plan.complete && plan.items === 0) return report(terminal, plan, text`${id} has nothing to prune.`);
  if (dryRun) return report(terminal, plan, text`Pruning ${id} would remove ${describe(plan)}.`);
  await terminal.confirm(`Remove ${describe(plan)} from ${id}? This can't be undone.`, yes);

  // By number, so that a publish in the meantime doesn't remove more than was agreed to.
  let total = { ...plan, revisions: 0, items: 0, complete: false };
  while (!total.complete) {
    const round = await terminal.during('Pruning', admin.post<Pruned>(path, { before: plan.before }));
    if (!round.complete && round.items === 0) throw new Error('Time ran out before anything was freed. Keep fewer.');
    total = { ...round, revisions: total.revisions + round.revisions, items: total.items + round.items };
  }
  report(terminal, total, text`Removed ${describe(total)} from ${id}.`);
}

function describe({ revisions, before, items, complete }: Pruned): string {
  const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? '' : 's'}`;
  const counts = `${count(revisions, 'revision')} before revision ${before} and ${count(items, 'stored item')}`;
  return complete ? counts : `at least ${counts}`;
}
