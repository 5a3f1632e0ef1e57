/** The fields of `config` that say how an `http` tool's arguments become a request. */
import type { SchemaKit } from '../../input/kit';
import type { ConfigWith } from '../backend';

const COMMON_METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS', 'QUERY'] as const;
const WEBDAV_METHODS = [
  'COPY',
  'MOVE',
  'LOCK',
  'UNLOCK',
  'MKCOL',
  'PROPFIND',
  'PROPPATCH',
  'REPORT',
  'SEARCH',
] as const;
/** Never TRACE, which would echo a tool's credentials, nor CONNECT. */
export const HTTP_METHODS = [...COMMON_METHODS, ...WEBDAV_METHODS, 'LINK', 'UNLINK', 'MERGE', 'PURGE', 'LIST'] as const;
export const MEDIA_TYPE = /^[\w.+*-]+\/[\w.+*-]+\s*(;[\x20-\x7e]*)?$/;

/** The styles that OpenAPI defines for each place, the default first. In a body they apply to a form's fields. */
export const PARAMETER_STYLES = {
  path: ['simple', 'label', 'matrix'],
  query: ['form', 'spaceDelimited', 'pipeDelimited', 'tabDelimited', 'deepObject'],
  header: ['simple'],
  cookie: ['form', 'cookie'],
  body: ['form', 'spaceDelimited', 'pipeDelimited', 'tabDelimited', 'deepObject'],
} as const;

export function httpFields({ z, dictionary, shortName }: SchemaKit) {
  const mediaType = z.string().regex(MEDIA_TYPE, "must be a media type such as 'application/json'");

  const parameter = z
    .strictObject({
      in: z.enum(Object.keys(PARAMETER_STYLES) as (keyof typeof PARAMETER_STYLES)[]),
      /** Its name there. @default the argument's name */
      name: shortName.optional(),
      style: z.enum([...new Set(Object.values(PARAMETER_STYLES).flat())]).optional(),
      /** @default true for `form`, otherwise false */
      explode: z.boolean().optional(),
      /** In the query, leaves characters such as `/`, `:` and `,` unencoded. */
      allow_reserved: z.boolean().optional(),
      /** A JSON type sends the value as JSON text instead of in a style. In a multipart body, the part's type. */
      content_type: mediaType.optional(),
      /** Sent when the call doesn't give the argument. */
      default: z.string().optional(),
    })
    .superRefine(({ in: place, style }, context) => {
      const styles: readonly string[] = PARAMETER_STYLES[place];
      if (style && !styles.includes(style)) {
        context.addIssue({
          code: 'custom',
          path: ['style'],
          message: `must be ${styles.join(' or ')} in the ${place}`,
        });
      }
    });

  const body = z.strictObject({
    /** JSON, a form, multipart, or any other type, for which `argument` holds the content. @default application/json */
    content_type: mediaType.optional(),
    /** The type instead, when `argument` is an array: JSON Patch beside merge patch. */
    array_content_type: mediaType.optional(),
    /** The argument that is the whole body. Without it, the body is an object of the arguments that go there. */
    argument: shortName.optional(),
    /** `base64` if `argument` holds bytes to decode; otherwise it is sent as text. */
    encoding: z.literal('base64').optional(),
    /** The multipart fields that are files. Each is base64 or `{ content, filename, content_type }`, or an array of such. */
    files: z.array(shortName).optional(),
    /** With `false`, a call that gives none of the body's arguments sends no body instead of an empty object. */
    required: z.boolean().optional(),
  });

  return {
    /** @default POST */
    method: z
      .preprocess((text) => (typeof text === 'string' ? text.toUpperCase() : text), z.enum(HTTP_METHODS))
      .optional(),
    /** By argument. Others go in the path if it names them, else in the body, or the query if there is none. */
    parameters: dictionary(parameter).optional(),
    /** With it, any method has a body. */
    body: body.optional(),
  };
}

export type HttpFields = ReturnType<typeof httpFields>;
export type HttpConfig = ConfigWith<HttpFields>;
export type HttpMethod = NonNullable<HttpConfig['method']>;
/** Where one argument goes in a request. */
export type Parameter = NonNullable<HttpConfig['parameters']>[string];
export type ParameterPlace = Parameter['in'];
export type ParameterStyle = NonNullable<Parameter['style']>;
export type BodyConfig = NonNullable<HttpConfig['body']>;
