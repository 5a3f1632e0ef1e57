/** How a reference's value is written in each part of a request. An attribute is data: it can't leave its place. */
import { percentEncode } from './urls';

export interface Placing {
  readonly secret?: (value: string) => string;
  readonly attribute?: (value: string) => string;
  /** The attributes that can't be written there. */
  readonly unfit?: { readonly values: RegExp; readonly fault: string };
}

export const IN_PATH: Placing = {
  // Webhooks and bot tokens are spelt with `/` and `:`.
  secret: (value) => percentEncode(value).replaceAll('%2F', '/').replaceAll('%3A', ':'),
  attribute: percentEncode,
  unfit: { values: /^\.{1,2}$/, fault: "is part of the path, so it can't be '.' or '..'" },
};

export const IN_QUERY: Placing = { secret: percentEncode, attribute: percentEncode };

export const IN_HEADER: Placing = {
  // A server drops the space around a value, and would take ' acme' for another caller's 'acme'.
  unfit: {
    values: /[^\x20-\x7e]|^ | $/,
    fault: 'goes in a header, so it must be ASCII text on one line, with no space at either end',
  },
};

export const IN_COOKIE: Placing = {
  unfit: {
    values: /[^\x21-\x7e]|[;,"\\]/,
    fault: 'goes in a cookie, so it must be ASCII text with no space, comma, semicolon, quote or backslash',
  },
};
