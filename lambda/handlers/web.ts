/** The gateway as a Lambda Web Function: one server for many requests at once, so nothing here belongs to one. */
import type { FastifyRequest } from 'fastify';
import { WEB_FUNCTION } from '../core/host';
import { createGatewayApp } from '../transport/app';
import type { Invocation } from '../transport/incoming';
import { partsFromEnvironment } from './configure';
import { VARIABLES } from './environment';
import { foundations, required } from './foundations';
import { guardOrigin } from './origin-guard';
import { answerAfterRequest, stopWhenTold } from './web-server';

const requestMs = Number(required(VARIABLES.requestSeconds)) * 1000;
const streamBudget = Number(required(VARIABLES.streamBudget));

/** Lambda drops a client's own `lambda-web-` headers, and lets no `Host` through but its endpoint's. */
function invocation(request: FastifyRequest): Invocation {
  return {
    requestId: request.headers['lambda-web-request-id']?.toString() ?? request.id,
    scheme: request.hostname === '127.0.0.1' ? 'http' : 'https',
    deadline: Date.now() + requestMs,
  };
}

async function start(): Promise<void> {
  // The variables name files by their place in the bundle, and Lambda promises no working directory.
  process.chdir(__dirname);
  const parts = await partsFromEnvironment(foundations(), {
    host: WEB_FUNCTION,
    streamBudget: async () => streamBudget,
    mcpUrl: process.env[VARIABLES.mcpUrl],
  });
  const app = createGatewayApp(parts, { invocation });
  const originSecret = process.env[VARIABLES.originSecretArn];
  if (originSecret) guardOrigin(app, originSecret);
  answerAfterRequest(app);
  stopWhenTold(app, parts);
  // Lambda decides when its connections end: one that we closed as it was reused would fail a request.
  app.server.keepAliveTimeout = 0;
  const [host, port] = required('AWS_LAMBDA_HTTP_ENDPOINT').split(':');
  await app.listen({ host, port: Number(port) });
}

start().catch((error: unknown) => {
  console.error(error);
  process.exit(1);
});
