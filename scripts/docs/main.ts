/** `npm run docs`: writes the reference pages that follow from the code. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GENERATED_PAGES } from './pages';

for (const [path, generate] of Object.entries(GENERATED_PAGES))
  writeFileSync(join(__dirname, '../..', path), generate());
