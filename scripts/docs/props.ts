/** Reads the interfaces' text, which the formatter keeps regular: TypeScript 7 has no stable compiler API. */
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { code, page, table } from './markdown';

const LIB = join(__dirname, '../../lib');
const SETTINGS = /(Props|Options|Settings)$/;

export function propsPage(): string {
  return page('CDK props', 'the interfaces that lib/index.ts exports', [
    '`McpGateway` takes `McpGatewayProps`. The other interfaces are its parts, and the options of its methods. ' +
      '[The guide](../guides/cdk.md) shows them in use.',
    ...exportedSettings(join(LIB, 'index.ts'))
      .sort((a, b) => Number(b.endsWith('Props')) - Number(a.endsWith('Props')))
      .flatMap((name) => sectionOf(name, declarationOf(name, join(LIB, 'index.ts')))),
  ]);
}

function reExports(file: string): { names: string[]; from: string }[] {
  return Array.from(readFileSync(file, 'utf8').matchAll(/^export (?:type )?\{([^}]*)\} from '(.+)'/gm), (match) => ({
    names: match[1]?.match(/\w+/g) ?? [],
    from: join(dirname(file), `${match[2]}.ts`),
  }));
}

function exportedSettings(file: string): string[] {
  return reExports(file).flatMap(({ names }) => names.filter((name) => SETTINGS.test(name)));
}

function declarationOf(name: string, file: string): string {
  const pattern = new RegExp(`^export interface ${name} [^{]*\\{(\\}|.*?^\\})`, 'ms');
  const declaration = readFileSync(file, 'utf8').match(pattern)?.[0];
  if (declaration) return declaration;
  const origin = reExports(file).find(({ names }) => names.includes(name));
  if (!origin) throw new Error(`${file} neither declares the interface ${name} nor exports it from another file`);
  return declarationOf(name, origin.from);
}

function sectionOf(name: string, declaration: string): string[] {
  const parents = declaration.match(/^[^{]* extends ([^{]+) \{/)?.[1]?.split(', ');
  const members = declaration.matchAll(/(?:\/\*\*((?:(?!\*\/).)*)\*\/\s*)?readonly (\w+)(\??): ([^;]+);/gs);
  const rows = Array.from(members, ([, comment = '', prop = '', optional, type = '']) => {
    const [meaning = '', fallback = ''] = comment.replace(/\s*\n\s*\*? ?/g, ' ').split('@default');
    return [code(prop), code(type), meaning.trim(), optional ? defaultOf(fallback.trim()) : 'Required'];
  });
  return [
    `## ${name}`,
    parents ? `Takes all of ${parents.map((parent) => `[${parent}](#${parent.toLowerCase()})`).join(' and ')}.` : '',
    table(['Prop', 'Type', 'Meaning', 'Default'], rows),
  ];
}

/** By the CDK's convention, a dash begins a description, and anything else is a value. */
function defaultOf(tag: string): string {
  return tag.startsWith('- ') ? tag.slice(2) : tag && code(tag);
}
