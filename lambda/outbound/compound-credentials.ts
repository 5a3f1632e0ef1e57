/** Headers that hold several values, of which a backend may echo one and only some are credentials. */
import { isCredential, isSessionCookie } from '../secrets/literals';
import type { Redactor } from '../secrets/redactor';

const RANDOM_COOKIE_LENGTH = 20;
/** What APIs ask for as the password when the user is their key. */
const NO_PASSWORD = /^(.?|x+|x-oauth-basic|api_token)$/i;

export function noteCookies(redactor: Redactor, header: string): void {
  for (const cookie of header.split(';')) {
    const at = cookie.indexOf('=');
    const [name, value] = [cookie.slice(0, Math.max(at, 0)).trim(), cookie.slice(at + 1).trim()];
    if (name === '' || isSessionCookie(name)) redactor.add(value, name || 'cookie');
    else if (value.length >= RANDOM_COOKIE_LENGTH || isCredential(name, value)) {
      redactor.consider({ value, place: 'field', name });
    }
  }
}

/** A user's name is data, unless it comes with no password and may be a key. */
export function noteBasic(redactor: Redactor, encoded: string): void {
  redactor.add(encoded);
  const pair = Buffer.from(encoded, 'base64').toString();
  const at = pair.indexOf(':');
  if (at === -1) return;
  const [user, password] = [pair.slice(0, at), pair.slice(at + 1)];
  if (NO_PASSWORD.test(password)) {
    redactor.consider({ value: user, place: 'header', name: '' });
  } else {
    redactor.add(pair);
    redactor.add(password);
  }
}
