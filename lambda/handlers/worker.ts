/** The entry point of the threads in which a shared process runs its slow jobs. */
import { parentPort } from 'node:worker_threads';
import { LRUCache } from 'lru-cache';
import { rule } from '../access/conditions/rule';
import { readGrpcAnswer } from '../backends/grpc/conversion';
import { GatewayError } from '../core/errors';
import { type Json, type JsonObject, stringifyJson } from '../core/json';
import { isLongerThan } from '../core/json-length';
import { type JobName, LONG_INPUT } from '../core/share';
import { pack, unpack } from '../fairness/parcel';
import type { Order, Report } from '../fairness/threads';
import { repairArguments } from '../json-schema/repair';
import { findFaults } from '../json-schema/validate/validate';
import { maskSchemas } from '../masks/output-schema';
import { maskPart } from '../masks/parts';
import { maskTexts } from '../masks/records';
import { boundResult } from '../results/bound';
import { isErrorBy, selectFrom } from '../results/shape';

/** Compiled schemas are found by their object, and each job brings a new copy. */
const schemas = new LRUCache<string, JsonObject>({ maxSize: 1024 * 1024, sizeCalculation: (_, text) => text.length });

function known(schema: JsonObject): JsonObject {
  const text = stringifyJson(schema);
  if (!schemas.has(text)) schemas.set(text, schema);
  return schemas.get(text) ?? schema;
}

const JOBS: Record<JobName, (...args: never[]) => unknown> = {
  findFaults: (schema: JsonObject, value: Json) => findFaults(known(schema), value),
  repairArguments: (schema: JsonObject, args: JsonObject) => repairArguments(known(schema), args),
  rule,
  selectFrom,
  isErrorBy,
  boundResult,
  mask: maskPart,
  maskTexts,
  maskSchemas,
  readGrpcAnswer,
};

function perform({ name, args }: Order): Report {
  try {
    const given = unpack(args);
    const value = JOBS[name](...(given as never[]));
    return given.includes(value) ? { same: given.indexOf(value) } : { done: pack(value) };
  } catch (error) {
    const { message, stack = message } = error as Error;
    return { failure: error instanceof GatewayError ? { code: error.code, message } : { message: stack } };
  }
}

parentPort?.on('message', (order: Order) => {
  const isLarge = isLongerThan(order.args.value, LONG_INPUT);
  parentPort?.postMessage(perform(order));
  // An idle thread would keep a large job's garbage, and here nobody waits for the collection.
  if (isLarge) setImmediate(() => globalThis.gc?.());
});
