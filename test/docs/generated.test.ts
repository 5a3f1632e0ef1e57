import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GENERATED_PAGES } from '../../scripts/docs/pages';

test.each(Object.entries(GENERATED_PAGES))('%s is what `npm run docs` writes', (path, generate) => {
  expect(readFileSync(join(__dirname, '../..', path), 'utf8')).toBe(generate());
});
