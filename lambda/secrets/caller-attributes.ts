/** What `${caller:NAME}` reads: a key's attributes, or a token's claims. */
import type { Caller } from '../core/caller';
import { GatewayError } from '../core/errors';
import { type Json, stringifyJson } from '../core/json';
import { quote } from '../core/names';
import { type CredentialHolder, namesOf } from './references';

/** An empty one counts as none: it would drop out of a query, and the filter that it stands for with it. */
export function attributeOf(caller: Caller, name: string): Json {
  const value = lookUp(caller, name);
  if (value !== null && value !== '' && !(Array.isArray(value) && value.length === 0)) return value;
  const lack =
    caller.kind === 'operator'
      ? 'and an operator has none. Call it with a key or a token that has it'
      : "which the caller's credential lacks";
  throw new GatewayError('forbidden', `This tool needs the attribute ${quote(name)}, ${lack}.`);
}

export function attributeText(caller: Caller, name: string): string {
  const value = attributeOf(caller, name);
  return typeof value === 'string' ? value : stringifyJson(value);
}

export function refuseAttribute(name: string, fault: string): never {
  throw new GatewayError('forbidden', `The caller's attribute ${quote(name)} ${fault}.`);
}

/** The values that `holder` reads of this caller. */
export function attributesRead(holder: CredentialHolder, caller: Caller): Json[] {
  return namesOf(holder, 'caller').map((name) => lookUp(caller, name));
}

function lookUp({ attributes }: Caller, name: string): Json {
  return (Object.hasOwn(attributes, name) ? attributes[name] : undefined) ?? null;
}
