/** Where a redirect leads: never out of the origin, and never to doing again what may have been done. */
import { BackendError } from './backend-error';
import type { WireResponse } from './dialer';
import { statusLine } from './failed-response';
import type { WireRequest } from './messages';

type Head = Pick<WireResponse, 'status' | 'headers'>;

const REDIRECTS = new Set([301, 302, 303, 307, 308]);

export function isRedirect({ status, headers }: Head): boolean {
  return REDIRECTS.has(status) && !!headers.location;
}

export function redirected(request: WireRequest, { status, headers: { location = '' } }: Head): WireRequest {
  const refuse = (target: string, advice = ''): never => {
    const answer = `The backend answered ${statusLine(status)} and pointed to ${target}`;
    throw new BackendError(`${answer}, which isn't followed.${advice}`);
  };
  // Node gives a header's bytes as Latin-1 characters, which a URL would encode once more, as UTF-8.
  const target = location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  const url = URL.canParse(target, request.url.href) ? new URL(target, request.url) : refuse('an invalid URL');
  // A `blob:` URL has the origin of the URL inside it, and no host.
  if (!/^https?:$/.test(url.protocol)) refuse('a URL that is not HTTP');
  if (url.origin !== request.url.origin) refuse(`another origin, ${url.origin}`);

  const { method, signal } = request;
  if (method === 'GET' || method === 'HEAD' || (status !== 302 && status !== 303)) return { ...request, url };
  // Frameworks answer 302 both after doing the work and instead of it. Sent on, a DELETE could hit the parent.
  if (status === 302 && method !== 'POST') refuse('another URL', ` It may have acted on the ${method} request.`);
  const { 'content-type': _type, 'content-length': _length, ...headers } = request.headers;
  return { url, method: 'GET', headers, signal };
}
