/** Pruning is the platform team's: its path is outside `/api/toolkits/{id}/`, which a team's rights cover. */
import { z } from 'zod';
import { refuseInvalid } from '../../core/errors';
import { fields, flag } from '../../input/fields';
import { fieldFault } from '../../input/parse';
import { findToolkit } from '../lookup';
import { type Route, route } from '../route';
import { prunedAnswer } from '../schemas/answers';

export const pruneRoute: Route = route({
  method: 'POST',
  path: '/api/revisions/{id}/prune',
  summary: "Remove a toolkit's old revisions for good, and free what only they use",
  query: z.strictObject({ dry_run: flag.optional() }),
  body: fields({
    keep: z.int().min(1).describe('How many of the newest revisions to keep').optional(),
    before: z.int().min(1).describe('The oldest revision to keep').optional(),
  }),
  response: prunedAnswer,
  async handle(request) {
    const { parts, params, body, operator, requestId, deadline } = request;
    const { keep, before } = body;
    const dryRun = request.query.dry_run ?? false;
    if ((keep === undefined) === (before === undefined)) refuseInvalid("Give either 'keep' or 'before'");
    if (!parts.registry.prune) refuseInvalid("This gateway's registry keeps every revision");
    const toolkit = await findToolkit(request, params.id);
    const { revision } = toolkit;
    const oldest = before ?? Math.max(revision - (keep as number) + 1, 1);
    if (oldest > revision)
      throw fieldFault(['before'], `is past the present revision, ${revision}, which always stays`);

    // Recorded first, since a pruning that is cut short may still have removed revisions.
    const subject = `before ${oldest}`;
    if (!dryRun)
      await parts.audit.change({ action: 'revisions.prune', subject, operator, requestId, toolkit, revision });
    const pruned = await parts.registry.prune(toolkit, { oldest, dryRun, deadline });
    return { id: toolkit.id, dry_run: dryRun, before: oldest, ...pruned };
  },
});
