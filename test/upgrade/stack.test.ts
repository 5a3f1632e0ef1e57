/** `cdk deploy` over each release's stacks keeps every table, secret, URL and custom resource. */
import { join } from 'node:path';
import { buildBundles } from '../../scripts/bundles';
import { Release } from './release';
import { lossesOf } from './replacements';
import { synthesizeAll, type Templates } from './templates';

const copyOf = <T>(template: T): T => JSON.parse(JSON.stringify(template));

let current: Templates;

beforeAll(async () => {
  await buildBundles();
  current = await synthesizeAll(join(__dirname, '../..'));
}, 240_000);

describe.each(Release.all())('over $name', ({ templates }) => {
  test.each(Object.keys(templates))('a deploy of %s replaces nothing that holds data or has an address', (stack) => {
    expect(lossesOf(templates[stack], current[stack])).toEqual([]);
  });

  describe('the check notices', () => {
    const before = templates.McpGateway;
    const idOf = (type: string) => Object.keys(before.Resources).find((id) => before.Resources[id].Type === type);

    test.each([
      ['AWS::DynamoDB::Table', 'KeySchema'],
      ['AWS::DynamoDB::Table', 'TableName'],
      ['AWS::SecretsManager::Secret', 'Name'],
      ['AWS::SecretsManager::Secret', 'GenerateSecretString'],
      ['AWS::Lambda::Url', 'Qualifier'],
      ['AWS::Lambda::Function', 'FunctionName'],
      ['AWS::ApiGatewayV2::Api', 'ProtocolType'],
      ['Custom::McpToolkit', 'ServiceToken'],
    ])('%s with another %s', (type, property) => {
      const after = copyOf(current.McpGateway);
      after.Resources[idOf(type)].Properties[property] = 'another';
      expect(lossesOf(before, after)).toEqual([`${idOf(type)} changes its ${property}`]);
    });

    test.each(['AWS::DynamoDB::Table', 'AWS::SecretsManager::Secret', 'AWS::Lambda::Url', 'Custom::McpToolkit'])(
      '%s under another logical id',
      (type) => {
        const after = JSON.parse(JSON.stringify(current.McpGateway).replaceAll(`"${idOf(type)}"`, '"Moved"'));
        expect(lossesOf(before, after)).toContain(`${idOf(type)} is removed`);
      },
    );

    test("a team's resources pointed at another publisher through their parameter", () => {
      const after = copyOf(current.Billing);
      const { Properties } = Object.values(after.Resources).find(({ Type }) => Type === 'Custom::McpToolkit');
      after.Parameters[Properties.ServiceToken.Ref].Default = '/another';
      expect(lossesOf(templates.Billing, after)).toEqual([`Parameters.${Properties.ServiceToken.Ref} changes`]);
    });
  });
});
