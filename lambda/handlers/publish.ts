/** The function behind toolkits that are declared in a CDK stack. */
import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import type { CloudFormationCustomResourceHandler } from 'aws-lambda';
import { AdminClient } from '../admin-client/client';
import { createLog } from '../core/log';
import { VARIABLES } from './environment';
import { type ResourceParts, serveResource } from './publisher/resource';
import { readSecretValue } from './publisher/secret-value';

const TIME_TO_ANSWER_MS = 45_000;

const secrets = new SecretsManagerClient();
const parts: ResourceParts = {
  admin: new AdminClient({ url: process.env[VARIABLES.adminUrl] as string }),
  readSecret: (secret) => readSecretValue(secrets, secret),
  log: createLog(),
  retryDelaysMs: [1_000, 2_000, 4_000, 8_000, 15_000],
};

export const handler: CloudFormationCustomResourceHandler = (event, context) =>
  serveResource(parts, event, context.getRemainingTimeInMillis() - TIME_TO_ANSWER_MS);
