/**
 * Tells the holders of streams that a toolkit or a key has changed. A nudge says only "look again": the holder reads
 * the present state itself, so repeated, late and reordered stream records do no harm.
 */
import type { Platform } from '../store/platform';
import { nudgeAddress } from './addresses';
import { heldStreams, type StreamFacts } from './leases';
import { Mailbox } from './mailbox';

export type Changed = { readonly toolkitId: string } | { readonly callerId: string };

/** Returns the changes that some stream could not be told of. */
export async function fanOut<T extends Changed>(
  platform: Pick<Platform, 'store' | 'clock' | 'log'>,
  changes: readonly T[],
): Promise<T[]> {
  const mailbox = new Mailbox(platform.store, platform.clock);
  const streams = (await heldStreams(platform.store, platform.clock.now())).filter((stream) =>
    changes.some((each) => affects(each, stream)),
  );
  const missed: StreamFacts[] = [];
  await Promise.all(
    streams.map((stream) =>
      mailbox.post(nudgeAddress(stream.channel), '').catch((err) => {
        platform.log.error({ err }, 'A stream could not be told of a change');
        missed.push(stream);
      }),
    ),
  );
  return changes.filter((change) => missed.some((stream) => affects(change, stream)));
}

function affects(change: Changed, stream: StreamFacts): boolean {
  return 'toolkitId' in change ? stream.toolkitIds.includes(change.toolkitId) : stream.callerId === change.callerId;
}
