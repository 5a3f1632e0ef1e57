/** Finds out that a client has gone, where the host doesn't say: by asking, when it has been silent for a while. */
import type { HostAbilities } from '../core/host';
import { stringifyJson } from '../core/json';
import type { Session } from '../sessions/sessions';
import type { EventStream } from './event-stream';

const PING_AFTER_MS = 45_000;
const PING_EVERY_MS = 15_000;
const GONE_AFTER_MS = 85_000;

export class Presence {
  private pingedAt = 0;

  constructor(
    private readonly host: HostAbilities,
    private readonly out: EventStream,
  ) {}

  hasGone({ seenAt }: Session, now: number): boolean {
    if (this.host.reportsDisconnect) return false;
    if (now - seenAt >= PING_AFTER_MS && now - this.pingedAt >= PING_EVERY_MS) {
      this.pingedAt = now;
      this.out.send(stringifyJson({ jsonrpc: '2.0', id: `ping-${now}`, method: 'ping' }));
    }
    return now - seenAt >= GONE_AFTER_MS;
  }
}
