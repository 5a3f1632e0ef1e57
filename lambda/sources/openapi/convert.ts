/** A document as tools. It reads nothing else: every operation ends up a tool, or skipped with the reason. */
import { GatewayError } from '../../core/errors';
import { stringifyJson } from '../../core/json';
import { formatBytes, LIMITS } from '../../core/limits';
import type { Note } from '../../core/note';
import type { Source } from '../../definitions/content';
import type { SourceContent, SourceContext, SourceTool } from '../source';
import { Definitions } from './definitions';
import { type Joined, OpenApiDocument, textsAt, Unservable } from './document';
import { nameOperations } from './names';
import { findOperations, noteOf } from './operations';
import { Servers } from './servers';
import { ANNOTATIONS, toolOf } from './tool';

export function convertDocument(
  content: string | Joined,
  source: Source,
  { config, wanted, published }: Pick<SourceContext, 'config' | 'wanted' | 'published'>,
): Required<Pick<SourceContent, 'tools' | 'skipped' | 'warnings'>> {
  const document = new OpenApiDocument(content);
  const importing = {
    document,
    definitions: new Definitions(document),
    servers: new Servers(document, source),
    config,
  };
  const { operations, skipped } = findOperations(document);
  if (operations.length + skipped.length === 0) {
    throw new GatewayError('invalid_request', "The OpenAPI document has no operations under 'paths'");
  }

  const tools: SourceTool[] = [];
  const warned = new Map<string, string[]>();
  let totalBytes = 0;
  for (const [operation, { name, spellings }] of nameOperations(operations, published)) {
    const tags = textsAt(operation.fields.tags);
    document.spend(tags.length);
    if (!wanted({ name, spellings, tags, readOnly: ANNOTATIONS[operation.method]?.readOnlyHint ?? false })) continue;
    try {
      const { tool, warnings } = toolOf(name, operation, importing);
      const bytes = Buffer.byteLength(stringifyJson(tool));
      document.spend(bytes >> 6);
      if (bytes > LIMITS.toolBytes)
        throw new Unservable(`It is larger than a tool's limit of ${formatBytes(LIMITS.toolBytes)}`);
      document.earn(bytes);
      totalBytes += bytes;
      tools.push({ ...tool, tags, spellings });
      for (const warning of warnings) if (!warned.get(warning)?.push(name)) warned.set(warning, [name]);
    } catch (error) {
      skipped.push(noteOf(name, error));
    }
    if (tools.length > LIMITS.toolsPerToolkit) throw tooMany(`${LIMITS.toolsPerToolkit} tools`);
    if (totalBytes > LIMITS.toolkitBytes) throw tooMany(formatBytes(LIMITS.toolkitBytes));
  }
  return { tools, skipped, warnings: [...warned].map(([reason, names]) => warningFor(names, reason, source)) };
}

/** One line for a warning that many tools share. */
function warningFor(names: readonly string[], reason: string, source: Source): Note {
  if (names.length === 1) return { name: names[0] as string, reason };
  const some = names.length > 3 ? `${names.slice(0, 3).join(', ')} and ${names.length - 3} more` : names.join(', ');
  return { name: source.name, reason: `${reason} (for ${some})` };
}

function tooMany(limit: string): GatewayError {
  const advice = "choose operations with 'include' or 'exclude'";
  return new GatewayError('too_large', `The OpenAPI document gives more than a toolkit's limit of ${limit}; ${advice}`);
}
