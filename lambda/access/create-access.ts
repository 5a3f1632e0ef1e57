import type { Audit } from '../audit/audit';
import { hasCode } from '../core/errors';
import type { ToolkitReader } from '../definitions/toolkit';
import type { Platform } from '../store/platform';
import type { Access } from './access';
import { Gate } from './gate';
import { parseKeyText } from './keys/key-text';
import { resourceMetadata, withChallenge } from './oauth/challenge';

export function createAccess(platform: Platform, registry: ToolkitReader, audit: Audit): Access {
  const gate = new Gate(platform, registry, audit);
  const { oauth } = platform.settings;
  return {
    credential: (text) => parseKeyText(text.trim()) ?? { kind: 'token', token: text.trim() },
    authorize: (request) =>
      gate.pass(request).catch((error: unknown) => {
        if (!hasCode(error, 'unauthorized') && !hasCode(error, 'forbidden')) throw error;
        audit.measure('Denials', 1);
        throw withChallenge(error, request, oauth);
      }),
    metadata: (resource, toolkitIds) => oauth && resourceMetadata(oauth, resource, toolkitIds),
  };
}
