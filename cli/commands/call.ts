import type { Command } from 'commander';
import { api } from '../../lambda/admin-client/client';
import { isJsonObject, type Json, type JsonObject, parseJson, stringifyJson } from '../../lambda/core/json';
import { quote } from '../../lambda/core/names';
import type { Context } from '../context';
import { Document } from '../documents/document';
import { block, join, paint, type Text } from '../text';

export function addCall(program: Command, context: Context): void {
  program
    .command('call')
    .description('call a tool as yourself, and print its result')
    .argument('<id>')
    .argument('<tool>')
    .argument('[arguments...]', 'NAME=VALUE for each argument, or one JSON object')
    .option('-f, --file <file>', 'the arguments in YAML or JSON; - is standard input')
    .action(async (id: string, tool: string, words: string[], { file }: { file?: string }) => {
      const { admin, terminal } = context;
      const path = api`/toolkits/${id}/tools/${tool}`;
      const fromFile = file === undefined ? {} : (await Document.read(file, terminal.io.stdin)).value;
      const body = { arguments: { ...fromFile, ...(await argumentsOf(context, path, words)) } };
      const result = await terminal.during(`Calling ${tool}`, admin.post<JsonObject>(`${path}/call`, body));
      terminal.result(result, () => renderResult(result));
      if (result.isError === true) terminal.exitCode = 1;
    });
}

async function argumentsOf({ admin }: Context, toolPath: string, words: readonly string[]): Promise<JsonObject> {
  const [first] = words;
  if (first === undefined) return {};
  if (words.length === 1 && first.trimStart().startsWith('{')) return parseJson(first, 'The argument') as JsonObject;

  const given = new Map<string, string>();
  for (const word of words) {
    const at = word.indexOf('=');
    const name = word.slice(0, at);
    if (at < 1) throw new Error(`Write the argument ${quote(word)} as NAME=VALUE.`);
    if (given.has(name)) throw new Error(`The argument ${quote(name)} is given twice. Write a list as JSON: [1,2].`);
    given.set(name, word.slice(at + 1));
  }
  const { inputSchema } = await admin.get<{ inputSchema?: { properties?: JsonObject } }>(toolPath);
  const schemas = new Map(Object.entries(inputSchema?.properties ?? {}));
  return Object.fromEntries([...given].map(([name, value]) => [name, typed(value, schemas.get(name))]));
}

/** The tool's schema decides whether `zip=10115` is text or a number. */
function typed(value: string, schema: Json | undefined): Json {
  if (takesText(schema, value)) return value;
  try {
    return parseJson(value);
  } catch {
    return value;
  }
}

function takesText(schema: Json | undefined, value: string): boolean {
  if (!isJsonObject(schema)) return false;
  const { type, enum: choices, const: only, anyOf, oneOf, allOf } = schema;
  if ([choices, only].flat().includes(value) || [type].flat().includes('string')) return true;
  return [anyOf, oneOf, allOf].flat().some((branch) => takesText(branch, value));
}

function renderResult({ content, structuredContent }: JsonObject): Text {
  const blocks = Array.isArray(content) ? content.filter(isJsonObject).map(renderBlock) : [];
  const isStructured = blocks.length === 0 && structuredContent !== undefined;
  return isStructured ? block(stringifyJson(structuredContent, 2)) : join(blocks, '\n');
}

function renderBlock(content: JsonObject): Text {
  const { text, uri, mimeType } = isJsonObject(content.resource) ? content.resource : content;
  if (typeof text === 'string') return block(text);
  return paint('dim', `[${[content.type, mimeType, uri].filter(Boolean).join(' ')}; --json has all of it]`);
}
