import { text } from 'node:stream/consumers';
import { dialerFor } from '../../lambda/outbound/dialer';
import { startBackend } from '../support/backend';
import { eventually } from '../support/eventually';

test('aborting a response that has arrived whole but is unread fails its body, and not the process', async () => {
  const backend = await startBackend((_request, response) => void response.end('whole'));
  try {
    const stop = new AbortController();
    const request = { url: new URL(backend.url), method: 'GET', headers: {}, signal: stop.signal };
    const { body } = await dialerFor('unchecked').send(request);
    await eventually(() => body.complete);
    stop.abort();
    await expect(text(body)).rejects.toThrow('aborted');
  } finally {
    await backend.close();
  }
});
