/** Turns a definition's references into what is sent, and tells the redactor of every credential on the way. */
import type { Caller } from '../core/caller';
import { digest } from '../core/digest';
import { refuseInvalid } from '../core/errors';
import type { JsonObject } from '../core/json';
import { quote } from '../core/names';
import { attributeText, refuseAttribute } from '../secrets/caller-attributes';
import { placedLiterals } from '../secrets/literals';
import { Redactor } from '../secrets/redactor';
import {
  type CredentialHolder,
  LITERAL_PREFIX,
  mapTexts,
  namesOf,
  REFERENCE,
  referencesIn,
} from '../secrets/references';
import type { SecretOwner, SecretStore } from '../secrets/secret-store';
import { namesCredential, SCHEME } from '../secrets/signs';
import type { Sent } from '../secrets/standing';
import { BackendError } from './backend-error';
import type { Channel } from './channel';
import { noteBasic, noteCookies } from './compound-credentials';
import type { ClientCredentials, ConnectionConfig } from './config';
import { HEADER_VALUE } from './header-rules';
import type { OAuthTokens } from './oauth-tokens';
import { IN_BASIC, IN_COOKIE, IN_HEADER, IN_PATH, IN_QUERY, IN_SCOPE, type Placing } from './placings';

export interface CredentialSources {
  readonly secrets: SecretStore;
  readonly tokens: OAuthTokens;
  /** Refuses a token URL that the policy doesn't allow. */
  tokenChannel(client: ClientCredentials): Channel;
}

type Where = Pick<Sent, 'place' | 'name'>;

