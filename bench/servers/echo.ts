/** The backend of every contender. At `/slow/N` it takes N ms. */
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { serve } from './announce';

void serve(
  createServer(async (request, response) => {
    const body = await buffer(request);
    if (request.url?.startsWith('/slow/')) await delay(Number(request.url.slice('/slow/'.length)));
    response.setHeader('content-type', 'application/json').end(body);
  }),
);
