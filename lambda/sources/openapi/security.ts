/** Compares the credentials that an operation asks for with those that the source's `config` gives. */
import type { JsonObject } from '../../core/json';
import { quote } from '../../core/names';
import type { ToolConfig } from '../../definitions/tool-config';
import { oauthForm } from '../../outbound/sign-in/oauth';
import { listAt, type OpenApiDocument, objectAt, textAt, Unservable } from './document';
import type { Inputs } from './inputs';
import type { Input } from './parameters';

interface Credential {
  /** Where it travels, as `placeOf` writes it. */
  readonly place: string;
  /** How to give it; none if the gateway can't send it. */
  readonly setting?: string;
}

export interface Security {
  /** The parameters that are left to be arguments: a model is never asked for a credential. */
  readonly parameters: readonly JsonObject[];
  /** What `config` lacks. */
  readonly missing?: string;
  /** Whether `config` gives the Authorization header that the operation asks for. */
  readonly isAuthorized: boolean;
}

const AUTHORIZATION = placeOf('header', 'Authorization');
const TOKEN_NAME = /^(x[-_])?((o?auth|access|api|bearer)[-_]?)?token$/i;
const TOKEN_DESCRIPTION = /^((an?|the|your) )?(o?auth(entication|orization)?|bearer) (access )?token(?! to )/i;

export function securityOf(
  document: OpenApiDocument,
  operation: JsonObject,
  inputs: Inputs,
  config: ToolConfig,
): Security {
  const { root } = document;
  const schemes = objectAt(root.securityDefinitions ?? objectAt(root.components).securitySchemes);
  // Any one of these will do, and each needs all of its credentials.
  const ways = listAt(operation.security ?? root.security).map((way) =>
    Object.keys(objectAt(way)).map((name) => credentialOf(name, document.follow(schemes[name]))),
  );
  document.spend(ways.length + 10 * ways.flat().length);

  const given = configuredPlaces(config);
  const reserved = new Set(ways.flat().map(({ place }) => place));
  const parameters = inputs.parameters.filter((parameter) => {
    const place = placeOf(parameter.in as string, parameter.name as string);
    if (place === AUTHORIZATION && parameter.required === true && ways.length === 0) {
      ways.push([{ place, setting: "config.auth or config.headers['Authorization']" }]);
    }
    return !given.has(place) && !reserved.has(place);
  });

  const isAuthorized = given.has(AUTHORIZATION) && reserved.has(AUTHORIZATION);
  const lacks = ways.map((way) => way.filter(({ place }) => !given.has(place)));
  if (lacks.length === 0 || lacks.some((way) => way.length === 0)) return { parameters, isAuthorized };
  const possible = lacks.filter((way) => way.every(({ setting }) => setting));
  if (possible.length === 0) throw new Unservable('It needs a client certificate or a challenge, such as HTTP digest');
  const advice = possible.slice(0, 3).map((way) => way.map(({ setting }) => setting).join(' and '));
  return { parameters, isAuthorized, missing: [...new Set(advice)].join(', or ') };
}

/**
 * Whether an input is the token of the Authorization header once more, as Slack's documents have it. Elsewhere than
 * in a required header, a `token` may as well be a page's or one to revoke, so its description must say so.
 */
export function repeatsToken({ name, in: place, required, schema }: Input): boolean {
  if (place === 'path' || !TOKEN_NAME.test(name)) return false;
  return (place === 'header' && required) || TOKEN_DESCRIPTION.test(textAt(objectAt(schema).description) ?? '');
}

function credentialOf(name: string, scheme: JsonObject): Credential {
  const secret = `\${secret:${name.slice(0, 64).replace(/\W/g, '_')}}`;
  const auth = (value: string): Credential => ({ place: AUTHORIZATION, setting: `config.auth to ${value}` });
  const type = textAt(scheme.type === 'http' ? scheme.scheme : scheme.type)?.toLowerCase();
  const key = textAt(scheme.name) ?? '';

  switch (type) {
    case 'apikey': {
      const place = placeOf(textAt(scheme.in) ?? 'header', key);
      if (scheme.in === 'cookie') return { place, setting: `config.headers.cookie to ${quote(`${key}=${secret}`)}` };
      return { place, setting: `config.${scheme.in === 'query' ? 'query' : 'headers'}[${quote(key)}] to '${secret}'` };
    }
    case 'basic':
      return auth(`'basic:USER:${secret}'`);
    case 'bearer':
    case 'oauth2':
    case 'openidconnect': {
      const flow = scheme.flow === 'application' ? scheme : objectAt(objectAt(scheme.flows).clientCredentials);
      const url = textAt(flow.tokenUrl);
      return auth(url ? oauthForm(quote(url)) : `'bearer:${secret}'`);
    }
    case 'mutualtls':
    case 'digest':
    case 'negotiate':
    case 'ntlm':
      return { place: 'handshake' };
    default:
      return { place: AUTHORIZATION, setting: `config.headers['Authorization'] for the scheme ${quote(name)}` };
  }
}

function configuredPlaces({ auth, headers = {}, query = {} }: ToolConfig): Set<string> {
  const cookies = Object.entries(headers).find(([name]) => name.toLowerCase() === 'cookie')?.[1];
  return new Set([
    ...(auth && auth !== 'none' ? [AUTHORIZATION] : []),
    ...Object.keys(headers).map((name) => placeOf('header', name)),
    ...Object.keys(query).map((name) => placeOf('query', name)),
    ...(cookies?.split(';') ?? []).map((pair) => placeOf('cookie', (pair.split('=')[0] as string).trim())),
  ]);
}

function placeOf(place: string, name: string): string {
  return `${place} ${place === 'header' ? name.toLowerCase() : name}`;
}
