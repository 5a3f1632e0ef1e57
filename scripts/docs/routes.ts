import type { z } from 'zod';
import type { Route } from '../../lambda/admin/route';
import { ROUTES } from '../../lambda/admin/routes';
import { jsonSchemaOf } from '../../lambda/input/fields';
import { code, page, table } from './markdown';

interface ObjectSchema {
  readonly properties?: Record<string, unknown>;
  readonly required?: readonly string[];
  readonly oneOf?: readonly ObjectSchema[];
  readonly anyOf?: readonly ObjectSchema[];
}

const TOOLKIT = '/api/toolkits/{id}/';

export function routesPage(): string {
  const ofOneToolkit = ROUTES.filter(({ path }) => path.startsWith(TOOLKIT));
  const others = ROUTES.filter((route) => !ofOneToolkit.includes(route));
  return page('Admin routes', 'lambda/admin/routes/', [
    'Required fields are in bold. `GET /api/openapi.json` gives their types, and the answers. ' +
      '[The admin API](admin-api.md) covers signing, concurrent edits and errors; [protocol](protocol.md) has the MCP routes.',
    '## Across the gateway',
    routeTable(others, ''),
    '## Inside a toolkit',
    `These paths follow ${code(TOOLKIT.slice(0, -1))}.`,
    routeTable(ofOneToolkit, TOOLKIT.slice(0, -1)),
  ]);
}

function routeTable(routes: readonly Route[], prefix: string): string {
  return table(
    ['Route', 'What it does', 'Query', 'Body'],
    routes.map(({ method, path, summary, query, body }) => [
      code(`${method} ${path.slice(prefix.length)}`),
      summary,
      fieldsOf(query),
      fieldsOf(body),
    ]),
  );
}

/** Of a choice of objects, the fields of any; one is required if they all require it. */
function fieldsOf(schema: z.ZodType | undefined): string {
  if (!schema) return '';
  const whole = jsonSchemaOf(schema) as ObjectSchema;
  const choices = whole.oneOf ?? whole.anyOf ?? [whole];
  const names = new Set(choices.flatMap(({ properties }) => Object.keys(properties ?? {})));
  const isRequired = (name: string): boolean => choices.every(({ required }) => required?.includes(name));
  return Array.from(names, (name) => (isRequired(name) ? `**${code(name)}**` : code(name))).join(', ');
}
