/** Text that was meant as a reference and isn't one. It would be sent as it stands, or stored as the credential. */
import { distance } from 'fastest-levenshtein';
import { quote } from '../core/names';
import { literalsIn } from './literals';
import { type CredentialHolder, REFERENCE, type ReferenceKind, type Template, templatesOf } from './references';

const KINDS: readonly ReferenceKind[] = ['secret', 'caller'];
/** A word and a name in `${…}`. A shell's `${SECRET}`, `${SECRET_KEY}` and `${SECRET:-default}` are not this. */
const BRACED = /\$\{ ?([A-Za-z]{4,8})(?: ?:(?![-=?+])|[ .=/;](?= ?\w)) ?([\w.-]{0,128})/g;
/** Without the `$`, or with other brackets. */
const UNBRACED = /(?:\$\(?|(?<!\$)\{ ?)(secret|caller):(\w[\w.-]{0,127})/g;
const WHOLLY_UNBRACED = new RegExp(`^\\$?\\{?${UNBRACED.source}[ )}]{0,3}$`);
const VARIABLE = /\$\{(?:\w+[:.])?(\w[\w.-]{0,127})\}$/;
/** A longer one may be the credential itself. */
const SHOWN_NAME = /^\w[\w.-]{0,23}$/;

export interface Misspelling extends Template {
  readonly fault: string;
}

export function misspellingsIn(holder: CredentialHolder): Misspelling[] {
  const literals = literalsIn(holder);
  return templatesOf(holder).flatMap((template) => {
    const meant = /[${]/.test(template.text) ? meantBy(template, literals) : undefined;
    if (!meant) return [];
    const [kind, name] = meant;
    const reference = `\${${kind}:${SHOWN_NAME.test(name) ? name : 'NAME'}}`;
    return { ...template, fault: `${quote(template.field)} has a malformed reference; did you mean '${reference}'?` };
  });
}

function meantBy({ field, text }: Template, literals: ReadonlySet<string>): [ReferenceKind, string] | undefined {
  // An attribute may have any name, but space around it is a slip.
  const rest = text.replace(REFERENCE, (all, _kind, name) => (/^\S(.*\S)?$/.test(name) ? '' : all));
  for (const [, word = '', name = ''] of rest.matchAll(BRACED)) {
    const kind = KINDS.find((each) => resembles(word.toLowerCase(), each));
    if (kind) return [kind, name];
  }
  // A fixed argument may hold code or a query, in which `{caller:me}` is ordinary text.
  const isFixed = field.startsWith('fixed_arguments');
  const [, kind, name = ''] = (isFixed ? WHOLLY_UNBRACED.exec(rest) : [...rest.matchAll(UNBRACED)][0]) ?? [];
  if (kind) return [kind as ReferenceKind, name];

  // No credential is spelt `${TOKEN}`, and the gateway reads no environment.
  const [variable = '', variableName = ''] = VARIABLE.exec(rest) ?? [];
  return literals.has(variable) ? ['secret', variableName] : undefined;
}

/** One letter more, less or different, or two swapped. */
function resembles(word: string, kind: ReferenceKind): boolean {
  const letters = (text: string): string => [...text].sort().join('');
  return distance(word, kind) <= (letters(word) === letters(kind) ? 2 : 1);
}
