import { Stack } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { SAMPLE_TOOLKITS } from '../lambda/backends/internal/samples';
import { McpGateway } from './mcp-gateway';
import type { McpGatewayProps } from './props';
import type { IToolkit } from './toolkit';

/** The repository's own stack: a gateway named `main`, with the sample toolkits. */
export class DefaultStack extends Stack {
  constructor(scope: Construct, id: string, props?: McpGatewayProps) {
    super(scope, id, { description: 'One MCP endpoint, many toolkits' });
    // The CDK leaves the id `Default` out of logical ids, so the outputs are plain `McpUrl` and `AdminUrl`.
    const gateway = new McpGateway(this, 'Default', { gatewayName: 'main', ...props });

    let previous: IToolkit | undefined;
    for (const { id, tools, ...settings } of SAMPLE_TOOLKITS) {
      const toolkit = gateway.addToolkit(id, settings);
      for (const { name, ...tool } of tools) toolkit.addTool(name, { ...tool, endpointType: 'internal' });
      // Toolkits are listed in the order of their creation.
      if (previous) toolkit.node.addDependency(previous);
      previous = toolkit;
    }
  }
}
