/** The cookies of one upstream session, by which a load balancer may route it. No other session sees them. */
import type { CookieJar } from 'tough-cookie';

/** What RFC 6265 asks a client to hold for one host. */
const MAX_COOKIES = 50;
const MAX_COOKIE_LENGTH = 4096;

export class Cookies {
  private jar?: Promise<CookieJar>;
  /** Whether the upstream has set any since they were last saved. */
  changed = false;

  constructor(private readonly saved?: string) {}

  /** There are none, so a request needn't wait for `header`. */
  get unused(): boolean {
    return !this.saved && !this.jar;
  }

  async header(url: string): Promise<string> {
    return (await this.open()).getCookieString(url);
  }

  async take(url: string, setCookies: readonly string[]): Promise<void> {
    const jar = await this.open();
    for (const cookie of setCookies.filter(({ length }) => length <= MAX_COOKIE_LENGTH).slice(0, MAX_COOKIES)) {
      if (await jar.setCookie(cookie, url, { ignoreError: true })) this.changed = true;
    }
  }

  /** Text for the constructor, or undefined if there is no cookie. */
  async save(): Promise<string | undefined> {
    if (this.unused) return undefined;
    this.changed = false;
    const jar = await (await this.open()).serialize();
    return jar.cookies.length > 0 ? JSON.stringify({ ...jar, cookies: jar.cookies.slice(-MAX_COOKIES) }) : undefined;
  }

  /** Most upstreams set no cookie, and theirs don't load the library. */
  private open(): Promise<CookieJar> {
    this.jar ??= import('tough-cookie').then(({ CookieJar }) =>
      this.saved ? CookieJar.deserialize(this.saved) : new CookieJar(),
    );
    return this.jar;
  }
}
