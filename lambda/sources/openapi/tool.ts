/** One operation as an `http` tool. */

import { type BodyConfig, HTTP_METHODS, type HttpMethod, type Parameter } from '../../backends/http/config';
import { METHODS_WITH_BODY } from '../../backends/http/placement';
import type { JsonObject } from '../../core/json';
import { quote } from '../../core/names';
import type { ToolConfig } from '../../definitions/tool-config';
import type { SourceTool } from '../source';
import { type Body, bodyOf } from './body';
import type { Definitions } from './definitions';
import { type OpenApiDocument, textAt, Unservable } from './document';
import { acceptedType } from './media-types';
import { nameArguments } from './names';
import { inputsOf, type Operation } from './operations';
import { type Input, PLACEHOLDER, parameterInputs } from './parameters';
import { repeatsToken, securityOf } from './security';
import type { Servers } from './servers';

const READS = { readOnlyHint: true, idempotentHint: true };
const REPLACES = { readOnlyHint: false, destructiveHint: true, idempotentHint: true };
// A POST may change or delete as well as create, so MCP's cautious default for `destructiveHint` stands.
const ACTS = { readOnlyHint: false, idempotentHint: false };
export const ANNOTATIONS: Readonly<Record<string, Record<string, boolean>>> = {
  GET: READS,
  HEAD: READS,
  OPTIONS: READS,
  QUERY: READS,
  PUT: REPLACES,
  DELETE: REPLACES,
  PATCH: { ...ACTS, destructiveHint: true },
  POST: ACTS,
};

export interface Importing {
  readonly document: OpenApiDocument;
  readonly definitions: Definitions;
  readonly servers: Servers;
  readonly config: ToolConfig;
}

interface Imported {
  readonly tool: SourceTool;
  readonly warnings: readonly string[];
}

export function toolOf(name: string, operation: Operation, importing: Importing): Imported {
  try {
    return buildTool(name, operation, importing, true);
  } catch (error) {
    if (!(error instanceof Unservable)) throw error;
    // If the fault isn't a subtype's, this throws it again.
    const { tool, warnings } = buildTool(name, operation, importing, false);
    return { tool, warnings: [...warnings, `The fields of its body's subtypes are left out: ${error.message}`] };
  }
}

