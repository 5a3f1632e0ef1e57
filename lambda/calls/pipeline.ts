/** Does what every call needs, whatever its backend, and leaves the rest to an executor. */

import type { Execution, Executor } from '../backends/backend';
import { createHttpExecutor } from '../backends/http/executor';
import { createInternalExecutor } from '../backends/internal/executor';
import { GatewayError, hasCode } from '../core/errors';
import type { JsonObject } from '../core/json';
import { LIMITS } from '../core/limits';
import { quote } from '../core/names';
import { once } from '../core/once';
import { DEFAULT_TIMEOUT_MS, mergeConfig, type ToolConfig } from '../definitions/tool-config';
import type { EndpointType } from '../definitions/toolkit';
import { findFaults } from '../json-schema/validate/validate';
import type { ClientLink } from '../mcp/client';
import { RPC_CODE, RpcError, toolError } from '../mcp/rpc';
import { createOutbound } from '../outbound/create-outbound';
import type { Redactor } from '../secrets/redactor';
import type { Platform } from '../store/platform';
import type { Backends, RequestContext } from './call';
import { withDeadline } from './steps/deadline';
import { withFixedArguments, withFixedSecrets } from './steps/fixed-arguments';
import { callWithRetries } from './steps/retry';

export function createBackends(platform: Platform): Backends {
  const outbound = createOutbound(platform);
  const bridge = once(async () => (await import('../backends/mcp-bridge/bridge')).createBridge(platform));

  // Those with heavy dependencies are loaded by the first call that needs them.
  const executors: Record<EndpointType, () => Promise<Executor>> = {
    internal: once(async () => createInternalExecutor(platform)),
    http: once(async () => createHttpExecutor()),
    lambda: once(async () => (await import('../backends/lambda/executor')).createLambdaExecutor(platform)),
    grpc: once(async () => (await import('../backends/grpc/executor')).createGrpcExecutor(platform)),
    'mcp-bridge': bridge,
  };

  /** Nothing that `work` returns, throws or tells the client holds a credential that it sent. */
  async function execute<T extends JsonObject | undefined>(
    context: RequestContext,
    own: ToolConfig | undefined,
    work: (execution: Execution) => Promise<T>,
  ): Promise<T> {
    const { toolkit } = context;
    const config = mergeConfig((await toolkit.settings()).config, own);
    const channel = outbound.open(toolkit, config, context.caller);
    const { redactor } = channel;
    try {
      return redactor.json(await work({ ...context, client: redacting(context.client, redactor), config, channel }));
    } catch (error) {
      if (error instanceof RpcError)
        throw new RpcError(error.code, redactor.text(error.message), redactor.errorJson(error.data));
      if (hasCode(error, 'unavailable')) throw error;
      if (error instanceof GatewayError) throw new GatewayError(error.code, redactor.text(error.message));

      const { name, message, stack = '' } = error as Error;
      const err = { name, message: redactor.text(`${message}`), stack: redactor.text(stack) };
      platform.log.error(
        { err, request_id: context.requestId, toolkit_id: toolkit.id },
        'A backend call failed unexpectedly',
      );
      throw new GatewayError(
        'internal',
        `The gateway failed to make this call. Its request id is ${context.requestId}.`,
      );
    }
  }

  return {
    callTool(call) {
      const { tool } = call;
      return execute(call, tool.config, async (execution) => {
        const faults = findFaults(tool.listed.inputSchema, call.arguments);
        if (faults.length > 0)
          return toolError(`Invalid arguments for tool ${quote(tool.name)}: ${faults.join('; ')}.`);
        const args = withFixedArguments(call.arguments, tool.fixed_arguments, call.caller);
        const executor = await executors[tool.endpoint_type]();
        return inTime(execution, async (signal) =>
          callWithRetries(platform.clock, executor, {
            ...execution,
            tool,
            params: call.params,
            arguments: await withFixedSecrets(args, tool.fixed_arguments, call.caller, execution.channel),
            signal,
          }),
        );
      }).catch((error) => toolError(messageOf(error)));
    },

    forward: (upstream, method, params, context) =>
      execute(context, upstream.config, async (execution) => {
        const loaded = await bridge();
        return inTime(execution, (signal) => loaded.forward(upstream, method, params, { ...execution, signal }));
      }).catch(asRpcError),

    // It lasts until it is aborted, so a network's relay must not give up on it sooner.
    watch: (upstream, uris, context) =>
      execute(context, { ...upstream.config, timeout_ms: LIMITS.timeoutMs }, async (execution) => {
        await (await bridge()).watch(upstream, uris, execution);
        return undefined;
      }).catch(asRpcError),
  };
}

function inTime<T>({ signal, config }: Execution, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  return withDeadline(signal, config.timeout_ms ?? DEFAULT_TIMEOUT_MS, work);
}

function redacting(client: ClientLink, redactor: Redactor): ClientLink {
  return {
    ...client,
    notify: (method, params) => client.notify(method, redactor.json(params)),
    request: (method, params, signal) => client.request(method, redactor.json(params), signal),
  };
}

/** An upstream's JSON-RPC error and a store failure go on as they are. */
function messageOf(error: unknown): string {
  if (!(error instanceof GatewayError) || error.code === 'unavailable') throw error;
  return error.message;
}

function asRpcError(error: unknown): never {
  throw new RpcError(RPC_CODE.internalError, messageOf(error));
}
