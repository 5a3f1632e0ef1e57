import { z } from 'zod';
import { GatewayError } from '../../core/errors';
import { stringifyJson } from '../../core/json';
import { quote } from '../../core/names';
import type { Note } from '../../core/note';
import { toolView, unlessEmpty } from '../../definitions/documents/tool';
import { settingsDocument, sourceView, toSettings } from '../../definitions/documents/toolkit';
import { newToolkitSchema, settingsSchema, toolkitPatchSchema } from '../../definitions/schemas/manifest';
import { flag, switchSchema } from '../../input/fields';
import { MANIFEST_DEPTH } from '../../input/nesting';
import { parseInput } from '../../input/parse';
import { applyPatch } from '../../input/patch';
import { RESTORE_DAYS, type StoredToolkit } from '../../registry/registry';
import { inListingOrder } from '../../registry/serve';
import { manifestEdit, toolPaths } from '../../releases/drafts/manifests';
import { checkIfMatch, etag } from '../../releases/if-match';
import { Publication } from '../../releases/publication';
import { describeNarrowing, restoredPolicy } from '../../releases/restored-policy';
import { LOST_RACE, writeSlot } from '../../releases/slots';
import { findToolkit, toolkitIn } from '../lookup';
import { type Route, route } from '../route';
import { deletedToolkitAnswer, outcomeAnswer, toolkitAnswer, toolkitSummaryAnswer } from '../schemas/answers';
import { deletedSummary, toolkitSummary } from '../views/toolkit';

export const toolkitRoutes: Route[] = [
  route({
    method: 'GET',
    path: '/api/toolkits',
    summary: "List the toolkits' ids in order of creation, or with `details` a summary of each",
    query: z.strictObject({
      details: flag.optional(),
      deleted: flag.describe('Lists instead those that can be restored, the last deleted first').optional(),
    }),
    response: z.array(z.union([z.string(), toolkitSummaryAnswer, deletedToolkitAnswer])),
    async handle({ parts, query }) {
      if (query.deleted) {
        const deleted = ((await parts.registry.listDeleted?.()) ?? []).toSorted((a, b) => b.expiresAt - a.expiresAt);
        return query.details ? Promise.all(deleted.map(deletedSummary)) : deleted.map(({ id }) => id);
      }
      const toolkits = await parts.registry.list();
      return query.details ? Promise.all(toolkits.map(toolkitSummary)) : toolkits.map(({ id }) => id);
    },
  }),

  route({
    method: 'POST',
    path: '/api/toolkits',
    summary: 'Create a toolkit',
    body: newToolkitSchema,
    bodyDepth: MANIFEST_DEPTH,
    response: outcomeAnswer,
    status: 201,
    async handle(request) {
      const { id, status, tools } = request.body;
      const refuseExisting = (toolkit: StoredToolkit | undefined): void => {
        if (toolkit) throw new GatewayError('conflict', `Toolkit ${quote(id)} already exists`);
      };
      const publication = new Publication(request, id, { action: 'toolkit.create', pathOf: toolPaths(tools) });
      const seen = await publication.preview();
      refuseExisting(seen.toolkit);
      const edit = await manifestEdit(publication, seen, request.body);
      const { warnings, skipped } = await publication.publish(async (slot) => {
        refuseExisting(slot.toolkit);
        return { ...(await edit(slot)), status };
      });
      return { id, status: 'created', warnings: unlessEmpty(warnings), skipped: unlessEmpty(skipped) };
    },
  }),

  route({
    method: 'GET',
    path: '/api/toolkits/{id}',
    summary: 'Read a toolkit, with its tools unless `tools` is false',
    query: z.strictObject({ tools: flag.optional() }),
    response: toolkitAnswer,
    async handle(request) {
      const toolkit = await findToolkit(request, request.params.id);
      request.respond({ headers: etag(toolkit.revision) });
      return {
        ...(await toolkitView(toolkit)),
        tools: request.query.tools === false ? undefined : await toolsOf(toolkit),
      };
    },
  }),

  route({
    method: 'PATCH',
    path: '/api/toolkits/{id}',
    summary: "Edit a toolkit's settings, or enable or disable it",
    body: toolkitPatchSchema,
    response: toolkitSummaryAnswer,
    async handle(request) {
      const { id } = request.params;
      const { id: _id, status: _status, ...patch } = request.body;
      const { status } = parseInput(switchSchema, request.body);
      const publication = new Publication(request, id, { action: 'toolkit.update' });
      const { toolkit, warnings } = await publication.publish(async (slot) => {
        const present = settingsDocument(await toolkitIn(slot).head.section('settings'));
        const settings = toSettings(id, parseInput(settingsSchema, applyPatch(present, patch)));
        return { sections: { settings }, status };
      });
      request.respond({ headers: etag(toolkit.revision) });
      return { ...(await toolkitView(toolkit)), warnings: unlessEmpty(warnings) };
    },
  }),

  route({
    method: 'DELETE',
    path: '/api/toolkits/{id}',
    summary: `Delete a toolkit. It can be restored for ${RESTORE_DAYS} days`,
    async handle(request) {
      const { parts, operator, requestId } = request;
      const toolkit = await writeSlot(request, request.params.id, async (slot) => {
        const present = toolkitIn(slot);
        checkIfMatch(request, slot);
        return (await parts.registry.delete(present)) ? present : LOST_RACE;
      });
      await parts.audit.change({ action: 'toolkit.delete', operator, requestId, toolkit, revision: toolkit.revision });
    },
  }),

  route({
    method: 'POST',
    path: '/api/toolkits/{id}/restore',
    summary: "Undo a toolkit's deletion",
    response: outcomeAnswer,
    async handle({ parts, params: { id }, operator, requestId }) {
      let warnings: Note[] = [];
      const toolkit = await parts.registry.restore(id, (own, since) => {
        const policy = restoredPolicy(parts.settings, own, since);
        warnings = describeNarrowing(own, policy);
        return policy;
      });
      if (!toolkit) {
        if (await parts.registry.get(id)) throw new GatewayError('conflict', `The id ${quote(id)} is in use`);
        throw new GatewayError('not_found', `No toolkit ${quote(id)} was deleted in the last ${RESTORE_DAYS} days`);
      }
      await parts.audit.change({ action: 'toolkit.restore', operator, requestId, toolkit, revision: toolkit.revision });
      return { id, status: 'restored', revision: toolkit.revision, warnings: unlessEmpty(warnings) };
    },
  }),
];

async function toolkitView(toolkit: StoredToolkit): Promise<object> {
  const { head } = toolkit;
  const [summary, settings, sources] = await Promise.all([
    toolkitSummary(toolkit),
    head.section('settings'),
    head.section('sources'),
  ]);
  return { ...summary, ...settingsDocument(settings), sources: sources.map(sourceView) };
}

/** Here alone `inputSchema` is JSON text, as the scripts of the Spring server's users expect. */
async function toolsOf(toolkit: StoredToolkit): Promise<object[]> {
  const [records, disabled] = await Promise.all([toolkit.head.tools(), toolkit.disabledTools()]);
  return inListingOrder(records).map((record) => {
    const { name, inputSchema } = record.definition.mcp;
    return { ...toolView(record, disabled.has(name)), inputSchema: stringifyJson(inputSchema) };
  });
}
