/** The response headers that a model needs to go on: to the next page, or to a job's status. No other is shown. */
import type { OutboundResponse } from '../../outbound/egress';

const PAGING = new RegExp(
  `^(${[
    '(content|next)-range',
    '(x-)?(wp-)?total(-?(count|pages|items|records|results))?',
    '(x-)?(next|prev|previous)-?(page|cursor|offset|marker|link|token|page-token)',
    '(x-)?(page|per-page|page-count|page-size|cursor|has-more|result-count)',
    '(x-)?pagination(-[a-z-]+)?',
    '(x-)?(ms-)?continuation(-?token|-next[a-z]+)?',
  ].join('|')})$`,
);
const POLLING = /^((operation-|content-)?location|azure-asyncoperation|retry-after)$/;
const LINK = /<[^<>]*>(?:[^<",]|"[^"]*")*/g;
const PAGE_RELATION = /;\s*rel\s*=\s*("([^"]* )?)?(next|prev|previous|first|last)([\s";]|$)/i;

/** One line for each. */
export function shownHeaders({ status, headers }: OutboundResponse): string[] {
  const lines: string[] = [];
  for (const name in headers) {
    if (name !== 'link' && !PAGING.test(name) && !(status === 202 && POLLING.test(name))) continue;
    const value = name === 'link' ? pageLinks(String(headers.link)) : String(headers[name]);
    if (value) lines.push(`${name.replace(/\b[a-z]/g, (letter) => letter.toUpperCase())}: ${withoutUserInfo(value)}`);
  }
  return lines;
}

/** The redactor knows only the credentials that the gateway sent. */
export function withoutUserInfo(text: string): string {
  return text.replace(/(^|[<:])\/\/[^/?#\s>]*@/g, '$1//');
}

/** Sites also send links to their fonts and styles. */
function pageLinks(header: string): string {
  return (header.match(LINK) ?? []).filter((link) => PAGE_RELATION.test(link)).join(', ');
}
