import { refuseInvalid } from '../../core/errors';
import { isJsonObject } from '../../core/json';
import { quote } from '../../core/names';
import { headerNameFault } from '../../outbound/header-rules';
import type { BackendTool } from '../backend';
import { hasFields } from './body';
import type { HttpConfig } from './config';
import { placeholdersIn } from './placement';

/** Refuses a definition from which no right request could be built. `config` includes the toolkit's defaults. */
export function checkHttpTool(tool: BackendTool, { parameters = {}, body = {} }: HttpConfig): void {
  const inUrl = placeholdersIn(tool.endpoint_url ?? '');
  const { properties, additionalProperties } = tool.listed.inputSchema;
  const known = { ...(isJsonObject(properties) && properties), ...tool.fixed_arguments };
  for (const argument of inUrl) {
    if (additionalProperties === false && !Object.hasOwn(known, argument)) {
      refuseInvalid(`endpoint_url names the argument ${quote(argument)}, which inputSchema doesn't allow`);
    }
  }
  for (const [argument, { in: place, name = argument }] of Object.entries(parameters)) {
    const field = `config.parameters[${quote(argument)}]`;
    const fault = place === 'header' && headerNameFault(name);
    if (fault) refuseInvalid(`${field}: ${quote(name)} ${fault}`);
    // A toolkit's defaults may place arguments that this tool doesn't have.
    if (place === 'path' && !inUrl.includes(argument) && Object.hasOwn(known, argument)) {
      refuseInvalid(`${field} is in the path, but endpoint_url has no ${quote(`{${argument}}`)}`);
    }
    if (body.argument !== undefined && (place === 'body') !== (argument === body.argument)) {
      refuseInvalid(`${field} contradicts config.body.argument, which makes ${quote(body.argument)} the whole body`);
    }
  }
  if (body.argument === undefined && (body.encoding || body.array_content_type || !hasFields(body.content_type))) {
    refuseInvalid('config.body.argument must name the argument that holds a body of this type');
  }
}
