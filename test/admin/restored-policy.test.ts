import fc from 'fast-check';
import { permitNamed, permitUrl } from '../../lambda/outbound/permit';
import { restoredPolicy } from '../../lambda/releases/restored-policy';
import { forAll } from '../support/properties';

const ENTRIES = [
  ...['https://*', 'http://*', 'https://*.a.com', 'https://x.a.com', 'grpcs://x.a.com:*', 'https://*.x.a.com:8443'],
  ...['https://127.0.0.1:9', 'http://127.0.0.1:*', 'http://127.0.0.1:9'],
  ...['lambda:*', 'lambda:**', 'lambda:a-*', 'lambda:*-1', 'lambda:a-1', 'internal:*'],
];
const URLS = [
  'https://b.com',
  'https://x.a.com',
  'https://y.x.a.com:8443',
  'https://127.0.0.1:9',
  'http://127.0.0.1:9',
];
const FUNCTIONS = ['a-1', 'a-2', 'b-1', 'arn:aws:lambda:a-1'];

/** What the gateway's own checks let a tool reach. Nothing is contacted. */
function reachable(rules, policy) {
  const checks = [
    ...URLS.map((url) => [url, () => permitUrl(rules, policy, new URL(url), {})] as const),
    ...FUNCTIONS.map((name) => [name, () => permitNamed(rules, policy, 'lambda', name)] as const),
  ];
  return checks.flatMap(([name, check]) => {
    try {
      check();
      return name;
    } catch {
      return [];
    }
  });
}

test('a restored toolkit reaches nothing that either policy forbids, and loses nothing to its own', async () => {
  const policies = fc.record({
    allowed_targets: fc.option(fc.shuffledSubarray(ENTRIES, { maxLength: 5 }), { nil: undefined }),
  });
  const inputs = fc.tuple(fc.constantFrom('anything', 'public-https'), policies, policies);
  await forAll(inputs, ['some', 'none'], ([defaultTargets, own, since]) => {
    const rules = { defaultTargets, networks: {} };
    const reached = reachable(rules, restoredPolicy(rules, own, since));
    for (const policy of [own, since]) expect(reachable(rules, policy)).toEqual(expect.arrayContaining(reached));
    expect(restoredPolicy(rules, own, own).allowed_targets).toEqual(own.allowed_targets);
    return reached.length > 0 ? 'some' : 'none';
  });
});
