/** Every way in which today's answer may differ from a release's, beyond having more fields. */
import { parseJson, stringifyJson } from '../../lambda/core/json';
import type { Exchange } from './exchanges';

/** be7caf8 stored and showed these credentials as they are. Reads show references, and add them to the secrets. */
const SEALED = {
  'clear-passphrase-1': 'x-passphrase.moved-4b4a25062e90dba985c9d4a2',
  'clear-query-code-1': 'code.moved-f1226b89fd37e25e13d397af',
  'clear-fixed-key-1': 'api_key.moved-615d42d7f3926ff0384bf162',
};

export function expectedBody({ question, answer: { body } }: Exchange) {
  // A refusal may be reworded.
  if (body.error) return { ...body, error: { ...body.error, message: expect.any(String) } };
  if (question.path === '/api/toolkits/lenient/secrets') return [...body, ...Object.values(SEALED)].sort();
  return parseJson(stringifyJson(body).replace(/clear-[a-z-]+-1/g, (value) => `\${secret:${SEALED[value]}}`));
}
