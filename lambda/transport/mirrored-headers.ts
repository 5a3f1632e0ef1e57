/**
 * The headers that repeat parts of a POST's body, for whatever routes or filters in front of the gateway. A stateless
 * request must have them. In any revision, one that is there must be true.
 */

import { Catalogue } from '../calls/catalogue';
import { type Json, type JsonObject, stringifyJson } from '../core/json';
import { decodeHeaderValue, mirroredArguments, mirroredName } from '../mcp/headers';
import { RPC_CODE, RpcError } from '../mcp/rpc';
import type { Conversation } from './in-flight';
import type { Incoming } from './incoming';

interface Message {
  readonly method: string;
  readonly params?: JsonObject;
}

const DECIMAL = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;

export function checkStandardHeaders(incoming: Incoming, { method, params }: Message, required: boolean): void {
  if (required || isSent(incoming, 'Mcp-Method')) checkPlainHeader(incoming, 'Mcp-Method', method);
  const name = mirroredName(method, params);
  if (name !== undefined && (required || isSent(incoming, 'Mcp-Name'))) checkEncodedHeader(incoming, 'Mcp-Name', name);
}

/** The `Mcp-Param-*` headers that the called tool's schema asks for. */
export async function checkArgumentHeaders(
  { incoming, clearance, client }: Conversation,
  { method, params }: Message,
  required: boolean,
): Promise<void> {
  if (method !== 'tools/call' || typeof params?.name !== 'string') return;
  if (!required && !Object.keys(incoming.reply.request.headers).some((name) => name.startsWith('mcp-param-'))) return;
  const catalogue = new Catalogue(clearance, client);
  const located = await catalogue.locateTool(params.name);
  const tool = located && (await catalogue.tool(located.toolkit, located.name));
  for (const [header, value] of tool ? mirroredArguments(tool.listed.inputSchema, params.arguments) : []) {
    if (isSent(incoming, header) || (required && value !== undefined)) checkEncodedHeader(incoming, header, value);
  }
}

export function checkPlainHeader(incoming: Incoming, header: string, value: string): void {
  if (requireHeader(incoming, header) !== value) throw differs(header);
}

function checkEncodedHeader(incoming: Incoming, header: string, value: Json | undefined): void {
  const text = decodeHeaderValue(requireHeader(incoming, header));
  if (text === undefined) throw mismatch(`The ${header} header is malformed: encode its value as =?base64?…?=`);
  if (value === undefined || !says(text, value)) throw differs(header);
}

function says(text: string, value: Json): boolean {
  if (typeof value === 'number') return DECIMAL.test(text) && Number(text) === value;
  return text === (typeof value === 'string' ? value : stringifyJson(value));
}

function isSent(incoming: Incoming, header: string): boolean {
  return incoming.header(header.toLowerCase()) !== undefined;
}

function requireHeader(incoming: Incoming, header: string): string {
  const sent = incoming.header(header.toLowerCase());
  if (sent === undefined) throw mismatch(`The ${header} header is missing: send it with the value that the body has`);
  return sent;
}

function differs(header: string): RpcError {
  return mismatch(`The ${header} header does not match the body: send the same value in both`);
}

function mismatch(message: string): RpcError {
  return new RpcError(RPC_CODE.headerMismatch, message);
}
