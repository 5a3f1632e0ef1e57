/** Chooses the files of `npm run test:quick`: those that start nothing slow, and the main ways in from end to end. */
const { existsSync, readFileSync } = require('node:fs');
const { join, sep } = require('node:path');

const TESTS = join(__dirname, 'test', sep);
/** A gateway, its DynamoDB, the CDK or another process. */
const SLOW_IMPORT = /\/local\/(server|dynamo\/embedded)$|^aws-cdk-lib|^node:child_process$/;
const MAIN_WAYS = ['admin', 'backends', 'sse', 'stateless', 'streamable'].map((name) =>
  join(TESTS, 'e2e', `${name}.test.ts`),
);

/** By its own imports, or by those of its fixtures. */
function isSlow(file, seen = new Set()) {
  if (seen.has(file) || !file.startsWith(TESTS) || !existsSync(file)) return false;
  seen.add(file);
  const imports = readFileSync(file, 'utf8').matchAll(/(?:from |import\()'([^']+)'/g);
  return [...imports].some(([, name]) => SLOW_IMPORT.test(name) || isSlow(join(file, '..', `${name}.ts`), seen));
}

module.exports = (files) => ({ filtered: files.filter((file) => MAIN_WAYS.includes(file) || !isSlow(file)) });
