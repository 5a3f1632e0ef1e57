/** What a name and a value's shape say of whether the value is a credential. */

/** As a regular expression's source. Nothing but a credential goes by a name that ends so. */
export const CREDENTIAL_ENDING =
  'token|secret|pass[-_]?(?:word|wd|phrase|code)|pwd|credentials?|authorization|authentication|cookie|jwt|sess(?:ion)?[-_]?id|' +
  '(?:api|auth|access|secret|private|session|subscription|licen[cs]e|master|admin|app|application|functions?|signing|' +
  'encryption|consumer|developer|shared)[-_]?key';

const CREDENTIAL_NAME = new RegExp(`(${CREDENTIAL_ENDING})$|(^|-)(auth|pass|pat|appid|bearer)$`);
const POSSIBLE_NAME = /(key|signature)$|(^|-)(sig|session|hmac|app-id)$/;
/** Anywhere in a name, as in `X-Api-Key-Backup`. */
const CREDENTIAL_WORD = new RegExp(`(^|-)(${CREDENTIAL_ENDING}|auth)s?(-|$)`);
/** Names that say what else the value is: a token's address is public. */
const ABOUT_CREDENTIAL = /-(address|mint|contract|symbol|name|arn|ur[il]|endpoint|host|path|type|user)$|token-ids?$/;
const GENERATED = /^[\w+/=.~-]{16,}$/;
/** Names that end like a credential's and hold none. */
const HARMLESS_NAME = /(idempotency|partition|routing|sort|cache|project|issue|page|next)-?(key|token)$/;
/** A key of one of these says which one is meant. */
const IDENTIFIED =
  'tenant|org|organi[sz]ation|account|customer|user|team|workspace|company|project|site|shop|store|region|env|' +
  'environment|order|sort|group|partition|field|column|row|object|item|record|file|s3|primary|foreign|lookup|public';
const IDENTIFIER_NAME = new RegExp(`(^|-)((${IDENTIFIED})(-?key)?|id|sid|uuid|name|username|login|email)$`);
/** Says which of several is meant, as in `X-Api-Key-V2`. */
const VARIANT = /(-?v?\d{1,3}|-(value|header|primary|secondary|old|new|prod|production|staging|dev|test|live)){1,3}$/;

const KNOWN_PREFIX =
  /^(sk[-_]|rk_(live|test)_|whsec_|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|xapp-|AIza[\w-]{35}|eyJ[\w-]+\.eyJ|-----BEGIN [A-Z ]*PRIVATE KEY)/i;
export const SCHEME = /^(?:bearer|basic|token) +/i;

/** The part of a URL's path that lets its holder in: at Slack, Discord, Telegram, Teams, Zapier and IFTTT. */
export const PATH_CREDENTIAL = new RegExp(
  [
    String.raw`(?<=/(?:services|workflows|triggers)/[TE][A-Z\d]{2,20}/(?:[A-Z\d]{3,20}/){1,2})[A-Za-z\d]{16,}`,
    String.raw`(?<=/api/(?:v\d{1,2}/)?webhooks/\d{1,22}/)[\w-]{20,}`,
    String.raw`(?<=/bot)\d{3,16}:[\w-]{20,}`,
    String.raw`(?<=/IncomingWebhook/)[\da-f]{32}(?:/[\da-f-]{36}(?:/[\w-]{20,})?)?`,
    String.raw`(?<=/hooks/catch/\d{1,12}/)[a-z\d]{5,}`,
    String.raw`(?<=/api/mcp/s/|/with/key/)[\w=-]{20,}`,
    String.raw`(?<=/)(?:sk[-_]|gh[opsur]_|glpat-|xox[a-z]-)(?=[\w-]{0,64}[A-Z\d])[\w-]{20,}`,
  ]
    .map((shape) => `${shape}(?=[/#]|$)`)
    .join('|'),
  'g',
);

const WORD = /^(?:(?:[A-Z]?[a-z]{1,14}(?:[A-Z][a-z]{1,14}){0,2}|[A-Z]{1,12})\d{0,4}|\d{0,12})$/;
const PLAIN_LENGTH = 200;
const PLAIN_DIGITS = 14;
const ID_LENGTH = 20;
/** A UUID, with a prefix or without, an ObjectId, a ULID or a Twilio SID. */
const LONG_ID = /^(?:(?:[a-z]+[-_])?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{24}|0[\dA-Z]{25}|AC[\da-f]{32})$/i;

/** `X-Api-Key-V2` and `xApiKey` are both `x-api-key`. */
function stemOf(name: string): string {
  const words = name.slice(-128).replace(/([a-z\d])([A-Z])/g, '$1-$2');
  return words
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .replace(VARIANT, '');
}

export function namesCredential(name: string): boolean {
  const stem = stemOf(name);
  return CREDENTIAL_NAME.test(stem) && !HARMLESS_NAME.test(stem);
}

/** True also of `key` and `order_key`. */
export function mayNameCredential(name: string): boolean {
  const stem = stemOf(name);
  return (CREDENTIAL_NAME.test(stem) || POSSIBLE_NAME.test(stem)) && !HARMLESS_NAME.test(stem);
}

/** A name that only mentions a credential says too little without a value that looks generated. */
export function suggestsCredential(name: string, value: string): boolean {
  const stem = stemOf(name);
  const isNamed = CREDENTIAL_WORD.test(stem) && !ABOUT_CREDENTIAL.test(stem) && !HARMLESS_NAME.test(stem);
  return isNamed && GENERATED.test(value) && !value.startsWith('0x') && !isPlain(value);
}

export function namesIdentifier(name: string): boolean {
  return IDENTIFIER_NAME.test(stemOf(name));
}

export function hasKnownPrefix(value: string): boolean {
  return KNOWN_PREFIX.test(value);
}

/** Made of words and short numbers, as `created_at` and `eu-west-1` are and no generated credential is. */
export function isPlain(value: string): boolean {
  if (value.length > PLAIN_LENGTH || value.replace(/\D/g, '').length > PLAIN_DIGITS) return false;
  return value.split(/[-_./:@,+|\s]/).every((part) => WORD.test(part));
}

export function mayBeIdentifier(value: string): boolean {
  return value.length < ID_LENGTH || LONG_ID.test(value);
}
