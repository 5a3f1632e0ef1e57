/** The AWS identity that tools act with: the outbound role, which can't read the gateway's tables. */
import { AssumeRoleCommand, STSClient } from '@aws-sdk/client-sts';
import type { Platform } from '../store/platform';
import { BackendError } from './backend-error';

export interface AwsCredentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
  readonly expiration?: Date;
}

export type AwsIdentity = () => Promise<AwsCredentials>;

/** The SDK asks again on each request once less than five minutes remain. */
const RENEW_BEFORE_MS = 6 * 60_000;
const identities = new WeakMap<Platform, AwsIdentity>();

/** A laptop may have no region set. */
export function homeRegion(): string {
  return process.env.AWS_REGION ?? 'us-east-1';
}

export function outboundIdentity(platform: Platform): AwsIdentity {
  const identity = identities.get(platform) ?? createIdentity(platform);
  identities.set(platform, identity);
  return identity;
}

function createIdentity({ settings, clock, log }: Platform): AwsIdentity {
  const sts = new STSClient({
    region: homeRegion(),
    requestHandler: { connectionTimeout: 2_000, socketTimeout: 5_000 },
  });
  const fail = (err: unknown): never => {
    log.error({ err }, 'The outbound AWS credentials could not be obtained');
    throw new BackendError('The gateway has no AWS credentials to call this backend with.', 'unsent');
  };
  if (!settings.outboundRoleArn) return () => sts.config.credentials().catch(fail);

  const assume = new AssumeRoleCommand({ RoleArn: settings.outboundRoleArn, RoleSessionName: 'mcpgw-outbound' });
  let current: Promise<AwsCredentials> | undefined;
  let renewAt = 0;
  const renew = async (): Promise<AwsCredentials> => {
    renewAt = Infinity;
    try {
      const {
        AccessKeyId = '',
        SecretAccessKey = '',
        SessionToken,
        Expiration,
      } = (await sts.send(assume)).Credentials ?? {};
      renewAt = Number(Expiration ?? 0) - RENEW_BEFORE_MS;
      return {
        accessKeyId: AccessKeyId,
        secretAccessKey: SecretAccessKey,
        sessionToken: SessionToken,
        expiration: Expiration,
      };
    } catch (error) {
      renewAt = 0;
      return fail(error);
    }
  };
  return () => {
    if (!current || clock.now() >= renewAt) current = renew();
    return current;
  };
}