const IN_AUTH: Where = { place: 'auth', name: 'authorization' };
/** A URL's `?` and `&`, but not one in a reference's name. */
const QUERY_DELIMITER = /(?=[?&])(?<!\$\{[^{}]{0,256})/;

/** What can be sent on nobody's behalf. */
export function withoutCaller(config: ConnectionConfig): ConnectionConfig {
  const shared = (fields: ConnectionConfig['headers']): ConnectionConfig['headers'] =>
    fields &&
    Object.fromEntries(Object.entries(fields).filter(([, text]) => referencesIn(text, 'caller').length === 0));
  const auth = namesOf({ config: { auth: config.auth } }, 'caller').length === 0 ? config.auth : undefined;
  return { ...config, headers: shared(config.headers), query: shared(config.query), auth };
}

export class Credentials {
  readonly redactor = new Redactor();
  private tokenKey?: string;

  constructor(
    private readonly sources: CredentialSources,
    private readonly owner: SecretOwner,
    private readonly config: ConnectionConfig,
    private readonly caller?: Caller,
  ) {
    const { headers, query } = config;
    if (headers || query) this.noteLiterals({ config: { headers, query } });
  }

  /** An import's dry run has literal credentials, since it stores none, and so may a revision from an earlier release. */
  noteLiterals(holder: CredentialHolder): void {
    for (const literal of placedLiterals(holder)) this.note(literal);
  }

  async inUrl(url: string): Promise<string> {
    let inQuery = false;
    const parts = url.split(QUERY_DELIMITER).map((part) => {
      inQuery ||= part.startsWith('?');
      if (!inQuery) return this.resolve(part, IN_PATH, { place: 'path', name: '' });
      return this.resolve(part, IN_QUERY, { place: 'field', name: /^.([^=$]*)/.exec(part)?.[1] ?? '' });
    });
    return (await Promise.all(parts)).join('');
  }

  query(): Promise<[string, string][]> {
    return this.resolveFields(this.config.query, 'field', () => ({}));
  }

  /** The configured headers under lower-case names, and `authorization` for every kind of `auth` but SigV4. */
  async headers(): Promise<Record<string, string>> {
    const [fields, authorization] = await Promise.all([
      this.resolveFields(this.config.headers, 'header', (name) => (isCookie(name) ? IN_COOKIE : IN_HEADER)),
      this.authorization(),
    ]);
    if (authorization) fields.push(['authorization', authorization]);
    for (const [name, value] of fields) {
      if (!HEADER_VALUE.test(value))
        throw new BackendError(`The secret in the header ${quote(name)} isn't plain text.`);
      if (isCookie(name)) noteCookies(this.redactor, value);
      else if (/^bearer /i.test(value)) this.redactor.add(value.replace(SCHEME, ''), name);
      else if (/^authorization$/i.test(name) && /^basic /i.test(value)) {
        noteBasic(this.redactor, value.replace(SCHEME, ''));
      }
    }
    return Object.fromEntries(fields.map(([name, value]) => [name.toLowerCase(), value]));
  }

  async secretsIn(fixed: JsonObject): Promise<ReadonlyMap<string, string>> {
    this.noteLiterals({ fixed_arguments: fixed });
    const reads: Promise<[string, string]>[] = [];
    mapTexts(fixed, (text, name) => {
      reads.push(...this.readSecrets(text, { place: 'field', name }));
      return text;
    });
    return new Map(await Promise.all(reads));
  }

  forgetToken(): void {
    if (this.tokenKey) this.sources.tokens.forget(this.tokenKey);
  }

  private async authorization(): Promise<string | undefined> {
    const { auth } = this.config;
    if (typeof auth === 'object') return `Bearer ${await this.accessToken(auth)}`;
    if (auth?.startsWith('bearer:')) {
      return `Bearer ${await this.resolve(auth.slice('bearer:'.length).trim(), IN_HEADER, IN_AUTH)}`;
    }
    if (!auth?.startsWith('basic:')) return undefined;

    // Which of its secrets is a credential and which a user's name shows only once they are together.
    const pair = await this.resolve(auth.slice('basic:'.length).trim(), IN_BASIC);
    // Without a colon it can't be a user and a password, so it is their base64.
    return `Basic ${pair.includes(':') ? Buffer.from(pair).toString('base64') : pair}`;
  }

  private async accessToken(auth: ClientCredentials): Promise<string> {
    const channel = this.sources.tokenChannel(auth);
    const [url, client_id, client_secret, scope, audience, resource] = await Promise.all([
      auth.token_url.includes('${') ? this.inUrl(auth.token_url) : auth.token_url,
      this.resolve(auth.client_id),
      this.resolve(auth.client_secret, {}, IN_AUTH),
      auth.scope && this.resolve(auth.scope, IN_SCOPE),
      auth.audience && this.resolve(auth.audience),
      auth.resource && this.resolve(auth.resource),
    ]);
    this.redactor.add(client_secret, 'client_secret');
    const client = { ...auth, client_id, client_secret, scope, audience, resource };
    this.tokenKey = digest(JSON.stringify([this.owner.incarnation, url, client]));
    return this.sources.tokens.get(this.tokenKey, client, channel);
  }

  private resolveFields(
    fields: Readonly<Record<string, string>> = {},
    place: Sent['place'],
    placingOf: (name: string) => Placing,
  ): Promise<[string, string][]> {
    return Promise.all(
      Object.entries(fields).map(
        async ([name, text]): Promise<[string, string]> => [
          name,
          await this.resolve(text, placingOf(name), { place, name }),
        ],
      ),
    );
  }

  /** @param where Without it, the redactor is told nothing. */
  private async resolve(text: string, placing: Placing = {}, where?: Where): Promise<string> {
    if (!text.includes('${')) return text;
    const secrets = new Map(await Promise.all(this.readSecrets(text, where, placing.secret)));
    return text.replace(REFERENCE, (_reference, kind, name) =>
      kind === 'secret' ? (secrets.get(name) as string) : this.attribute(name, placing, where),
    );
  }

  private attribute(name: string, { attribute: encode, unfit }: Placing, where?: Where): string {
    if (!this.caller) {
      const advice = 'Move it to config.query or config.headers, which are sent without it';
      refuseInvalid(
        `A source is read on no caller's behalf, so its URL can't hold the attribute ${quote(name)}. ${advice}.`,
      );
    }
    const value = attributeText(this.caller, name);
    if (unfit?.values.test(value)) refuseAttribute(name, unfit.fault);
    if (where && !isCookie(where.name) && namesCredential(where.name)) this.note({ ...where, value });
    return encode?.(value) ?? value;
  }

  private readSecrets(text: string, where?: Where, encode?: Placing['secret']): Promise<[string, string]>[] {
    return referencesIn(text, 'secret').map(async (name): Promise<[string, string]> => {
      const stored = await this.sources.secrets.get(this.owner, name);
      if (stored === undefined) throw new BackendError(`The toolkit has no secret named ${quote(name)}.`);
      // A value that was piped in from a file ends in a line break which is no part of it.
      const value = stored.trim();
      const encoded = encode?.(value) ?? value;
      const secret = name.startsWith(LITERAL_PREFIX) ? undefined : name;
      if (where) this.note({ ...where, value, secret }, encoded);
      return [name, encoded];
    });
  }

  private note(sent: Sent, encoded?: string): void {
    // A header that was stored whole may hold a language or a time zone, so its cookies are judged one by one.
    if (sent.place === 'header' && isCookie(sent.name) && !sent.secret) return;
    this.redactor.consider(sent, encoded);
    if (SCHEME.test(sent.value)) this.redactor.consider({ ...sent, value: sent.value.replace(SCHEME, '') });
  }
}

function isCookie(header: string): boolean {
  return header.toLowerCase() === 'cookie';
}
