/** Which request headers a definition or an argument may set. */

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
/** These frame the message, choose its recipient or count its hops. */
const RESERVED =
  /^(host|content-length|transfer-encoding|connection|keep-alive|upgrade|te|trailer|expect|mcpgw-hops|proxy-.*)$/i;

export const HEADER_VALUE = /^[\t\x20-\x7e]*$/;

export function headerNameFault(name: string): string | undefined {
  if (!TOKEN.test(name)) return 'is not a valid header name';
  return RESERVED.test(name) ? 'is a header that only the gateway sets' : undefined;
}
