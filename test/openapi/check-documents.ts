/**
 * Imports each OpenAPI 3 document in a folder, and calls every tool through a gateway with generated arguments: once
 * with the required ones, and once with all. express-openapi-validator judges the requests against the document.
 */
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import express from 'express';
import { middleware } from 'express-openapi-validator';
import fc from 'fast-check';
import { load } from 'js-yaml-4';
import { sample } from 'openapi-sampler';
import { listen, stop } from '../../local/loopback';
import { textOf } from '../support/clients';
import { startGateway } from '../support/gateway';

const METHODS = ['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace'];
const KNOWN_FORMAT =
  /^(int\d+|float|double|byte|binary|password|date.*|time|duration|ur[il].*|email|uuid|hostname|ipv.)$/;
const AWKWARD_TEXT = 'a b&c=d/e?f#g%+';
const IMPORTED_SHARE = 0.98;

export async function checkDocument(site, text: string, imported = text) {
  const description = load(text) as { paths: object };
  const operations = Object.values(description.paths).flatMap((item) =>
    METHODS.filter((method) => item[method]),
  ).length;
  const validator = site.own(await startValidator(description));
  const kit = await site.toolkit({}, { allowed_targets: [validator.url] });
  const source = { type: 'openapi', document: imported, base_url: validator.url };
  const { skipped } = await site.admin.post(`/api/toolkits/${kit.id}/import`, source);
  const connection = await kit.connect();
  const { tools, nextCursor } = await connection.client.listTools();
  if (nextCursor) throw new Error('The tools did not come in one page');

  const faults: string[] = [];
  const reached = new Set<string>();
  for (const { name, inputSchema } of tools) {
    for (const skipNonRequired of [true, false]) {
      const schema = withOwnExamples(inputSchema);
      const args = sample(schema, { skipNonRequired, quiet: true }, schema);
      const result = await connection.call(name, args);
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
        apiSpec: structuredClone({ ...description, servers: [] }),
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
  return Object.fromEntries(used.filter((format) => !KNOWN_FORMAT.test(format)).map((format) => [format, true]));
}

/** A document's examples need not fit its schemas, so the values come from the rules alone. */
function withOwnExamples(inputSchema) {
  const schema = JSON.parse(JSON.stringify(inputSchema), (_key, node) => {
    if (Array.isArray(node?.examples)) delete node.examples;
    const example = [node?.type].flat().includes('string') && !node.enum && !node.const && textFor(node);
    return example ? { ...node, examples: [example] } : node;
  });
  // The sampler ends a recursion with an empty object, which may not be valid; an empty list is.
  for (const { properties = {} } of Object.values(schema.$defs ?? {})) {
    for (const list of Object.values(properties)) if (list.items?.$ref && !list.minItems) list.examples = [[]];
  }
  return schema;
}

function textFor({ pattern, contentEncoding, format, minLength = 0, maxLength = Number.POSITIVE_INFINITY }) {
  const fits = (text) => text.length >= minLength && text.length <= maxLength;
  if (pattern) return fc.sample(fc.stringMatching(new RegExp(pattern)), { seed: 1, numRuns: 20 }).find(fits);
  if (contentEncoding === 'base64') return 'AAEC/w==';
  return !KNOWN_FORMAT.test(format) && fits(AWKWARD_TEXT) && AWKWARD_TEXT;
}

async function main(folder = '') {
  const files = readdirSync(folder).filter((name) => /\.(json|ya?ml)$/.test(name));
  if (files.length === 0) throw new Error(`${folder} holds no JSON or YAML document`);
  const gateway = await startGateway();
  try {
    for (const file of files) {
      const { operations, tools, skipped, faults } = await checkDocument(
        gateway,
        readFileSync(join(folder, file), 'utf8'),
      );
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

if (require.main === module) main(process.argv[2] ?? join(__dirname, 'documents'));
