import { GatewayError } from '../../core/errors';
import { quote } from '../../core/names';

export function refuseArgument(name: string, fault: string): never {
  throw new GatewayError('invalid_request', `The argument ${quote(name)} ${fault}.`);
}
