import awsLambdaFastify from '@fastify/aws-lambda';
import type { APIGatewayProxyEventV2, Context } from 'aws-lambda';
import type { FastifyRequest } from 'fastify';
import { createGatewayApp } from '../transport/app';
import type { Invocation } from '../transport/incoming';
import { partsFromEnvironment } from './configure';
import { VARIABLES } from './environment';
import { beginInvocation, foundations, required } from './foundations';
import { type StreamedResponse, sendResponse } from './function-url';
import { signerOf } from './iam-signer';
import { lambdaArguments } from './lambda-context';
import { streamBudget } from './lookups';
import { guardOrigin } from './origin-guard';

type Serve = (
  event: APIGatewayProxyEventV2,
  responseStream: awslambda.HttpResponseStream,
  context: Context,
) => Promise<void>;

/** An execution environment runs one invocation at a time. */
let broken = new AbortController();

function invocation(request: FastifyRequest): Invocation {
  const { context } = lambdaArguments(request);
  return {
    requestId: context?.awsRequestId ?? request.id,
    scheme: request.headers['x-forwarded-proto'] === 'http' ? 'http' : 'https',
    deadline: Date.now() + (context?.getRemainingTimeInMillis() ?? 0),
    broken: broken.signal,
    signer: signerOf(request),
  };
}

async function start(): Promise<Serve> {
  const base = foundations();
  const parts = await partsFromEnvironment(base, {
    streamBudget: streamBudget(Number(required(VARIABLES.streamBudget)), base.log),
    mcpUrl: process.env[VARIABLES.mcpUrl],
  });
  const app = createGatewayApp(parts, { invocation });
  const originSecret = process.env[VARIABLES.originSecretArn];
  if (originSecret) guardOrigin(app, originSecret);
  const proxy = awsLambdaFastify(app, { payloadAsStream: true, parseCommaSeparatedQueryParams: false });
  await app.ready();

  return async (event, responseStream, context) => {
    beginInvocation(context);
    broken = new AbortController();
    const response = (await proxy(event, context)) as unknown as StreamedResponse;
    await sendResponse(response, responseStream).catch((err) => {
      parts.log.warn({ err }, 'A response was cut short');
      broken.abort();
    });
    await parts.background.settle();
  };
}

const started = start();

export const handler = awslambda.streamifyResponse<APIGatewayProxyEventV2>(async (event, responseStream, context) =>
  (await started)(event, responseStream, context),
);
