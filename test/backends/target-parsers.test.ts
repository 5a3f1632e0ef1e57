import fc from 'fast-check';
import { parseGrpcUrl } from '../../lambda/backends/grpc/endpoint';
import { permitFunction } from '../../lambda/backends/lambda/function-name';
import { targetFault } from '../../lambda/backends/policy-entries';
import { GatewayError } from '../../lambda/core/errors';
import { redirected } from '../../lambda/outbound/redirects';
import { matchesNamed, matchesOrigin, parseOrigin } from '../../lambda/outbound/targets';
import { appendQuery, parseUrl, percentEncode } from '../../lambda/outbound/urls';
import { attempt, forAll, joined, nearly, SEEDED, textOf } from '../support/properties';

const MARKS = ['/', '\\', '@', ':', '?', '#', '{', '*', '.', ' ', '\t', '\n'];

test('a URL that passes holds no credential, and no placeholder in its host', async () => {
  const urls = joined(
    ['https://', 'HTTP://'],
    ['', '', '', '/', '\\', '\t/', '\r\n\\'],
    ['', '', 'ada:hunter2@'],
    ['api.test', '[2001:db8::1]:8443', '{host}.test'],
    ['', '/{id}', '?to=a@b', '\n'],
  );
  await forAll(nearly(urls, MARKS), ['read', 'invalid_request'], (text) => {
    const { value, refused } = attempt(GatewayError, () => parseUrl(text));
    if (refused) expect(() => parseUrl(text)).not.toThrow('hunter2');
    else
      expect([value.href, value.username + value.password, /[{}]/.test(value.host)]).toEqual([
        new URL(text).href,
        '',
        false,
      ]);
    return refused ?? 'read';
  });
});

test("added pairs come back from a URL's query as they were, after those that it had", () => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), textOf([..."&=+%#?!'()* ", '\ud800']));
  const pairs = fc.array(fc.tuple(text, text), { maxLength: 2 });
  const property = fc.property(textOf([...'??&=#a/']), pairs, (rest, pairs) => {
    const before = new URL(`https://api.test/${rest}`);
    const encoded = pairs.map((pair) => pair.map(percentEncode));
    expect(encoded.flat().join('')).toMatch(/^[\w.~%-]*$/);
    const after = new URL(
      appendQuery(
        before.href,
        encoded.map((pair) => pair.join('=')),
      ),
    );
    expect([after.pathname, ...after.searchParams]).toEqual([
      before.pathname,
      ...before.searchParams,
      ...new URLSearchParams(pairs),
    ]);
  });
  fc.assert(property, SEEDED);
});

test('an origin entry is a wildcard only where it is written with one', async () => {
  const hosts = ['api.test', 'a.api.test', 'myapi.test', 'api.test.other'];
  const entries = fc.tuple(
    fc.constantFrom('https', 'http', 'grpcs', 'GRPC'),
    fc.constantFrom('api.test', 'API.test.', '*.api.test', '*', '*api.test', '%2A', '%2aapi.test', '＊.api.test'),
    fc.constantFrom('', ':443', ':080', ':*', ':65536'),
  );
  const allowed = { 'api.test': ['api.test'], 'API.test.': ['api.test'], '*.api.test': ['a.api.test'], '*': hosts };
  await forAll(entries, ['read', 'refused'], ([scheme, host, port]) => {
    const entry = `${scheme}://${host}${port}`;
    const sound = host in allowed && port !== ':65536';
    expect(targetFault(entry)).toEqual(sound ? undefined : expect.stringContaining('must be an origin'));
    if (!sound) return 'refused';
    const protocol = scheme.endsWith('s') ? 'https' : 'http';
    const ports = port === ':*' || (host === '*' && !port) ? [':80', ':443'] : [port];
    const origins = (protocols, names, ports) =>
      protocols.flatMap((each) =>
        names.flatMap((name) => ports.map((port) => new URL(`${each}://${name}${port}`).origin)),
      );
    const matching = origins(['http', 'https'], hosts, [':80', ':443']).filter((url) =>
      matchesOrigin(parseOrigin(entry), new URL(url)),
    );
    expect(matching).toEqual(origins([protocol], allowed[host], ports));
    return 'read';
  });
});

