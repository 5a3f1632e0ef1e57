import { findFaults } from '../../lambda/json-schema/validate/validate';
import { useToolkit } from '../admin/source-rig';
import { httpTool } from '../support/site';

const rig = useToolkit();

test('a oneOf of 5,000 titled enums of one, as OpenAPI 3.0 writes constants, is published and checked', async () => {
  const oneOf = Array.from({ length: 5000 }, (_, index) => ({ enum: [`v${index}`], title: `T${index}` }));
  const inputSchema = { type: 'object', properties: { c: { oneOf: [...oneOf, { enum: ['v0'] }] } } };
  expect((await rig.apply({ tools: [httpTool('t', 'https://a.example', { inputSchema })] })).added).toEqual(['t']);
  const isValid = (c) => findFaults(inputSchema, { c }).length === 0;
  expect(['v4999', 'v5000', 'v0'].map(isValid)).toEqual([true, false, false]);
});
