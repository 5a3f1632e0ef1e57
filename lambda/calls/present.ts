/** A tool as a connection shows it, in a list or in a search's results. */
import { isJsonObject, type JsonObject } from '../core/json';
import { TRAITS } from '../mcp/revisions';
import type { CallContext } from './call';

export async function toolPresenter({
  schemas,
  client,
}: Pick<CallContext, 'schemas' | 'client'>): Promise<(listed: JsonObject) => JsonObject> {
  const { forClients } = await import('../json-schema/for-clients');
  const portable = schemas === 'portable' ? await import('../json-schema/portable/portable') : undefined;
  const mirrorsHeaders = TRAITS[client.revision].stateless;
  return (listed) => {
    const { inputSchema, outputSchema } = listed;
    return {
      ...listed,
      ...(portable && { inputSchema: portable.portableSchema(inputSchema as JsonObject, mirrorsHeaders).schema }),
      ...(isJsonObject(outputSchema) && { outputSchema: forClients(outputSchema) }),
    };
  };
}