test('any text is no origin, or one that reads the same when it is written out', async () => {
  const entries = joined(['https://', 'grpc://'], ['api.test', '*.bücher.test', '[2001:DB8::1]', '*'], ['', ':8443/']);
  await forAll(nearly(entries, MARKS), ['read', 'refused'], (entry) => {
    const origin = parseOrigin(entry);
    if (!origin) return targetFault(entry) && 'refused';
    expect(parseOrigin(`http${origin.secure ? 's' : ''}://${origin.host}:${origin.port}`)).toEqual(origin);
    return 'read';
  });
});

test("a named entry's * stands for any run of characters but ':', and the rest for itself", async () => {
  const fits = ([first, ...rest], name) => {
    if (first === undefined) return name === '';
    if (first !== '*') return name[0] === first && fits(rest, name.slice(1));
    return fits(rest, name) || (name !== '' && name[0] !== ':' && fits([first, ...rest], name.slice(1)));
  };
  await forAll(fc.tuple(textOf([...'a.$:**'], 3), textOf([...'aa.$:'], 3)), ['true', 'false'], ([glob, name]) => {
    const matched = matchesNamed([`lambda:${glob}`, 'network:*'], 'lambda', name);
    expect(matched).toBe(glob === '*' || fits(glob, name));
    return String(matched);
  });
});

test('a gRPC URL that passes names the server and the method that a URL parser sees in it', async () => {
  const urls = joined(
    ['grpc://', 'grpcs://'],
    ['api.test', '[2001:db8::1]:50051'],
    ['/shop.v1.Orders/Echo'],
    ['', '/'],
  );
  await forAll(nearly(urls, MARKS), ['read', 'invalid_request'], (text) => {
    const { value, refused } = attempt(GatewayError, () => parseGrpcUrl(text, {}));
    if (refused) return refused;
    const { origin, pathname } = new URL(text.replace('grpc', 'http'));
    expect([value.origin.href, `/${value.service}/${value.method}`]).toEqual([
      `${origin}/`,
      pathname.replace(/\/$/, ''),
    ]);
    return 'read';
  });
});

test('a policy that names one function allows it under each of its names, and no other function', async () => {
  const [region, account] = [process.env.AWS_REGION, '111111111111'];
  const rules = { outboundRoleArn: `arn:aws:iam::${account}:role/outbound` };
  const home = ['', `${account}:function:`, `arn:aws:lambda:${region}:${account}:function:`];
  const away = ['222222222222:function:', `arn:aws:lambda:xx-far-1:${account}:function:`];
  const targets = joined([...home, ...away], ['orders', 'orders', 'orders2'], ['', ':live', ':$LATEST']);
  const entries = fc.tuple(fc.constantFrom(home[0], home[2]), fc.constantFrom('', ':live'));
  const inputs = fc.tuple(fc.oneof(targets, nearly(targets, ['/', '*', ' ', '\n'])), entries);
  await forAll(inputs, ['allowed', 'forbidden', 'invalid_request'], ([target, [prefix, alias]]) => {
    const policy = { allowed_targets: [`lambda:${prefix}orders${alias}`] };
    const { value, refused } = attempt(GatewayError, () => permitFunction(rules, policy, target));
    const names = home.map((each) => `${each}orders`);
    const meant = names.some((name) =>
      alias ? target === name + alias : target.replace(/:[\w$]+$/, '') === name || target === name,
    );
    expect(!refused).toBe(meant);
    if (meant) expect(value).toBe(target.startsWith('arn:') ? region : undefined);
    return refused ?? 'allowed';
  });
});

test('a redirect is followed only within its origin', async () => {
  const url = new URL('https://api.test/a/b');
  const starts = ['', '/', '//', '/\\', 'https://', 'http://', 'blob:https://', 'https://api.test@'];
  const locations = joined(starts, ['api.test', 'other.test'], ['', '/c?d', ':8443']);
  await forAll(nearly(locations, MARKS), ['followed', 'upstream_failed'], (location) => {
    const follow = () => redirected({ url, method: 'GET', headers: {} }, { status: 302, headers: { location } });
    const { value, refused } = attempt(GatewayError, follow);
    if (!refused) expect(`${value.url.protocol}//${value.url.host}`).toBe(url.origin);
    if (/^\/\w/.test(location)) expect(refused).toBeUndefined();
    return refused ?? 'followed';
  });
});
