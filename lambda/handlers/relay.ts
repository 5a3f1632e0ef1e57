/** The function that sits inside a private network. */
import type {} from 'aws-lambda';
import type { RelayRequest } from '../outbound/relay/protocol';
import { createRelay } from '../outbound/relay/relay';
import { VARIABLES } from './environment';

const relay = createRelay(JSON.parse(process.env[VARIABLES.relayCidrs] ?? '[]'));

export const handler = awslambda.streamifyResponse<RelayRequest>((request, out) => relay(request, out));
