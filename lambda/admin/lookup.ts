/** Finds what a request names, or says that it isn't there. */
import { GatewayError } from '../core/errors';
import { quote } from '../core/names';
import type { Source, ToolRecord } from '../definitions/content';
import { suggestion } from '../input/parse';
import type { Revision, Slot, StoredToolkit } from '../registry/registry';
import type { AdminContext } from './route';

export async function findToolkit({ parts }: AdminContext, id: string): Promise<StoredToolkit> {
  return toolkitIn(await parts.registry.slot(id));
}

export function toolkitIn({ id, toolkit, deleted }: Slot): StoredToolkit {
  if (toolkit) return toolkit;
  throw new GatewayError('not_found', `Toolkit ${quote(id)} ${deleted ? 'has been deleted' : 'not found'}`);
}

/** For the routes that may create a toolkit and that a team may call: they must not undo the platform's deletion. */
export function refuseDeleted({ id, deleted }: Slot): void {
  if (!deleted) return;
  const ways = `POST /api/toolkits/${id}/restore, or create it anew with POST /api/toolkits`;
  throw new GatewayError('conflict', `Toolkit ${quote(id)} has been deleted. Restore it with ${ways}.`);
}

export async function findTool(toolkit: StoredToolkit, name: string): Promise<ToolRecord> {
  const record = await toolkit.head.tool(name);
  if (!record) throw new GatewayError('not_found', `Tool ${quote(name)} not found in toolkit ${quote(toolkit.id)}`);
  return record;
}

export async function findRevision({ parts }: AdminContext, toolkit: StoredToolkit, number: number): Promise<Revision> {
  const [revision] = number <= toolkit.revision ? await parts.registry.revisions(toolkit, number, 1) : [];
  if (revision) return revision;
  if (number >= 1 && number < toolkit.revision) {
    throw new GatewayError('not_found', `Revision ${number} of toolkit ${quote(toolkit.id)} has been pruned`);
  }
  const message = `Toolkit ${quote(toolkit.id)} has no revision ${number}; its latest is ${toolkit.revision}`;
  throw new GatewayError('not_found', message);
}

export async function findSource(slot: Slot, name: string): Promise<Source> {
  const sources = await toolkitIn(slot).head.section('sources');
  const source = sources.find((each) => each.name === name);
  if (source) return source;
  const names = sources.map((each) => each.name);
  const message = `Source ${quote(name)} not found in toolkit ${quote(slot.id)}${suggestion(name, names)}`;
  throw new GatewayError('not_found', message);
}
