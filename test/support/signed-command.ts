import { commandFor } from './command';
import type { Target } from './target';

/** `mcpgw` as the target's operator. In the rehearsal it signs with what the standard credential chain finds. */
export function operatorCommand({ adminUrl, rehearsal }: Target) {
  if (rehearsal) {
    const { accessKeyId, secretAccessKey, sessionToken = '' } = rehearsal.credentials;
    process.env.AWS_ACCESS_KEY_ID = accessKeyId;
    process.env.AWS_SECRET_ACCESS_KEY = secretAccessKey;
    process.env.AWS_SESSION_TOKEN = sessionToken;
    process.env.AWS_REGION = rehearsal.region;
  }
  return commandFor(adminUrl);
}
