/** The `openapi` source. The document at its `url` is the only thing that it ever fetches. */
import { GatewayError } from '../../core/errors';
import { LIMITS } from '../../core/limits';
import type { Source } from '../../definitions/content';
import { BackendError } from '../../outbound/backend-error';
import { createOutbound } from '../../outbound/create-outbound';
import type { SourceContext, SourceReader } from '../source';
import { convertDocument } from './convert';

export const readOpenApi: SourceReader = async (source, context) =>
  convertDocument(source.document ?? (await download(source, context)), source, context);

async function download({ url, base_url }: Source, context: SourceContext): Promise<string> {
  if (!url) throw new GatewayError('invalid_request', "An OpenAPI source needs a 'document' or a 'url'");
  // The credentials are the API's, and its document is often hosted by someone else.
  const isApi = base_url !== undefined && originOf(base_url) === originOf(url);
  const config = isApi ? context.config : { network: context.config.network };
  const response = await createOutbound(context.platform)
    .open(context.toolkit, config)
    .request({
      url,
      method: 'GET',
      headers: { accept: 'application/json, application/yaml, */*' },
      signal: context.signal,
    });
  if (response.status === 200) return response.text(LIMITS.unpackedAdminBytes);

  response.close();
  const needsCredential = !isApi && (response.status === 401 || response.status === 403);
  const advice = needsCredential ? "; credentials are sent for it only when 'base_url' has the same origin" : '';
  throw new BackendError(`The OpenAPI document's URL answered with status ${response.status}${advice}`);
}

function originOf(url: string): string | undefined {
  return URL.canParse(url) ? new URL(url).origin : undefined;
}
