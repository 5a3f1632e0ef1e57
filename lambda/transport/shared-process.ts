/** HTTP's side of serving many callers at once: shedding requests, and reading and writing large bodies in turns. */

import { Readable } from 'node:stream';
import type { Scope } from '../calls/scope';
import { GatewayError } from '../core/errors';
import { FRESH_MS, LIMITS } from '../core/limits';
import { NODE_BYTES, stopCollecting } from '../core/memory';
import { sharedRound } from '../core/round';
import { inTurns, SMALL_BYTES, shares } from '../core/share';
import { slicesOf } from '../core/slices-of';
import { Commons, type Tenant } from '../fairness/commons';
import { Holding } from '../fairness/ledger';
import { RequestShare } from '../fairness/request-share';
import type { RpcRequest } from '../mcp/rpc';
import { sessionEnded } from '../sessions/sessions';
import { authorize } from './authorize';
import type { Gateway } from './gateway';
import type { Incoming } from './incoming';
import { type Seat, type Seating, Shed } from './seat';
import { unlessStalled } from './stalled';

/** How long a large request waits for room. */
const PATIENCE_MS = 10_000;
/** A caller that is shed gets one record in this time. */
const RECORD_EVERY_MS = 60_000;
const SLICE_LENGTH = 256 * 1024;
/** They cost next to nothing, and a client that is refused one takes its session for lost. */
const NEVER_SHED = ['initialize', 'ping'];
const [OPEN_LIST, OPEN_OBJECT] = Buffer.from('[{');

type Party = Pick<Scope, 'caller' | 'toolkits'>;

export class SharedProcess implements Seating {
  private readonly commons: Commons;

  constructor(private readonly gateway: Gateway) {
    this.commons = new Commons(gateway.settings.host);
    gateway.closing.addEventListener('abort', () => this.commons.threads.close());
    stopCollecting();
  }

  /**
   * Has the requests that arrive in one round of the event loop go on side by side. They then share their reads of the
   * store, and run each step while its code is in the processor's caches, which saves a busy process a fifth of its time.
   */
  readonly abreast = sharedRound();

  seat(incoming: Incoming, clearance: Scope, requests: readonly RpcRequest[]): Seat {
    const { commons } = this;
    const tenant = this.tenantOf(clearance);
    const objection = commons.objection(tenant);
    if (objection && !requests.every(({ method }) => NEVER_SHED.includes(method))) {
      throw this.shed(incoming, tenant, objection, clearance);
    }
    commons.turns.noteRequest(tenant);
    commons.requests++;
    tenant.requests++;
    return {
      async run(work, read) {
        const share = new RequestShare(commons, tenant);
        try {
          await shares.run(share, work);
          if (read && share.holdsMemory) await unlessStalled(incoming, read);
        } finally {
          share.release();
        }
      },
      leave() {
        commons.requests--;
        tenant.requests--;
      },
    };
  }

  /** A body that is large, or may be, is read on only once its caller is known and has room for it. */
  body(incoming: Incoming, payload: Readable): Readable {
    // Fastify stops listening at the limit.
    return Readable.from(this.read(incoming, payload), { objectMode: false }).on('error', () => {});
  }

  /** Encoding a large reply at once would stall the others. */
  reply(payload: unknown): unknown {
    const share = typeof payload === 'string' && payload.length > SLICE_LENGTH && shares.getStore();
    return share ? Readable.from(inTurns(encoded(payload), share), { objectMode: false }) : payload;
  }

  private async *read(incoming: Incoming, payload: Readable): AsyncGenerator<Buffer> {
    const { bodies, turns } = this.commons;
    const { raw } = incoming.reply;
    let size = 0;
    let nodes = 0;
    let tenant: Tenant | undefined;
    let party: Party | undefined;
    let holding: Holding | undefined;
    let refusal: unknown;
    for await (const chunk of payload.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      size += chunk.length;
      // The rest is thrown away, since a client that is still writing would not hear the refusal.
      if (refusal && size > LIMITS.requestBytes) break;
      if (refusal) continue;
      try {
        if (size > SMALL_BYTES) {
          if (!tenant) [tenant, party] = await this.identify(incoming);
          if (!holding) {
            const held = new Holding([tenant.name, '']);
            holding = held;
            raw.once('close', () => bodies.release(held));
          }
          if (raw.destroyed) throw new GatewayError('invalid_json', 'The request body is cut short');
          nodes += nodesIn(chunk);
          const room = bodies.grow(holding, Math.min(Math.max(size, nodes * NODE_BYTES), LIMITS.resultBytes));
          if (room && !(await this.commons.wait(tenant, this.inTime(room)))) {
            throw this.shed(incoming, tenant, 'The process has no room for another large request.', party);
          }
        }
      } catch (error) {
        refusal = error;
        continue;
      }
      yield chunk;
    }
    if (refusal) throw refusal;
    if (!tenant) return;
    // It is parsed next.
    await turns.take(tenant, size);
    turns.chargePayload(tenant, size);
  }

  /** On HTTP+SSE the session's id stands for its caller, whose key may have come only with the stream. */
  private async identify(incoming: Incoming): Promise<[Tenant, Party?]> {
    const { gateway } = this;
    if (incoming.reply.request.routeOptions.url === '/mcp/message') {
      const session = await gateway.sessions.find(incoming.query('sessionId') ?? '');
      if (session?.transport !== 'sse') throw sessionEnded();
      return [this.tenant(session.callerId, session.toolkitIds[0])];
    }
    const party = await authorize(gateway, incoming.target('/mcp'), { needs: [], requests: 0, maxAgeMs: FRESH_MS });
    return [this.tenantOf(party), party];
  }

  private async inTime(room: Promise<void>): Promise<boolean> {
    const found = new AbortController();
    void room.then(() => found.abort());
    await this.gateway.clock.sleep(PATIENCE_MS, found.signal);
    return found.signal.aborted;
  }

  private tenantOf({ caller, toolkits }: Party): Tenant {
    return this.tenant(caller.id, toolkits[0]?.id);
  }

  /** Anonymous callers can't be told apart, but those of one toolkit shouldn't crowd out another's. */
  private tenant(callerId: string, toolkitId: string | undefined): Tenant {
    return this.commons.tenant(callerId === 'anonymous' ? `anonymous ${toolkitId}` : callerId);
  }

  private shed({ invocation: { requestId } }: Incoming, tenant: Tenant, cause: string, party?: Party): GatewayError {
    const { audit, clock } = this.gateway;
    const refusal = new Shed(cause);
    const toolkit = party?.toolkits[0];
    audit.measure('Throttles', 1);
    if (toolkit && clock.now() - tenant.recordedAt >= RECORD_EVERY_MS) {
      tenant.recordedAt = clock.now();
      audit.refusal({ toolkit, caller: party.caller, requestId }, refusal.message);
    }
    return refusal;
  }
}

function* encoded(text: string): Generator<Buffer> {
  for (const slice of slicesOf(text, SLICE_LENGTH)) yield Buffer.from(slice);
}

/** At most: it counts the brackets in strings too. */
function nodesIn(chunk: Buffer): number {
  let nodes = 0;
  for (let at = 0; at < chunk.length; at++) if (chunk[at] === OPEN_LIST || chunk[at] === OPEN_OBJECT) nodes++;
  return nodes;
}
