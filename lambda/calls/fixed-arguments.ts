/** Fixed arguments are added in two steps, so that nothing between them sees a secret's value. */
import type { Caller } from '../core/caller';
import type { Json, JsonObject } from '../core/json';
import type { Egress } from '../outbound/egress';
import { attributeOf, attributeText } from '../secrets/caller-attributes';
import { mapTexts, REFERENCE } from '../secrets/references';

const WHOLE_ATTRIBUTE = /^\$\{caller:([^{}]*)\}$/;

/** The fixed arguments come last, in place of any that the caller gave under their names. Secrets stay references. */
export function withFixedArguments(given: JsonObject, fixed: JsonObject | undefined, caller: Caller): JsonObject {
  if (!fixed) return given;
  const free = Object.entries(given).filter(([name]) => !Object.hasOwn(fixed, name));
  return { ...Object.fromEntries(free), ...filledIn(fixed, caller) };
}

/**
 * For the backend alone. It starts again from the definition, since in `args` a reference can't be told from a caller's
 * text that looks like one.
 */
export async function withFixedSecrets(
  args: JsonObject,
  fixed: JsonObject | undefined,
  caller: Caller,
  egress: Pick<Egress, 'secretsIn'>,
): Promise<JsonObject> {
  if (!fixed) return args;
  const secrets = await egress.secretsIn(fixed);
  return secrets.size === 0 ? args : { ...args, ...filledIn(fixed, caller, secrets) };
}

/** An attribute that is the whole string keeps its type. */
function filledIn(fixed: JsonObject, caller: Caller, secrets?: ReadonlyMap<string, string>): JsonObject {
  const fill = (text: string): Json => {
    const whole = WHOLE_ATTRIBUTE.exec(text)?.[1];
    if (whole !== undefined) return attributeOf(caller, whole);
    return text.replace(REFERENCE, (reference, kind, name) =>
      kind === 'caller' ? attributeText(caller, name) : (secrets?.get(name) ?? reference),
    );
  };
  return mapTexts(fixed, fill) as JsonObject;
}
