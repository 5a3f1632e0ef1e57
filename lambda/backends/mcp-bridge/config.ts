import type { SchemaKit } from '../../input/kit';
import type { ConfigWith } from '../backend';

export function bridgeFields({ shortName }: SchemaKit) {
  return {
    /** The tool's name upstream. @default its own name */
    tool: shortName.optional(),
  };
}

export type BridgeFields = ReturnType<typeof bridgeFields>;
export type BridgeConfig = ConfigWith<BridgeFields>;
