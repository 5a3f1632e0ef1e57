/** How a tool reaches its backend. A toolkit's `config` gives the defaults for its tools. */

export const HTTP_METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'] as const;
export type HttpMethod = (typeof HTTP_METHODS)[number];

/** The styles that OpenAPI defines for each place, the default first. In a body they apply to a form's fields. */
export const PARAMETER_STYLES = {
  path: ['simple', 'label', 'matrix'],
  query: ['form', 'spaceDelimited', 'pipeDelimited', 'tabDelimited', 'deepObject'],
  header: ['simple'],
  cookie: ['form'],
  body: ['form', 'spaceDelimited', 'pipeDelimited', 'tabDelimited', 'deepObject'],
} as const;
export type ParameterPlace = keyof typeof PARAMETER_STYLES;
export type ParameterStyle = (typeof PARAMETER_STYLES)[ParameterPlace][number];

/** Where one argument goes in an HTTP request. */
export type Parameter = {
  readonly in: ParameterPlace;
  /** Its name there. @default the argument's name */
  readonly name?: string;
  readonly style?: ParameterStyle;
  /** @default true for `form`, otherwise false */
  readonly explode?: boolean;
  /** In the query, leaves characters such as `/`, `:` and `,` unencoded. */
  readonly allow_reserved?: boolean;
  /** A JSON type sends the value as JSON text instead of in a style. In a multipart body, the part's type. */
  readonly content_type?: string;
};

export type BodyConfig = {
  /** JSON, a form, multipart, or any other type, for which `argument` holds the content. @default application/json */
  readonly content_type?: string;
  /** The argument that is the whole body. Without it, the body is an object of the arguments that go there. */
  readonly argument?: string;
  /** `base64` if `argument` holds bytes to decode; otherwise it is sent as text. */
  readonly encoding?: 'base64';
  /** The multipart fields that are files. Each value is base64, or an array of such. */
  readonly files?: readonly string[];
  /** With `false`, a call that gives none of the body's arguments sends no body instead of an empty object. */
  readonly required?: boolean;
};

export type ClientCredentials = {
  readonly type: 'oauth';
  readonly token_url: string;
  readonly client_id: string;
  readonly client_secret: string;
  readonly scope?: string;
  readonly audience?: string;
  readonly resource?: string;
  /** How the client's id and secret travel. @default basic */
  readonly client_auth?: 'basic' | 'body';
  /** The private network that `token_url` is in, if it is in one. */
  readonly network?: string;
};

export type ToolConfig = {
  /** `${secret:NAME}` and `${caller:NAME}` may stand in these values, in `query`, in `auth`, and in a URL's path or query. */
  readonly headers?: Readonly<Record<string, string>>;
  /** Added to every request's query. */
  readonly query?: Readonly<Record<string, string>>;
  /** `bearer:TOKEN`, `basic:USER:PASSWORD`, `sigv4:SERVICE[:REGION]`, or `none` to turn off the toolkit's. */
  readonly auth?: string | ClientCredentials;
  readonly network?: string;
  /** For the whole call, retries included. */
  readonly timeout_ms?: number;
  readonly retry?: number;
  /** `mcp`: an `http` or `lambda` backend answers with an MCP result. `data` is the default. */
  readonly result?: 'mcp' | 'data';

  /** `http`. @default POST */
  readonly method?: HttpMethod;
  /** `http`, by argument. Others go in the path if it names them, else in the body, or the query if there is none. */
  readonly parameters?: Readonly<Record<string, Parameter>>;
  /** `http`. With it, any method has a body. */
  readonly body?: BodyConfig;

  /** `mcp-bridge`: the tool's name upstream. */
  readonly tool?: string;
  /** `grpc`: a `FileDescriptorSet` in base64. Without it, the server's reflection service is asked. */
  readonly descriptor?: string;

  /** A toolkit's or a source's: the origins that the credentials in this config may be sent to. */
  readonly credential_origins?: readonly string[];
};

export const DEFAULT_TIMEOUT_MS = 30_000;
export const MAX_RETRIES = 5;

/** Without the list, which is about the credentials beside it and is no default for anything. */
export function withoutOrigins(config: ToolConfig | undefined): ToolConfig | undefined {
  if (!config) return undefined;
  const { credential_origins: _origins, ...rest } = config;
  return rest;
}

/** A field of `own` replaces the default, except that headers, query and parameters are merged by name. */
export function mergeConfig(defaults: ToolConfig | undefined, own: ToolConfig | undefined): ToolConfig {
  if (!defaults || !own) return own ?? defaults ?? {};
  const merged = { ...defaults, ...own };
  if (defaults.headers && own.headers) {
    const replaced = new Set(Object.keys(own.headers).map((name) => name.toLowerCase()));
    const kept = Object.entries(defaults.headers).filter(([name]) => !replaced.has(name.toLowerCase()));
    merged.headers = { ...Object.fromEntries(kept), ...own.headers };
  }
  if (defaults.query && own.query) merged.query = { ...defaults.query, ...own.query };
  if (defaults.parameters && own.parameters) merged.parameters = { ...defaults.parameters, ...own.parameters };
  return merged;
}
