import { toolConfigSchema } from '../../lambda/definitions/schemas/tool-config';
import { parseInput } from '../../lambda/input/parse';
import { callerTerms, withoutCaller } from '../../lambda/outbound/caller-terms';
import { WAYS } from '../../lambda/outbound/sign-in/table';
import { objectWay } from '../../lambda/outbound/sign-in/way';
import { literalsIn } from '../../lambda/secrets/literals';
import { type Harness, startHarness } from './harness';

const client = { type: 'oauth', token_url: 'https://id.example.com', client_id: 'me', client_secret: 'word' };

test.each([
  ['digest:x', /^'auth' must be 'bearer:TOKEN', 'basic:USER:PASSWORD', .*'none'.*\{type: 'oauth', token_url, /],
  [7, "'auth' must be 'bearer:TOKEN'"],
  [[], "'auth' must be 'bearer:TOKEN'"],
  ['bearer:${secret:bad name}', "'auth' names a secret whose name"],
  [{ ...client, type: 'oath' }, /^'auth.type' must be .*; did you mean 'oauth'\?$/],
  [{ ...client, type: undefined }, /^'auth.type' must be .*oauth/],
  [{ ...client, client_id: undefined }, "'auth.client_id' is required"],
  [{ ...client, scopes: 'a' }, "'auth.scopes' is not a known field; did you mean 'scope'?"],
])('the auth %j is refused with its cause', (auth, cause) => {
  expect(() => parseInput(toolConfigSchema, { auth })).toThrow(cause);
});

test("an auth object's fields are sealed by their names", () => {
  const auth = {
    client_id: 'a',
    client_auth: 'b',
    app_secret: 'c',
    private_key: 'd',
    login_url: 'https://e?api_key=f',
  };
  expect([...literalsIn({ config: { auth } })]).toEqual(['c', 'd', 'f']);
});

describe('a way for each caller', () => {
  let harness: Harness;
  let issued = 0;
  const callerOf = (id) => ({ kind: 'token', id, attributes: {} });
  const config = { auth: { type: 'personal', audience: 'orders' }, headers: { Authorization: 'Bearer shared' } };
  beforeAll(async () => {
    harness = await startHarness();
    WAYS.personal = objectWay({
      perCaller: true,
      targets: ({ audience }) => [{ kind: 'audience', name: audience }],
      signIn: async (_auth, { token }, { id }) => ({
        'x-user': await token(null, async () => ({ value: `${id} ${++issued}`, lifetimeMs: 600_000 })),
      }),
    });
  });
  afterAll(() => {
    delete WAYS.personal;
    return harness.close();
  });

  test('keeps a token for each, and displaces a configured Authorization header', async () => {
    const api = await harness.backend();
    for (const id of ['ann', 'bob', 'ann']) {
      await harness.text({ endpoint_url: api.url, config }, {}, { caller: callerOf(id) });
    }
    expect(api.requests.map(({ headers }) => headers['x-user'])).toEqual(['ann 1', 'bob 2', 'ann 1']);
    expect(api.requests[0].headers.authorization).toBeUndefined();
  });

  test('needs the policy to allow its targets', async () => {
    const api = await harness.backend();
    const policy = { allowed_targets: [api.url] };
    expect(await harness.error({ endpoint_url: api.url, config }, {}, { policy })).toContain("'audience:orders'");
    expect(api.requests).toEqual([]);
  });

  test('keys what is kept by the caller, and is left out of an import', () => {
    expect(callerTerms({ config }, callerOf('ann'))).toEqual(['ann']);
    expect(callerTerms({ config: { auth: client } }, callerOf('ann'))).toEqual([]);
    expect(withoutCaller(config).auth).toBeUndefined();
  });
});
