/** Stands in front of DynamoDB: gives it a network's latency, and counts requests, items, bytes and capacity units. */
import { setTimeout as delay } from 'node:timers/promises';
import { type Backend, startBackend } from '../test/support/backend';

/** A usual time for a small request inside one region. */
const DYNAMO_LATENCY_MS = 5;

export interface Metered {
  readonly startedAt: number;
  readonly endedAt: number;
  readonly readUnits: number;
  readonly writeUnits: number;
  /** Read or written. */
  readonly items: number;
  /** Of the request and its answer. */
  readonly bytes: number;
}

export async function startMeter(dynamoUrl: string): Promise<Backend & { metered: Metered[] }> {
  const metered: Metered[] = [];
  const proxy = await startBackend(async ({ method, headers, body }, response) => {
    const startedAt = performance.now();
    // The only request that isn't DynamoDB's is for the account's concurrency.
    if (method === 'GET') return { AccountLimit: { UnreservedConcurrentExecutions: 1_000 } };
    const answer = await fetch(dynamoUrl, { method, headers: headers as Record<string, string>, body });
    const text = await answer.text();
    await delay(Math.max(startedAt + DYNAMO_LATENCY_MS - performance.now(), 0));
    const operation = String(headers['x-amz-target']).split('.')[1] as string;
    const [input, output] = [JSON.parse(body), JSON.parse(text)];
    metered.push({
      startedAt,
      endedAt: performance.now(),
      ...unitsOf(operation, input, output),
      items: itemsOf(operation, input, output),
      bytes: Buffer.byteLength(body) + Buffer.byteLength(text),
    });
    return response.writeHead(answer.status, { 'content-type': 'application/x-amz-json-1.0' }).end(text);
  });
  return { ...proxy, metered };
}

type Input = { Item?: object; RequestItems?: Record<string, { Keys: object[] } & { PutRequest?: { Item: object } }[]> };
type Output = { Attributes?: object; Items?: object[]; Responses?: Record<string, object[]> };

/** An item's JSON is longer than the item, so these counts err on the high side. Every read is consistent. */
function unitsOf(operation: string, input: Input, output: Output): Pick<Metered, 'readUnits' | 'writeUnits'> {
  const units = (item: unknown, bytes: number): number =>
    Math.ceil(Buffer.byteLength(JSON.stringify(item ?? {})) / bytes);
  const sum = (counts: number[]): number => counts.reduce((total, each) => total + each, 0);
  const batches = Object.values(input.RequestItems ?? {});
  switch (operation) {
    case 'Query':
    case 'Scan':
      return { readUnits: units(output.Items, 4096), writeUnits: 0 };
    case 'BatchGetItem': {
      const beyondFirst = Object.values(output.Responses ?? {}).flatMap((items) =>
        items.map((item) => units(item, 4096) - 1),
      );
      return { readUnits: sum([...batches.map(({ Keys }) => Keys.length), ...beyondFirst]), writeUnits: 0 };
    }
    case 'BatchWriteItem':
      return { readUnits: 0, writeUnits: sum(batches.flat().map(({ PutRequest }) => units(PutRequest?.Item, 1024))) };
    default:
      return { readUnits: 0, writeUnits: units(input.Item ?? output.Attributes, 1024) };
  }
}

function itemsOf(operation: string, input: Input, output: Output): number {
  if (operation === 'BatchWriteItem') return Object.values(input.RequestItems ?? {}).flat().length;
  if (operation === 'BatchGetItem') return Object.values(output.Responses ?? {}).flat().length;
  return output.Items?.length ?? 1;
}

/** How many times the requests made their sender wait: those that overlap count once. */
export function waitsIn(requests: readonly Metered[]): number {
  return requests.filter(
    ({ startedAt }) => !requests.some((other) => other.startedAt < startedAt && other.endedAt > startedAt),
  ).length;
}
