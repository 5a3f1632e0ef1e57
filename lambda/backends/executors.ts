import { once } from '../core/once';
import type { Platform } from '../store/platform';
import type { ConfigWith, Executor } from './backend';
import type { Bridge } from './mcp-bridge/bridge';
import { type BackendFields, backendOf, type EndpointType } from './table';

type AnyExecutor = Executor<ConfigWith<BackendFields>>;

/** A process's executors, each loaded by the first call that needs it. */
export class Executors {
  private readonly loaded = new Map<EndpointType, () => Promise<AnyExecutor>>();

  constructor(private readonly platform: Platform) {}

  of(type: EndpointType): Promise<AnyExecutor> {
    const load = this.loaded.get(type) ?? once(() => backendOf(type).load(this.platform));
    this.loaded.set(type, load);
    return load();
  }

  /** Prompts and resources come only from MCP servers. */
  bridge(): Promise<Bridge> {
    return this.of('mcp-bridge') as Promise<Bridge>;
  }
}
