import { commandsPage } from './commands';
import { propsPage } from './props';
import { routesPage } from './routes';

/** The manual's generated pages, by their paths from the root. */
export const GENERATED_PAGES: Readonly<Record<string, () => string>> = {
  'docs/reference/routes.md': routesPage,
  'docs/reference/commands.md': commandsPage,
  'docs/reference/props.md': propsPage,
};
