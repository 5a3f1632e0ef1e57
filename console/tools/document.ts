import type { JsonObject } from '../../lambda/core/json';
import type { Tool } from '../api/answers';

export const EXAMPLE_TOOL: JsonObject = {
  name: 'get_book',
  description: 'Reads one book by its id.',
  inputSchema: {
    type: 'object',
    properties: { id: { type: 'string', description: "The book's id" } },
    required: ['id'],
  },
  endpoint_type: 'http',
  endpoint_url: 'https://api.example.com/books/{id}',
  config: { method: 'GET' },
};

/** A tool without what the server adds to it. */
export function authoredFields(tool: Tool): JsonObject {
  const { status: _status, created_at: _created, updated_at: _updated, source: _source, ...authored } = tool;
  return { ...authored, sort_order: authored.sort_order || undefined } as object as JsonObject;
}
