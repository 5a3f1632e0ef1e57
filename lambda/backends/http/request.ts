/** Builds the request for a call. Arguments are data: none can change the host, leave its segment or add a header. */
import { isJsonObject, type JsonObject } from '../../core/json';
import type { OutboundRequest } from '../../outbound/egress';
import { HEADER_VALUE } from '../../outbound/header-rules';
import { appendQuery } from '../../outbound/urls';
import type { BackendTool } from '../backend';
import { encodeBody } from './body';
import type { HttpConfig } from './config';
import { hasBody, PLACEHOLDER, type Placed, pairsOf, placeArguments, placeholdersIn } from './placement';
import { refuseArgument } from './refusal';
import { inHeader, inPath, writePair } from './styles';

export type HttpRequest = Omit<OutboundRequest, 'signal' | 'trace'>;

const ACCEPT = 'application/json, */*;q=0.8';
/** As URL parsers see them, encoded or not. An empty segment is refused too: `/users/` is not a user. */
const NO_SEGMENT = /^(\.|%2e){0,2}$/i;

export function buildRequest(tool: BackendTool, config: HttpConfig, args: JsonObject): HttpRequest {
  const placed = placeArguments(tool, config, args);
  const at = (place: string): Placed[] => placed.filter(({ parameter }) => parameter.in === place);

  const headers: Record<string, string> = { accept: ACCEPT };
  const body = hasBody(config) ? encodeBody(at('body'), config.body) : undefined;
  if (body) headers['content-type'] = body.type;
  for (const { argument, name, value, parameter } of at('header')) {
    if (value === null) continue;
    const text = inHeader(value, parameter);
    if (!HEADER_VALUE.test(text)) refuseArgument(argument, 'goes in a header, so it must be ASCII text on one line');
    headers[name.toLowerCase()] = text;
  }
  if (at('cookie').length > 0) headers.cookie = pairsOf(at('cookie')).map(writePair).join('; ');

  const url = withQuery(expand(tool, placed), at('query'), config);
  return { url, template: tool.endpoint_url, method: config.method ?? 'POST', headers, body: body?.content };
}

function expand({ endpoint_url: template = '', listed }: BackendTool, placed: readonly Placed[]): string {
  if (!template.includes('{')) return template;
  const fill = (text: string): string =>
    text.replace(PLACEHOLDER, (_placeholder, argument: string) => {
      const given = placed.find((each) => each.argument === argument);
      const value = given?.value ?? defaultOf(listed.inputSchema, argument);
      if (value == null) refuseArgument(argument, 'is required: it is part of the URL');
      return inPath(given?.name ?? argument, value, given?.parameter ?? { in: 'path' });
    });

  const queryStart = template.includes('?') ? template.indexOf('?') : template.length;
  const segments = template.slice(0, queryStart).split('/');
  const filled = segments.map((segment) => {
    const [argument] = placeholdersIn(segment);
    const text = fill(segment);
    if (argument && NO_SEGMENT.test(text))
      refuseArgument(argument, "is part of the path, so it can't be empty, '.' or '..'");
    return text;
  });
  return filled.join('/') + fill(template.slice(queryStart));
}

/** Elsewhere an absent argument is left out and the backend applies its default; a URL can't do that. */
function defaultOf({ properties }: JsonObject, argument: string): JsonObject[string] {
  const property = isJsonObject(properties) ? properties[argument] : undefined;
  return isJsonObject(property) ? property.default : undefined;
}

function withQuery(url: string, placed: readonly Placed[], config: HttpConfig): string {
  if (placed.length === 0) return url;
  const written = new URLSearchParams(url.includes('?') ? url.slice(url.indexOf('?')) : '');
  return appendQuery(url, pairsOf(placed, [...written.keys(), ...Object.keys(config.query ?? {})]).map(writePair));
}
