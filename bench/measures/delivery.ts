/** How soon a held stream carries a reply, and a notification. */
import { setTimeout as delay } from 'node:timers/promises';
import { api } from '../../lambda/admin-client/client';
import { Cloud } from '../../test/rehearsal/cloud';
import { readTemplate } from '../../test/rehearsal/cloudformation/template';
import { serveControls } from '../../test/rehearsal/controls';
import { STACK_NAME, synthesize } from '../../test/rehearsal/synthesize';
import { connect } from '../../test/support/clients';
import { Site } from '../../test/support/site';
import { atMost, type Figure, median, round, timed } from '../figures';
import type { Rig } from '../rig';

const IDLE_CLIENTS = 25;

export async function measureSse(rig: Rig): Promise<Figure[]> {
  const [holder, poster, { toolkit, key }] = [
    await rig.start('gateway'),
    await rig.start('gateway'),
    await rig.caller(),
  ];
  const client = await connect(holder.url, toolkit, {
    transport: 'sse',
    key,
    fetch: (url, request) =>
      fetch(request?.method === 'POST' ? String(url).replace(holder.url, poster.url) : url, request),
  });
  // Uneven pauses, so that calls don't fall into step with the holder's polls.
  const afterPause = async (count: number, leastMs: number, spreadMs: number): Promise<number> => {
    const samples: number[] = [];
    for (let n = 0; n < count; n++) {
      await delay(leastMs + ((n * 37) % spreadMs));
      samples.push(await timed(() => client.text('echo', { n, text: '' })));
    }
    return median(samples);
  };
  const [active, paused, idle] = [
    await afterPause(100, 0, 500),
    await afterPause(7, 2_000, 100),
    await afterPause(7, 5_000, 250),
  ];
  await client.close();
  return [
    atMost('SSE, from POST to reply in another process', active, 50, 'ms'),
    { name: '  after a pause of 2 s, and of 5 s', value: `${round(paused)} ms, ${round(idle)} ms` },
  ];
}

export async function measureFanOut(): Promise<Figure[]> {
  const cloud = await Cloud.start();
  const assembly = await synthesize(cloud.folder);
  const { attachment } = await serveControls(
    cloud,
    await cloud.deploy(STACK_NAME, readTemplate(assembly, STACK_NAME), assembly),
  );
  const site = new Site(attachment.mcpUrl, { ...attachment, url: attachment.adminUrl });
  site.own(cloud);
  try {
    const { id } = await site.toolkit();
    const { api_key: key } = await site.key([id], { max_streams: IDLE_CLIENTS });
    const clients = [];
    while (clients.length < IDLE_CLIENTS) clients.push(await site.connect(id, { key, listen: true }));

    const samples: number[] = [];
    while (samples.length < 9) {
      await delay(3_000);
      const startedAt = performance.now();
      await site.admin.post(api`/toolkits/${id}/tools`, {
        name: `tool${samples.length}`,
        description: 'A tool',
        inputSchema: { type: 'object' },
      });
      while (clients.some((client) => client.changes() <= samples.length)) {
        if (performance.now() - startedAt > 60_000) throw new Error('A client never heard of the publish');
        await delay(5);
      }
      samples.push(performance.now() - startedAt);
    }
    return [
      atMost(`From a publish to the last of ${IDLE_CLIENTS} idle clients`, median(samples), 1_000, 'ms'),
      { name: '  slowest of 9', value: `${Math.round(Math.max(...samples))} ms` },
    ];
  } finally {
    await site.close();
  }
}
