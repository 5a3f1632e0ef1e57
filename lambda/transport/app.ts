/** The app that MCP clients reach. It has no admin route. */

import Fastify, {
  type FastifyInstance,
  type FastifyReply,
  type FastifyRequest,
  type RouteHandlerMethod,
} from 'fastify';
import { GatewayError } from '../core/errors';
import { LIMITS } from '../core/limits';
import { SMALL_BYTES } from '../core/share';
import { answerBrowser } from './browsers';
import { createGateway, type Gateway } from './gateway';
import { Incoming, type Invocation, serverInvocation } from './incoming';
import type { Parts } from './parts';
import { refuse } from './refusals';
import type { SharedProcess } from './shared-process';
import { streamableDelete, streamablePost } from './streamable-post';
import { WITHOUT_SCHEMAS } from './without-schemas';

export interface GatewayAppOptions {
  /** @default a server that has no deadline */
  readonly invocation?: (request: FastifyRequest) => Invocation;
}

type Route = (gateway: Gateway, incoming: Incoming) => Promise<void>;

/** Most processes never hold a stream, so the first that is asked for loads that code. */
const openSse: Route = async (...args) => (await import('./sse-open')).openSse(...args);
const sseMessage: Route = async (...args) => (await import('./sse-message')).sseMessage(...args);
const streamableGet: Route = async (...args) => (await import('./streamable-get')).streamableGet(...args);

const ROUTES = 'Streamable HTTP is served at /mcp and /mcp/TOOLKIT, and HTTP+SSE at /sse and /sse?id=TOOLKIT';
const METHODS = [
  [/^\/sse\/?(\?|$)/, 'GET'],
  [/^\/mcp\/message\/?(\?|$)/, 'POST'],
  [/^\/mcp(\/[^/?]*)?\/?(\?|$)/, 'POST, GET, DELETE'],
] as const;
/** For a request to arrive whole. */
const UPLOAD_MS = 60_000;
const METADATA = '/.well-known/oauth-protected-resource';

export function createGatewayApp(
  parts: Parts,
  { invocation = serverInvocation }: GatewayAppOptions = {},
): FastifyInstance {
  const closing = new AbortController();
  const gateway = createGateway(parts, closing.signal);
  const read = (request: FastifyRequest, reply: FastifyReply): Incoming =>
    new Incoming(gateway, request, reply, invocation(request));
  const onError = (error: unknown, request: FastifyRequest, reply: FastifyReply): void =>
    refuse(parts, read(request, reply), error);
  const serve =
    (route: Route): RouteHandlerMethod =>
    (request, reply) => {
      const incoming = read(request, reply);
      // At the door, so that a loop takes no session or stream either.
      incoming.nextHop();
      route(gateway, incoming)
        .catch((error) => refuse(parts, incoming, error))
        .catch((err) => {
          parts.log.error({ err }, 'A request could not be answered');
          reply.raw.destroy();
        });
    };

  const app = Fastify({
    ...WITHOUT_SCHEMAS,
    bodyLimit: LIMITS.requestBytes,
    requestTimeout: UPLOAD_MS,
    // A HEAD must not open a stream.
    exposeHeadRoutes: false,
    routerOptions: { ignoreTrailingSlash: true, ignoreDuplicateSlashes: true, maxParamLength: 2_000 },
    frameworkErrors: onError,
  });
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  app.setErrorHandler(onError);
  app.setNotFoundHandler(serve(unrouted));
  app.addHook('preClose', async () => closing.abort());
  app.addHook('onRequest', (request, reply, done) => {
    if (request.headers.origin === undefined || !answerBrowser(parts.settings, read(request, reply))) done();
  });

  if (parts.settings.host.sharesProcess) share(app, gateway, read);

  app.get('/health', { exposeHeadRoute: true }, async () => ({ status: 'ok' }));
  const { peopleUrl } = parts.settings;
  // People know only this URL, and their page may be at another.
  if (peopleUrl) app.get('/me', (_request, reply) => reply.redirect(`${peopleUrl}/me`));
  app.get('/sse', serve(openSse));
  app.get(METADATA, serve(metadata()));
  app.get(`${METADATA}/sse`, serve(metadata('/sse')));
  app.get('/.well-known/oauth-authorization-server', serve(issuerMetadata));
  app.post('/mcp/message', serve(sseMessage));
  app.route({ url: '/mcp/message', method: ['GET', 'DELETE'], handler: serve(unrouted) });
  for (const path of ['/mcp', '/mcp/:toolkits']) {
    app.post(path, serve(streamablePost));
    app.get(path, serve(streamableGet));
    app.delete(path, serve(streamableDelete));
    app.get(METADATA + path, serve(metadata('/mcp')));
  }
  return app;
}

/** Only a process that serves many callers loads this code, or runs these hooks. */
function share(
  app: FastifyInstance,
  gateway: Gateway,
  read: (request: FastifyRequest, reply: FastifyReply) => Incoming,
): void {
  let shared: SharedProcess;
  app.addHook('onReady', async () => {
    shared = new (await import('./shared-process')).SharedProcess(gateway);
    gateway.seating = shared;
  });
  app.addHook('preParsing', (request, reply, payload, done) => {
    const { 'content-length': length, 'transfer-encoding': encoding } = request.headers;
    done(null, encoding || Number(length) > SMALL_BYTES ? shared.body(read(request, reply), payload) : payload);
  });
  app.addHook('preHandler', async ({ body }) => {
    // A large body has been given a turn of its own, which must take in its parsing.
    if (!Buffer.isBuffer(body) || body.length <= SMALL_BYTES) await shared.abreast();
  });
  app.addHook('onSend', (_request, _reply, payload, done) => done(null, shared.reply(payload)));
}

function metadata(route?: '/mcp' | '/sse'): Route {
  return async ({ access }, incoming) => {
    const { resource, toolkitIds } = route ? incoming.target(route) : { resource: incoming.origin(), toolkitIds: [] };
    incoming.reply.send(access.metadata(resource, toolkitIds) ?? refuseOAuth());
  };
}

async function issuerMetadata({ access }: Gateway, { reply }: Incoming): Promise<void> {
  reply.send((await access.issuerMetadata()) ?? refuseOAuth());
}

function refuseOAuth(): never {
  throw new GatewayError('not_found', 'This gateway takes API keys, not OAuth tokens');
}

/** A client that tries Streamable HTTP on `/sse` takes the 405 as its cue to fall back. */
async function unrouted(_: Gateway, { reply }: Incoming): Promise<void> {
  const allow = METHODS.find(([path]) => path.test(reply.request.url))?.[1];
  if (!allow) throw new GatewayError('not_found', `No such route. ${ROUTES}`);
  throw new GatewayError('method_not_allowed', `This URL takes only ${allow}. ${ROUTES}`, { headers: { allow } });
}
