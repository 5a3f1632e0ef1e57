/** Stands in front of DynamoDB: gives it a network's latency, and counts requests, items, bytes and capacity units. */
import { once } from 'node:events';
import { Agent, type IncomingMessage, request } from 'node:http';
import { text as textOf } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { callsIn } from '../lambda/audit/calls/notes';
import { type Backend, startBackend } from '../test/support/backend';

/** A usual time for a small request inside one region. */
const DYNAMO_LATENCY_MS = 5;

export interface Metered {
  readonly startedAt: number;
  readonly endedAt: number;
  /** Of the item that it names, or empty for a batch, query or scan. */
  readonly partition: string;
  readonly readUnits: number;
  readonly writeUnits: number;
  /** Read or written. */
  readonly items: number;
  /** Of the request and its answer. */
  readonly bytes: number;
}

export async function startMeter(dynamoUrl: string): Promise<Backend & { metered: Metered[] }> {
  const metered: Metered[] = [];
  // It drops an idle connection before the server does.
  const agent = new Agent({ keepAlive: true, timeout: 2_000 });
  const proxy = await startBackend(async ({ method, headers, body }, response) => {
    const startedAt = performance.now();
    // The only request that isn't DynamoDB's is for the account's concurrency.
    if (method === 'GET') return { AccountLimit: { UnreservedConcurrentExecutions: 1_000 } };
    // Not `fetch`, which takes more CPU than the process that is being measured.
    const [answer] = (await once(request(dynamoUrl, { method, headers, agent }).end(body), 'response')) as [
      IncomingMessage,
    ];
    const text = await textOf(answer);
    await delay(Math.max(startedAt + DYNAMO_LATENCY_MS - performance.now(), 0));
    const operation = String(headers['x-amz-target']).split('.')[1] as string;
    const [input, output] = [JSON.parse(body), JSON.parse(text)];
    metered.push({
      startedAt,
      endedAt: performance.now(),
      partition: (input.Key ?? input.Item)?.pk.S ?? '',
      ...unitsOf(operation, input, output),
      items: itemsOf(operation, input, output),
      bytes: Buffer.byteLength(body) + Buffer.byteLength(text),
    });
    return response.writeHead(answer.statusCode as number, { 'content-type': 'application/x-amz-json-1.0' }).end(text);
  });
  return { ...proxy, metered };
}

type Input = { Item?: object; RequestItems?: Record<string, { Keys: object[] } & { PutRequest?: { Item: object } }[]> };
type Value = { S?: string; N?: string; B?: string; M?: object; L?: Value[]; SS?: string[] };
type Output = { Attributes?: object; Items?: object[]; Responses?: Record<string, object[]> };

/** Every read is consistent. */
function unitsOf(operation: string, input: Input, output: Output): Pick<Metered, 'readUnits' | 'writeUnits'> {
  const units = (items: object | undefined, bytes: number): number =>
    Math.max(Math.ceil(sum([items ?? {}].flat().map(itemBytes)) / bytes), 1);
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
    case 'BatchWriteItem': {
      const items = batches.flat().map(({ PutRequest }) => PutRequest?.Item);
      return { readUnits: 0, writeUnits: sum(items.map((item) => Math.max(units(item, 1024), endedIn(item)))) };
    }
    default:
      return { readUnits: 0, writeUnits: units(input.Item ?? output.Attributes, 1024) };
  }
}

/** Calls that ended in one note count a unit each, since a busy test machine has more of them end together than AWS would. */
function endedIn({ calls }: { calls?: Value } = {}): number {
  return calls?.B ? callsIn({ calls: Buffer.from(calls.B, 'base64') }).filter(({ due }) => !due).length : 0;
}

function sum(counts: number[]): number {
  return counts.reduce((total, each) => total + each, 0);
}

/** As DynamoDB's guide says to count them. */
function itemBytes(item: object): number {
  return sum(Object.entries(item).map(([name, value]) => Buffer.byteLength(name) + valueBytes(value)));
}

function valueBytes({ S, N, B, M, L, SS }: Value): number {
  if (S !== undefined) return Buffer.byteLength(S);
  if (N !== undefined) return Math.ceil(N.length / 2) + 1;
  if (B !== undefined) return Buffer.byteLength(B, 'base64');
  if (M) return 3 + Object.keys(M).length + itemBytes(M);
  if (L) return 3 + L.length + sum(L.map(valueBytes));
  return SS ? Buffer.byteLength(SS.join('')) : 1;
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
