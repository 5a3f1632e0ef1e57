/**
 * Imports each OpenAPI 3 description, and calls every tool through a gateway with generated arguments: once with the
 * required ones, and once with optional ones too. express-openapi-validator judges the requests against the description.
 */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, dirname, join } from 'node:path';
import express from 'express';
import { middleware } from 'express-openapi-validator';
import { dereference } from 'express-openapi-validator/dist/framework/ref-parser';
import { CORE_SCHEMA, load, types } from 'js-yaml';
import { listen, stop } from '../../local/loopback';
import { textOf } from '../support/clients';
import { startGateway } from '../support/gateway';
import { FORMATS, sampleArguments } from './sample-arguments';

const METHODS = ['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace'];
const ATTEMPTS = 20;
const IMPORTED_SHARE = 0.99;

export function checkDocument(site, text: string, imported = text) {
  const description = load(text, { schema: CORE_SCHEMA.extend({ implicit: [types.merge] }) });
  return check(site, description, { document: imported });
}

/** The gateway fetches the files from a server, and the validator's own library reads them from disk. */
async function checkFiles(site, file: string) {
  const server = createServer(express().use(express.static(dirname(file))));
  const { url } = site.own({ url: await listen(server), close: () => stop(server) });
  const description = withoutCycles(await dereference(file, { resolve: { http: false } }));
  return check(site, description, { url: `${url}/${basename(file)}` }, [url]);
}

/**
 * As one tree, with `$ref`s only where a schema contains itself. The validator can't follow a discriminator that names
 * files, so any of its variants will do.
 */
function withoutCycles({ openapi, info, paths }) {
  const [names, schemas, open] = [new Map(), {}, new Set()];
  const copy = (node, key) => {
    if (key === 'responses' && node.properties === undefined && node.type === undefined)
      return { default: { description: '' } };
    if (typeof node !== 'object' || node === null) return node;
    if (Array.isArray(node)) return node.map(copy);
    if (open.has(node) && !names.has(node)) names.set(node, `S${names.size}`);
    if (!names.has(node)) {
      open.add(node);
      const kept = Object.entries(node).filter(([name, value]) => !(name === 'discriminator' && value.propertyName));
      const renamed = (name) => (name === 'oneOf' && node.discriminator ? 'anyOf' : name);
      const whole = Object.fromEntries(kept.map(([name, value]) => [renamed(name), copy(value, name)]));
      open.delete(node);
      if (!names.has(node)) return whole;
      schemas[names.get(node)] = whole;
    }
    return { $ref: `#/components/schemas/${names.get(node)}` };
  };
  return { openapi, info, paths: copy(paths, 'paths'), components: { schemas } };
}

async function check(site, description, from: object, hosts: string[] = []) {
  const operations = Object.values(description.paths).flatMap((item) =>
    METHODS.filter((method) => item[method]),
  ).length;
  const validator = site.own(await startValidator(description));
  const kit = await site.toolkit({}, { allowed_targets: [validator.url, ...hosts] });
  const source = { type: 'openapi', ...from, base_url: validator.url };
  const { skipped } = await site.admin.post(`/api/toolkits/${kit.id}/import`, source);
  const connection = await kit.connect();
  const tools = [];
  let cursor: string | undefined;
  do {
    const page = await connection.client.listTools({ cursor });
    tools.push(...page.tools);
    cursor = page.nextCursor;
  } while (cursor);

  const faults: string[] = [];
  const reached = new Set<string>();
  for (const { name, inputSchema } of tools) {
    for (const optional of [false, true]) {
      let [args, result] = [];
      // The gateway sends nothing for arguments that don't fit, so each round makes one request at most.
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        args = sampleArguments(inputSchema, optional, attempt);
        result = await connection.call(name, args);
        if (!result.isError || !textOf(result).startsWith('Invalid arguments')) break;
      }
      if (result.isError) faults.push(`${name} ${JSON.stringify(args).slice(0, 200)}: ${textOf(result).slice(0, 400)}`);
      else reached.add(validator.last());
    }
  }
  if (faults.length === 0 && reached.size !== tools.length) faults.push(`The tools reached ${reached.size} operations`);
  return { operations, tools: tools.length, skipped, faults };
}

