import Ajv from 'ajv/dist/2020';
import { manifestJsonSchema } from '../../lambda/admin/description';
import { SAMPLE_TOOLKITS } from '../../lambda/backends/internal/samples';
import published from '../../schema/manifest.schema.json';

test('the published schema is current: `npm run schema` writes it', () => {
  expect(published).toEqual(JSON.parse(JSON.stringify(manifestJsonSchema())));
});

test('an editor accepts the samples, and marks a misspelt field', () => {
  const validate = new Ajv({ strict: false, validateFormats: false }).compile(published);
  expect(SAMPLE_TOOLKITS.map((manifest) => validate(manifest))).toEqual([true, true]);
  expect(validate({ id: 'a', tools: [{ name: 't', endpoint: 'x' }] })).toBe(false);
});
