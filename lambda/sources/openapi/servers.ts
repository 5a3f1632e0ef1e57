/** Where an operation is served. Server variables are fixed at import, so no argument can choose the host. */
import { GatewayError } from '../../core/errors';
import type { Json, JsonObject } from '../../core/json';
import { quote } from '../../core/names';
import type { Source } from '../../definitions/content';
import { listAt, type OpenApiDocument, objectAt, textAt, textsAt, Unservable } from './document';
import type { Operation } from './operations';
import { PLACEHOLDER } from './parameters';

const URL_LENGTH = 2_048;
const BASE_URL_RULE = 'an http or https URL with no credentials, query or fragment';

export class Servers {
  private readonly resolved = new Map<Json | undefined, string>();

  constructor(
    private readonly document: OpenApiDocument,
    private readonly source: Source,
  ) {
    if (source.base_url !== undefined && !isBaseUrl(source.base_url)) {
      throw new GatewayError('invalid_request', `'base_url' must be ${BASE_URL_RULE}`);
    }
  }

  /** Without a final slash. */
  baseOf(operation: Operation): string {
    if (this.source.base_url !== undefined) return this.source.base_url.replace(/\/$/, '');
    const own = ownServer(operation);
    const schemes = this.document.version === '2.0' ? operation.fields.schemes : undefined;
    const key = own ?? schemes;
    const base = this.resolved.get(key) ?? this.resolve(objectAt(own ?? this.mainServer(schemes)), own !== undefined);
    this.resolved.set(key, base);
    return base;
  }

  /** Whether `base_url` stands in for a server that isn't the document's main one. */
  isRedirected(operation: Operation): boolean {
    const own = ownServer(operation);
    const main = objectAt(this.mainServer()).url;
    return this.source.base_url !== undefined && own !== undefined && main !== undefined && objectAt(own).url !== main;
  }

  /** @param ownSchemes An operation's, in Swagger 2. */
  private mainServer(ownSchemes?: Json): Json | undefined {
    const { root, version } = this.document;
    if (version !== '2.0') return listAt(root.servers)[0];
    const fetched = URL.canParse(this.source.url ?? '') ? new URL(this.source.url as string) : undefined;
    const schemes = [ownSchemes, root.schemes, fetched?.protocol.slice(0, -1)]
      .map((each) => textsAt([each ?? null].flat()).map((scheme) => scheme.toLowerCase()))
      .find((each) => each.length > 0);
    const scheme = schemes?.includes('http') && !schemes.includes('https') ? 'http' : 'https';
    const host = textAt(root.host) ?? fetched?.host;
    // Without its first slash, the base path would become part of the host.
    const basePath = (textAt(root.basePath) ?? '').replace(/^\/*/, '/');
    return { url: `${host ? `${scheme}://${host.replace(/\/$/, '')}` : ''}${basePath}` };
  }

  private resolve(server: JsonObject, isOwn: boolean): string {
    const text = (textAt(server.url) ?? '/').replace(PLACEHOLDER, (_, name) => this.valueOf(name, server));
    const url = URL.canParse(text, this.source.url) ? new URL(text, this.source.url).href : '';
    if (isBaseUrl(url) && !/[{}]|%7B/.test(url)) return url.replace(/\/$/, '');
    if (isOwn) throw new Unservable(`Its server is not ${BASE_URL_RULE}; give 'base_url'`);
    throw new GatewayError('invalid_request', `The document's server is not ${BASE_URL_RULE}; give 'base_url'`);
  }

  private valueOf(name: string, server: JsonObject): string {
    const variable = objectAt(objectAt(server.variables)[name]);
    const given = this.source.server_variables ?? {};
    const value = Object.hasOwn(given, name) ? given[name] : variable.default === '' ? '' : textAt(variable.default);
    const field = `'server_variables' must give ${quote(name)}`;
    if (value === undefined) throw new GatewayError('invalid_request', `${field}, which has no default`);
    const allowed = textsAt(variable.enum);
    this.document.spend(value.length + allowed.length);
    if (Object.hasOwn(given, name) && allowed.length > 0 && !allowed.includes(value)) {
      throw new GatewayError('invalid_request', `${field} as one of ${allowed.slice(0, 20).map(quote).join(', ')}`);
    }
    return value;
  }
}

function ownServer({ fields, pathItem }: Operation): Json | undefined {
  return listAt(fields.servers)[0] ?? listAt(pathItem.servers)[0];
}

function isBaseUrl(text: string): boolean {
  if (text.length > URL_LENGTH || /[?#]/.test(text) || !URL.canParse(text)) return false;
  const { protocol, username, password } = new URL(text);
  return /^https?:$/.test(protocol) && !username && !password;
}