function buildTool(name: string, operation: Operation, importing: Importing, withSubtypes: boolean): Imported {
  const { document, definitions, servers, config } = importing;
  const { method, fields } = operation;
  // Documents tell several operations of one path apart by a fragment, which no client sends.
  const path = operation.path.replace(/#[\w.-]*$/, '');
  if (method === 'TRACE') throw new Unservable("TRACE is not served, since it would echo the tool's credentials");
  if (!HTTP_METHODS.includes(method as HttpMethod)) throw new Unservable(`The method ${quote(method)} is not served`);
  const annotations = ANNOTATIONS[method] ?? ACTS;
  checkPath(path);

  const warnings: string[] = [];
  const declared = inputsOf(document, operation);
  const { parameters, missing, isAuthorized } = securityOf(document, fields, declared, config);
  if (missing) warnings.push(`The API needs a credential: set ${missing}`);
  if (servers.isRedirected(operation))
    warnings.push("The document names another server than usual; 'base_url' is used");

  let { requestBody } = declared;
  if (requestBody && (method === 'GET' || method === 'HEAD')) {
    if (requestBody.required === true)
      throw new Unservable(`It needs a body, which HTTP gives no meaning on ${method}`);
    warnings.push('An optional body is left out, since HTTP gives it no meaning on GET or HEAD');
    requestBody = undefined;
  }
  const body = requestBody && bodyOf(document, requestBody, withSubtypes);
  const inputs = [...parameterInputs(document, path, parameters), ...(body?.inputs ?? [])].filter((input) => {
    if (!isAuthorized || !repeatsToken(input)) return true;
    warnings.push(
      `${quote(input.name)} is taken for the token in the Authorization header, and is not sent. If the API needs both, set it in 'config' or 'fixed_arguments'`,
    );
    return false;
  });
  const args = new Map(nameArguments(inputs).map((argument, at) => [argument, inputs[at] as Input]));
  const accept = Object.keys(config.headers ?? {}).some((header) => /^accept$/i.test(header))
    ? undefined
    : acceptedType(document, fields);

  const tool: SourceTool = {
    mcp: { name, description: describe(operation), inputSchema: definitions.bundle(inputSchemaOf(args)), annotations },
    endpoint_type: 'http',
    endpoint_url: servers.baseOf(operation) + templateOf(path, args),
    config: {
      method: method as HttpMethod,
      ...(accept && { headers: { accept } }),
      parameters: parametersOf(args, body),
      ...(body ? { body: bodyConfigOf(args, body) } : METHODS_WITH_BODY.has(method) && { body: { required: false } }),
    },
  };
  return { tool, warnings };
}

function checkPath(path: string): void {
  const [route = '', query = ''] = path.split('?');
  if (!route.startsWith('/')) throw new Unservable("Its path does not start with '/'");
  if (query.includes('{')) throw new Unservable("Its path has a parameter after '?'");
  if (/[{}#\\\p{Cc}]|\/(\.|%2e){1,2}([/?]|$)/iu.test(path.replace(PLACEHOLDER, 'x'))) {
    throw new Unservable('Its path has a fragment, a dot segment or a character that no URL can hold');
  }
}

/** The path with the arguments' names in it, and with no `${` that could be read as a secret's. */
function templateOf(path: string, args: ReadonlyMap<string, Input>): string {
  const inPath = [...args].filter(([, input]) => input.in === 'path');
  const argumentFor = new Map(inPath.map(([argument, input]) => [input.name, argument]));
  return path.replace(PLACEHOLDER, (_, name) => `{${argumentFor.get(name)}}`).replaceAll('${', '%24{');
}

function describe({ fields, pathItem, method, path }: Operation): string {
  const textOf = ({ summary, description }: JsonObject): string => {
    const [short = '', long = ''] = [textAt(summary), textAt(description)];
    return long.startsWith(short) ? long : `${short}\n\n${long}`.trim();
  };
  // What a path says applies to all of its operations.
  const text = [...new Set([textOf(fields) || `${method} ${path}`, textOf(pathItem)])].join('\n\n').trim();
  return fields.deprecated === true ? `Deprecated. ${text}` : text;
}

function inputSchemaOf(args: ReadonlyMap<string, Input>): JsonObject {
  const required = [...args].filter(([, input]) => input.required).map(([argument]) => argument);
  const dependentRequired = bodyRulesOf(args);
  return {
    type: 'object',
    properties: Object.fromEntries(
      [...args].map(([argument, { schema }]) => [argument, schema === true ? {} : schema]),
    ),
    ...(required.length > 0 && { required }),
    ...(dependentRequired && { dependentRequired }),
    // A misspelt argument would otherwise be sent somewhere, or nowhere, without a word.
    additionalProperties: false,
  };
}

/** Any field of an optional body needs its first required one, and that needs the rest: one rule for each field. */
function bodyRulesOf(args: ReadonlyMap<string, Input>): JsonObject | undefined {
  const fields = [...args].filter(([, input]) => input.in === 'body');
  const [first, ...rest] = fields.filter(([, input]) => input.requiredInBody).map(([argument]) => argument);
  if (first === undefined) return undefined;
  const rules = fields.map(([argument]) => [argument, argument === first ? rest : [first]] as const);
  return fields.length > 1 ? Object.fromEntries(rules.filter(([, needs]) => needs.length > 0)) : undefined;
}

function parametersOf(args: ReadonlyMap<string, Input>, body: Body | undefined): Record<string, Parameter> {
  const placed = [...args].filter(([, input]) => !(input.in === 'body' && body?.whole));
  return Object.fromEntries(
    placed.map(([argument, input]) => [
      argument,
      { in: input.in, ...(input.name !== argument && { name: input.name }), ...input.encoding },
    ]),
  );
}

function bodyConfigOf(
  args: ReadonlyMap<string, Input>,
  { contentType: content_type, arrayType, whole, optional }: Body,
): BodyConfig {
  const inBody = [...args].filter(([, input]) => input.in === 'body');
  const files = inBody.filter(([, input]) => input.isFile).map(([argument]) => argument);
  if (whole)
    return {
      content_type,
      argument: inBody[0]?.[0],
      ...(arrayType && { array_content_type: arrayType }),
      ...(files.length > 0 && { encoding: 'base64' }),
    };
  return { content_type, ...(files.length > 0 && { files }), ...(optional && { required: false }) };
}
