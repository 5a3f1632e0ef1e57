/** JSON and YAML as people save them, for the readers of manifests and of OpenAPI documents. */
import { createScanner } from 'jsonc-parser';

export const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
export const LOOKS_LIKE_JSON = /^\s*(\{\s*"|(\{\s*)?\/[/*])/;
/** What comes along when text is copied from a page, and the parser's own words wouldn't point to. */
const PASTED = /^```|\u00a0(?<=^ *(?:-|"?[\w-]+"?:)?\u00a0)/m;

export function pastingFault(text: string): { offset: number; fix: string } | undefined {
  const pasted = PASTED.exec(text);
  if (!pasted) return undefined;
  const fix = pasted[0] === '```' ? 'Remove the Markdown fence' : 'Replace this no-break space with a plain one';
  return { offset: pasted.index, fix };
}

export function placeOf(text: string, offset: number): { line: number; column: number } {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}

/** Editors allow comments in JSON. Spaces take their place, so that lines and columns stay right. */
export function blankComments(json: string): string {
  const scanner = createScanner(json);
  let blanked = '';
  let from = 0;
  for (scanner.scan(); scanner.getTokenOffset() < json.length; scanner.scan()) {
    const start = scanner.getTokenOffset();
    if (!json.startsWith('//', start) && !json.startsWith('/*', start)) continue;
    blanked += json.slice(from, start) + json.slice(start, scanner.getPosition()).replace(/[^\r\n]/g, ' ');
    from = scanner.getPosition();
  }
  return blanked + json.slice(from);
}
