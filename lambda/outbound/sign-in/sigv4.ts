/** `sigv4:SERVICE[:REGION]`: a signature by the outbound role. */
import type { TextWay } from './way';

export const sigv4: TextWay = {
  form: "'sigv4:SERVICE'",
  text: /[a-z0-9-]+(:[a-z0-9-]+)?/,
  signature: 'SigV4',
  policyEntry: { form: "'sigv4:SERVICE:HOST'", pattern: /^sigv4:[a-z\d-]+:[\w.:*-]+$/ },

  targets: (text) => [{ hostKind: `sigv4:${text.split(':')[0]}` }],

  async signIn(text, { platform, redactor }) {
    const [service = '', region] = text.split(':');
    const { signedHeaders } = await import('../aws-signature');
    return (request) => signedHeaders(platform, { service, region }, request, redactor);
  },
};
