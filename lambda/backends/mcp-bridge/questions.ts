/** What an upstream may ask of a caller. One that the caller didn't declare is never sent to it. */
import { isJsonObject, type Json, type JsonObject } from '../../core/json';

/** The capabilities that `declared` lacks for this request, as a client would declare them. */
export function missingFor(method: Json | undefined, params: Json | undefined, declared: JsonObject): JsonObject {
  const { mode, tools, toolChoice } = isJsonObject(params) ? params : ({} as JsonObject);
  const { elicitation, sampling, roots } = declared;
  switch (method) {
    case 'elicitation/create': {
      const wanted = typeof mode === 'string' ? mode : 'form';
      // A client that names no mode has forms.
      const modes: JsonObject | false =
        isJsonObject(elicitation) && (elicitation.url ? elicitation : { ...elicitation, form: {} });
      return modes && isJsonObject(modes[wanted]) ? {} : { elicitation: { [wanted]: {} } };
    }
    case 'sampling/createMessage': {
      const usesTools = (Array.isArray(tools) && tools.length > 0) || isJsonObject(toolChoice);
      if (usesTools) return isJsonObject(sampling) && sampling.tools ? {} : { sampling: { tools: {} } };
      return isJsonObject(sampling) ? {} : { sampling: {} };
    }
    case 'roots/list':
      return isJsonObject(roots) ? {} : { roots: {} };
    default:
      return {};
  }
}

export function takesLinks(declared: JsonObject): boolean {
  return !missingFor('elicitation/create', { mode: 'url' }, declared).elicitation;
}