async function startValidator(description) {
  let last = '';
  const app = express();
  app.use(express.json({ strict: false }), express.urlencoded({ extended: true }), express.text());
  const judge = (coerceTypes) =>
    express.Router().use(
      middleware({
        apiSpec: JSON.parse(JSON.stringify({ ...description, servers: [] }), spelledOut),
        formats: ownFormats(description),
        validateRequests: { coerceTypes },
        validateSecurity: false,
        validateApiSpec: false,
      }),
    );
  // A form holds only text, which the validator must be told to read as the declared types.
  const [forms, others] = [judge('array'), judge(false)];
  app.use((request, response, next) =>
    (request.is(['urlencoded', 'multipart']) ? forms : others)(request, response, next),
  );
  app.use((request, response) => {
    last = `${request.method} ${request.openapi.openApiRoute}`;
    response.json({ title: null });
  });
  app.use((error, _request, response, _next) => response.status(error.status ?? 500).json({ refused: error.message }));
  const server = createServer(app);
  return { url: await listen(server), last: () => last, close: () => stop(server) };
}

/** The formats that a document makes up have no rules, and the validator would warn of each use. */
function ownFormats(description) {
  const used = [...JSON.stringify(description).matchAll(/"format":"([^"]+)"/g)].map((match) => match[1]);
  return Object.fromEntries(
    used
      .filter((format) => !(format in FORMATS) && !/^(int32|int64|float|double|binary)$/.test(format))
      .map((format) => [format, true]),
  );
}

/** Spells out, in the validator's copy, what OpenAPI says and the validator doesn't know. */
function spelledOut(key, node) {
  if (typeof node?.name === 'string' && typeof node.in === 'string' && !node.type) {
    // These parameters are to be ignored.
    if (node.in === 'header' && /^(accept|content-type)$/i.test(node.name))
      return { name: node.name, in: 'header', schema: {} };
    // It reads `ids[]=1` as a list `ids`. And `readOnly` means something only on a property.
    const parameter = { ...node, name: node.name.replace(/\[\]$/, '') };
    if (parameter.name !== node.name && node.schema?.type === 'string')
      parameter.schema = { type: 'array', items: node.schema };
    return JSON.parse(JSON.stringify(parameter), (name, value) => (name === 'readOnly' ? undefined : value));
  }
  if (key === 'schema' && node?.readOnly) delete node.readOnly;
  // It can't compile an empty enum, a needless escape, or a `nullable` with no `type`.
  if (node?.enum?.length === 0) return { ...node, enum: undefined, not: {} };
  if (key === 'pattern' && typeof node === 'string') {
    return node.replace(/\\./g, (pair) => (/[:_@#%&=!~,;'"<> ]/.test(pair[1]) ? pair[1] : pair));
  }
  // It would put defaults into a request before judging it, and take a body for required.
  if (typeof node?.type === 'string' || [node?.type, node?.oneOf, node?.allOf].some(Array.isArray)) delete node.default;
  if (key === 'requestBodies') for (const body of Object.values(node)) body.required ??= false;
  if (key === 'requestBody' && node?.content) return { required: false, ...node };
  if (typeof node?.nullable !== 'boolean' || node.type) return node;
  const { nullable, ...rest } = node;
  return nullable ? { anyOf: [rest, { type: 'null' }] } : rest;
}

/** @param paths Documents, folders of them, and the main files of descriptions in many files. */
async function main(paths: string[]) {
  const within = (folder) =>
    readdirSync(folder).flatMap((name) => (/\.(json|ya?ml)$/.test(name) ? join(folder, name) : []));
  const files = paths.flatMap((path) => (statSync(path).isDirectory() ? within(path) : path));
  if (files.length === 0) throw new Error('There is no JSON or YAML document to check');
  const gateway = await startGateway();
  try {
    for (const file of files) {
      const text = readFileSync(file, 'utf8');
      const inManyFiles = /\$ref["']?: *["']?[\w./-]+\.(json|ya?ml)/.test(text);
      const { operations, tools, skipped, faults } = await (inManyFiles
        ? checkFiles(gateway, file)
        : checkDocument(gateway, text));
      console.log(
        `${file}: ${tools} of ${operations} operations imported, ${2 * tools} calls, ${faults.length} faults`,
      );
      for (const { name, reason } of skipped) console.log(`  skipped ${name}: ${reason}`);
      for (const fault of faults) console.log(`  ${fault}`);
      if (faults.length > 0 || tools < IMPORTED_SHARE * operations) process.exitCode = 1;
    }
  } finally {
    await gateway.close();
  }
}

if (require.main === module) main(process.argv.length > 2 ? process.argv.slice(2) : [join(__dirname, 'documents')]);
